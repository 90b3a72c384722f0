// Installs the dependencies if they are missing or out of date, so that any script can be a fresh clone's first.
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { runNpm } from "./run.mjs";
import { ROOT } from "./workspaces.mjs";

function isInstalled() {
  if (!existsSync(join(ROOT, "node_modules/turbo"))) return false;
  // `prepare` runs in the middle of an install, when npm has not finished its own bookkeeping.
  if (process.env.npm_lifecycle_event === "prepare") return true;
  const installed = statSync(join(ROOT, "node_modules/.package-lock.json"), { throwIfNoEntry: false });
  return installed !== undefined && installed.mtimeMs >= statSync(join(ROOT, "package-lock.json")).mtimeMs;
}

if (!isInstalled()) {
  console.error("Installing dependencies...");
  // No dependency needs an install script, and the root's own would build the git-install bundle for nothing.
  const flags = ["--global=false", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"];
  runNpm(["ci", ...flags]);
}
