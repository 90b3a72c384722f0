import { mkdtempSync, rmSync, statSync } from "node:fs";
import { appendFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { nameOf, readLines } from "@pds/input";

/** Lines that can be read once for each structure, in chunks that end in LF. */
export interface Source {
  readonly name: string;
  chunks(): Iterable<Buffer> | AsyncIterable<Buffer>;
  /** The same lines less their repeats, where that needs no search for them. */
  withoutRepeats?(): Source;
}

const ARRIVALS_PER_CHUNK = 50_000;

/** Writes an id and a line feed at `start`, and returns where they end. Making strings takes three times as long. */
function writeLine(chunk: Buffer, start: number, id: number): number {
  let end = start + 1;
  for (let limit = 10; limit <= id; limit *= 10) end++;
  for (let at = end - 1, rest = id; at >= start; at--, rest = (rest / 10) | 0) chunk[at] = 48 + (rest % 10);
  chunk[end] = 10;
  return end + 1;
}

/** Visitors with the ids 0 to `visitors` - 1, the best case for a bitmap, in scattered order. Every second one returns. */
export function generatedVisits(visitors: number, hasRepeats = true): Source {
  const chunks: Buffer[] = [];
  // A prime above any number of visitors, so its multiples reach every id once.
  const step = 2_654_435_761 % visitors;
  const idAfter = (id: number): number => (id + step) % visitors;
  const scratch = Buffer.alloc(2 * ARRIVALS_PER_CHUNK * `${visitors}\n`.length);
  let arriving = 0;
  let returning = 0;
  for (let first = 0; first < visitors; first += ARRIVALS_PER_CHUNK) {
    let length = 0;
    for (let arrival = first; arrival < Math.min(visitors, first + ARRIVALS_PER_CHUNK); arrival++) {
      length = writeLine(scratch, length, arriving);
      arriving = idAfter(arriving);
      if (!hasRepeats || arrival % 2 === 0) continue;
      length = writeLine(scratch, length, returning);
      returning = idAfter(returning);
    }
    chunks.push(Buffer.from(scratch.subarray(0, length)));
  }
  return { name: "generated visits", chunks: () => chunks, withoutRepeats: () => generatedVisits(visitors, false) };
}

/** A pipe can be read only once, so it is first copied to a temporary file. */
export async function fileSource(path: string): Promise<Source> {
  if (path !== "-" && statSync(path, { throwIfNoEntry: false })?.isFile()) {
    return { name: path, chunks: () => readLines(path) };
  }
  const folder = mkdtempSync(join(tmpdir(), "pds-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  process.on("SIGINT", () => process.exit(130));
  const copy = join(folder, "input");
  await appendFile(copy, "");
  for await (const chunk of readLines(path)) await appendFile(copy, chunk);
  return { name: nameOf(path), chunks: () => readLines(copy) };
}
