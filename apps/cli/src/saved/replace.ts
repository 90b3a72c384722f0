import {
  accessSync,
  closeSync,
  constants,
  fsyncSync,
  lstatSync,
  openSync,
  readlinkSync,
  realpathSync,
  statSync,
} from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { Readable } from "node:stream";
import { explainSystemError, InputError } from "@pds/input";
import { warn } from "../printing/output";

/** Where a file that does not exist yet would be made. A link to it stays a link. */
function futurePath(path: string): string {
  const folder = realpathSync.native(dirname(path));
  const own = join(folder, basename(path));
  if (!lstatSync(own, { throwIfNoEntry: false })?.isSymbolicLink()) return own;
  const target = readlinkSync(own);
  return futurePath(isAbsolute(target) ? target : `${folder}/${target}`);
}

/** The real file behind a path that is about to be replaced. It is checked before the work, so that a typo costs nothing. */
export function checkDestination(path: string, inputs: readonly string[] = []): string {
  if (path === "-") warn('this writes a file named "-", and not to standard output. To read it, name it ./-');
  try {
    const existing = statSync(path, { throwIfNoEntry: false });
    if (existing && !existing.isFile()) throw new InputError(`${path}: it is not a regular file`);
    const target = existing ? realpathSync(path) : futurePath(path);
    if (inputs.some((input) => input !== "-" && statSync(input).isFile() && realpathSync(input) === target)) {
      throw new InputError(`${path}: it is also an input, and would be overwritten`);
    }
    accessSync(dirname(target), constants.W_OK);
    return target;
  } catch (error) {
    throw explainSystemError(error, path);
  }
}

/** Makes a rename survive a crash. Windows and some network file systems cannot, and the file is whole either way. */
function syncFolder(folder: string): void {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(folder, "r");
    fsyncSync(descriptor);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EIO") throw error;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** A kill or a full disk leaves the old file whole. The new one has its owner and permissions. */
export async function replaceFile(target: string, bytes: Uint8Array): Promise<void> {
  // Loading it takes over the signals, which would then wait for a long computation to end.
  const { writeFile } = await import("atomically");
  // It would end the process in silence at a limit on the size of files, which the write reports.
  process.removeAllListeners("SIGXFSZ").on("SIGXFSZ", () => {});
  try {
    // Given bytes and not a stream, it takes a short write to a full disk for a whole one.
    await writeFile(target, Readable.from([bytes]));
    syncFolder(dirname(target));
  } catch (error) {
    throw explainSystemError(error, target);
  }
}
