import { execFileSync } from "node:child_process";
import { programPath } from "../measuring/program-path";

/** Runs one of the benchmark's programs in a process of its own, and returns the JSON that it prints. */
export function outputOf<Output>(program: string, ...words: (string | number)[]): Output {
  const script = programPath(program);
  // On Linux a child's peak memory starts at its parent's size, so a shell stands between them.
  const shell = process.platform === "linux" ? ["sh", "-c", '"$@"; exit $?', "sh"] : [];
  const [command, ...args] = [...shell, process.execPath, "--no-deprecation", script, ...words.map(String)];
  return JSON.parse(execFileSync(command, args, { encoding: "utf8" }));
}
