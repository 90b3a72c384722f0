import { getSystemErrorMap } from "node:util";

/** A fault in the user's data or files. Its message is one line and needs no stack. */
export class InputError extends Error {}

/** A fault in the options, as opposed to the data. */
export class UsageError extends Error {}

/** A fault in one row, found by code that does not know where the row is. Its caller adds the file and line. */
export class RowError extends Error {}

/** Gives a RowError its place. Other errors pass through. */
export function locate(error: unknown, path: string, line: number): unknown {
  return error instanceof RowError ? new InputError(`${nameOf(path)}:${line}: ${error.message}`) : error;
}

export function nameOf(path: string): string {
  return path === "-" ? "standard input" : path;
}

/** Turns "ENOENT: no such file or directory, open 'x'" into "x: no such file or directory". Other errors pass through. */
export function explainSystemError(error: unknown, path: string): unknown {
  const { code, errno, message } = error as NodeJS.ErrnoException;
  if (code?.startsWith("Z_")) return new InputError(`${nameOf(path)}: the gzip data is damaged (${message})`);
  if (code === "EISDIR") return new InputError(`${nameOf(path)}: it is a directory`);
  if (errno === undefined) return error;
  return new InputError(`${nameOf(path)}: ${getSystemErrorMap().get(errno)?.[1] ?? message}`);
}
