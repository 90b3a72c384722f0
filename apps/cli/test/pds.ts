import { spawn, spawnSync } from "node:child_process";

const COMMAND = "bin/pds.js";

/** Runs the built command. */
export function pds(args, input: string | Buffer = "", encoding = "utf8") {
  const { status, stdout, stderr } = spawnSync(process.execPath, [COMMAND, ...args], { input, maxBuffer: 2 ** 28 });
  return { status, stdout: stdout.toString(encoding), stderr: stderr.toString() };
}

export function startPds(args) {
  return spawn(process.execPath, [COMMAND, ...args]);
}

export const printed = (stdout) => ({ status: 0, stdout, stderr: "" });
