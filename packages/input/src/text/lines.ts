import { stat } from "node:fs/promises";
import { type Chunks, readBytes } from "../bytes/chunks";
import { explainSystemError, InputError, nameOf } from "../errors";
import { decodeText } from "./decode";

export const MAX_LINE_BYTES = 64 * 2 ** 20;

function countLineFeeds(bytes: Buffer): number {
  let count = 0;
  for (let at = bytes.indexOf(10); at >= 0; at = bytes.indexOf(10, at + 1)) count++;
  return count;
}

/** Counting lines all along would slow every run, so a file is read again for the error. A pipe cannot be. */
async function describePosition(path: string, offset: number, encoding: string | undefined): Promise<string> {
  if (path === "-" || !(await stat(path)).isFile()) return `${nameOf(path)}, byte ${offset + 1}`;
  let line = 1;
  let left = offset;
  for await (const chunk of await decodeText(readBytes(path), path, encoding)) {
    line += countLineFeeds(chunk.subarray(0, left));
    left -= chunk.length;
    if (left <= 0) break;
  }
  return `${path}:${line}`;
}

/** A file's text in chunks of whole lines, with any byte order marks still in it. A last line without an LF comes alone. */
export async function* wholeLines(path: string, encoding: string | undefined): Chunks {
  let unended: Buffer[] = [];
  let unendedBytes = 0;
  let offset = 0;
  try {
    for await (const chunk of await decodeText(readBytes(path), nameOf(path), encoding)) {
      const firstEnd = chunk.indexOf(10) + 1;
      if (unendedBytes + (firstEnd > 0 ? firstEnd - 1 : chunk.length) > MAX_LINE_BYTES) {
        const position = await describePosition(path, offset - unendedBytes, encoding);
        throw new InputError(`${position}: the line is longer than the limit of ${MAX_LINE_BYTES / 2 ** 20} MiB`);
      }
      const lastEnd = chunk.lastIndexOf(10) + 1;
      if (lastEnd > 0) {
        const start = unendedBytes > 0 ? firstEnd : 0;
        if (start > 0) yield Buffer.concat([...unended, chunk.subarray(0, start)]);
        if (lastEnd > start) yield chunk.subarray(start, lastEnd);
        unended = [];
        unendedBytes = 0;
      }
      unended.push(Buffer.from(chunk.subarray(lastEnd)));
      unendedBytes += chunk.length - lastEnd;
      offset += chunk.length;
    }
  } catch (error) {
    throw explainSystemError(error, path);
  }
  if (unendedBytes > 0) yield Buffer.concat(unended);
}
