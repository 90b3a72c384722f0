// Runs turbo tasks, installing the dependencies first if they are missing or out of date.
// With --quiet nothing is printed unless a step fails, so the command that follows owns standard output.
import { spawnSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const quiet = process.argv[2] === "--quiet";
const turboArguments = process.argv.slice(quiet ? 3 : 2);
const env = { ...process.env, TURBO_TELEMETRY_DISABLED: "1" };

function run(command, args, shell = false) {
  const output = quiet ? "pipe" : "inherit";
  const result = spawnSync(command, args, { env, shell, stdio: ["ignore", output, output], maxBuffer: 2 ** 28 });
  if (result.status === 0) return;
  process.stderr.write(`${result.stdout ?? ""}${result.stderr ?? ""}${result.error?.message ?? ""}\n`);
  process.exit(result.status ?? 1);
}

const installed = "node_modules/.package-lock.json";
const turbo = "node_modules/turbo/bin/turbo";
// `prepare` runs in the middle of an install, when npm has not finished its own bookkeeping.
const isCurrent = () =>
  process.env.npm_lifecycle_event === "prepare" ||
  (existsSync(installed) && statSync(installed).mtimeMs >= statSync("package-lock.json").mtimeMs);
if (!existsSync(turbo) || !isCurrent()) {
  console.error("Installing dependencies and building...");
  // No dependency needs an install script, and the root's own would build the git-install bundle for nothing.
  run(
    "npm",
    ["ci", "--global=false", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"],
    process.platform === "win32",
  );
}
run(process.execPath, [turbo, "run", ...turboArguments]);
