import { mkdtempSync, rmSync, statSync } from "node:fs";
import { appendFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { nameOf, readLines } from "@pds/input";

/** Lines that can be read once for each structure, in chunks that end in LF. */
export interface Source {
  readonly name: string;
  chunks(): Iterable<Buffer> | AsyncIterable<Buffer>;
}

/** Visitors with the ids 0 to `visitors` - 1, the best case for a bitmap, in scattered order. Every second one returns. */
export function generatedVisits(visitors: number): Source {
  const chunks: Buffer[] = [];
  // A prime that divides no power of ten, so its multiples reach every id once.
  const idOf = (arrival: number): number => (arrival * 7_368_787) % visitors;
  for (let first = 0; first < visitors; first += 50_000) {
    const ids: number[] = [];
    for (let arrival = first; arrival < Math.min(visitors, first + 50_000); arrival++) {
      ids.push(idOf(arrival));
      if (arrival % 2 === 1) ids.push(idOf(arrival >> 1));
    }
    chunks.push(Buffer.from(`${ids.join("\n")}\n`));
  }
  return { name: "generated visits", chunks: () => chunks };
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
