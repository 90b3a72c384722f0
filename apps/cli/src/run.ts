import { CommanderError } from "commander";
import { ClosedPipe, UsageError } from "./errors";
import { clearProgress, tell } from "./output";
import { buildProgram } from "./program";

function exitCodeFor(error: unknown): number {
  if (error instanceof ClosedPipe) return 0;
  // Commander has printed its own message, or the help.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  tell((error as Error).message.replace("allowEviction: true", "--allow-eviction"));
  return error instanceof UsageError ? 2 : 1;
}

/** Runs a command line, without the program's name, and gives its exit code. */
export async function run(args: readonly string[]): Promise<number> {
  try {
    await buildProgram().parseAsync(args, { from: "user" });
    return 0;
  } catch (error) {
    return exitCodeFor(error);
  } finally {
    clearProgress();
  }
}
