import { spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { bundler } from "@pds/testing/bundle";
import { expect, inject, vi } from "vitest";

const bundles = await bundler().entries("apps/cli/src/main.ts", "apps/cli/src/program.ts");
const { run } = await import(pathToFileURL(join(bundles, "program.js")).href);
const streams = fs.mkdtempSync(join(inject("runFolder"), "streams-"));
const [inputPath, outputPath] = [join(streams, "input"), join(streams, "output")];

export const COMMAND = join(bundles, "main.js");

/** While the command runs in this process, the descriptors of the files that stand for its 0 and 1. */
let standIns: number[] = [];
for (const name of ["read", "writeSync", "fstatSync", "fsyncSync"]) {
  fs[name] = new Proxy(fs[name], {
    apply: (original, _, [descriptor, ...rest]) => original(standIns[descriptor] ?? descriptor, ...rest),
  });
}
syncBuiltinESMExports();

/** Runs the command in this process, with files for its input and output. Starting Node costs far more than most runs. */
export async function pds(args, input: string | Buffer = "", encoding: BufferEncoding = "utf8") {
  if (standIns.length > 0) throw new Error("Await one run before the next.");
  fs.writeFileSync(inputPath, input);
  standIns = [fs.openSync(inputPath, "r"), fs.openSync(outputPath, "w")];
  const stdin = vi.spyOn(process, "stdin", "get").mockImplementation(() => fs.createReadStream(inputPath) as never);
  const errors = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  try {
    const status = await run(args);
    const stderr = errors.mock.calls.map(([text]) => text).join("");
    return { status, stdout: fs.readFileSync(outputPath, encoding), stderr };
  } finally {
    for (const spy of [stdin, errors]) spy.mockRestore();
    for (const descriptor of standIns.splice(0)) fs.closeSync(descriptor);
  }
}

/** Runs it as a process of its own: for pipes, for a lock, which lasts until exit, and for a driver, which must let it end. */
export function spawnPds(args, input: string | Buffer = "", encoding = "utf8") {
  const { status, stdout, stderr } = spawnSync(process.execPath, [COMMAND, ...args], { input, maxBuffer: 2 ** 28 });
  return { status, stdout: stdout.toString(encoding), stderr: stderr.toString() };
}

export function startPds(args) {
  return spawn(process.execPath, [COMMAND, ...args]);
}

export const lines = (...rows: string[]) => `${rows.join("\n")}\n`;

export const printed = (stdout) => ({ status: 0, stdout, stderr: "" });

/** A run that printed nothing but one line of error. */
export const refused = (status, pattern: RegExp) => ({
  status,
  stdout: "",
  stderr: expect.stringMatching(new RegExp(`^pds: (?!warning)[^\\n]*${pattern.source}[^\\n]*\\n$`)),
});
