import { accessSync, constants, createReadStream, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { explainSystemError, InputError } from "@pds/input";
import writeAtomic from "fast-write-atomic";
import { warn } from "../printing/output";

export async function readWhole(path: string): Promise<Buffer> {
  try {
    return await buffer(path === "-" ? process.stdin : createReadStream(path, { highWaterMark: 2 ** 22 }));
  } catch (error) {
    throw explainSystemError(error, path);
  }
}

/** The real file behind a path that is about to be replaced. It is checked before the work, so that a typo costs nothing. */
export function checkDestination(path: string, inputs: readonly string[] = []): string {
  if (path === "-") warn('this writes a file named "-", and not to standard output. To read it, name it ./-');
  try {
    const existing = statSync(path, { throwIfNoEntry: false });
    if (existing && !existing.isFile()) throw new InputError(`${path}: it is not a regular file`);
    const target = existing ? realpathSync(path) : join(realpathSync(dirname(path)), basename(path));
    if (inputs.some((input) => input !== "-" && statSync(input).isFile() && realpathSync(input) === target)) {
      throw new InputError(`${path}: it is also an input, and would be overwritten`);
    }
    accessSync(dirname(target), constants.W_OK);
    return target;
  } catch (error) {
    throw explainSystemError(error, path);
  }
}

/**
 * A kill or a full disk leaves the old file whole. The better-known write-file-atomic and atomically do not:
 * they take a short write for a whole one.
 */
export async function replaceFile(target: string, bytes: Uint8Array): Promise<void> {
  const old = statSync(target, { throwIfNoEntry: false });
  // The new file has the old one's permissions from its first byte on.
  const usualMask = old && process.umask(~old.mode & 0o777);
  try {
    await writeAtomic.promise(target, bytes);
  } catch (error) {
    throw explainSystemError(error, target);
  } finally {
    if (usualMask !== undefined) process.umask(usualMask);
  }
}
