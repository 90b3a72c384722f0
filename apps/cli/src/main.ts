import { CommanderError } from "commander";
import { ClosedPipe, UsageError } from "./errors";
import { clearProgress, tell } from "./output";
import { buildProgram } from "./program";

function exitCodeFor(error: unknown): number {
  if (error instanceof ClosedPipe) return 0;
  // Commander has printed its own message, or the help.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  tell((error as Error).message);
  return error instanceof UsageError ? 2 : 1;
}

try {
  await buildProgram().parseAsync();
} catch (error) {
  process.exitCode = exitCodeFor(error);
}
clearProgress();
