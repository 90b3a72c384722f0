import {
  accessSync,
  closeSync,
  constants,
  createReadStream,
  fchmodSync,
  fsyncSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { explainSystemError, InputError } from "@pds/input";

export async function readWhole(path: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  try {
    for await (const chunk of path === "-" ? process.stdin : createReadStream(path, { highWaterMark: 2 ** 22 }))
      chunks.push(chunk);
  } catch (error) {
    throw explainSystemError(error, path);
  }
  return Buffer.concat(chunks);
}

/** The real file behind a path that is about to be replaced. It is checked before the work, so that a typo costs nothing. */
export function checkDestination(path: string, inputs: readonly string[] = []): string {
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

/** Writes beside the file and renames over it, so that a kill or a full disk leaves the old one whole. */
export function replaceFile(target: string, bytes: Uint8Array): void {
  const temporary = join(dirname(target), `.pds-${crypto.randomUUID()}.tmp`);
  try {
    const descriptor = openSync(temporary, "wx");
    try {
      const old = statSync(target, { throwIfNoEntry: false });
      if (old) fchmodSync(descriptor, old.mode);
      for (let at = 0; at < bytes.length; ) at += writeSync(descriptor, bytes.subarray(at, at + 2 ** 30));
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    renameSync(temporary, target);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw explainSystemError(error, target);
  }
}
