import { spawnSync } from "node:child_process";
import { ROOT } from "./workspaces.mjs";

/** Runs a command at the root, and ends this process if it fails. A quiet one prints nothing unless it does. */
export function run(command, args, { quiet, ...options } = {}) {
  const output = quiet ? "pipe" : "inherit";
  const result = spawnSync(command, args, {
    cwd: ROOT,
    stdio: ["ignore", output, output],
    maxBuffer: 2 ** 28,
    ...options,
  });
  if (result.status === 0) return;
  process.stderr.write(`${result.stdout ?? ""}${result.stderr ?? ""}${result.error?.message ?? ""}\n`);
  process.exit(result.status ?? 1);
}

/** Runs npm quietly. On Windows it is a batch file, which needs a shell. */
export function runNpm(args, options = {}) {
  run("npm", args, { quiet: true, shell: process.platform === "win32", ...options });
}
