/*
 * The saved form of a sketch with few registers in use. Registers after the last operation are empty.
 *
 *   1rrrrrnn            n + 1 registers of rank r + 1
 *   00nnnnnn            n + 1 empty registers
 *   01nnnnnn nnnnnnnn   n + 1 empty registers if n >= 64, else one register of rank n
 *
 * Rank 2 in register 100 is 40 63 84. No run takes more bytes than in Redis's sparse form.
 */
import { entryOf, type FieldReader, indexOfEntry, type RegisterEntry, rankOfEntry } from "@pds/core";
import { maxRank, Registers } from "./registers";

const RANKS = 0x80;
const TWO_BYTES = 0x40;
const SHORTEST_LONG_GAP = 65;
const LONGEST_GAP = 16384;
const LONGEST_RUN = 4;
const HIGHEST_RUN_RANK = 32;

function writeGap(bytes: number[], gap: number): void {
  for (let left = gap; left > 0; left -= LONGEST_GAP) {
    const length = Math.min(left, LONGEST_GAP);
    const n = length - 1;
    if (length < SHORTEST_LONG_GAP) bytes.push(n);
    else bytes.push(TWO_BYTES | (n >> 8), n & 255);
  }
}

/** How many neighbouring registers, from the one at `position` on, share its rank and fit one operation. */
function runAt(entries: readonly RegisterEntry[], position: number): number {
  const index = indexOfEntry(entries[position]);
  const rank = rankOfEntry(entries[position]);
  if (rank > HIGHEST_RUN_RANK) return 1;
  const longest = Math.min(LONGEST_RUN, entries.length - position);
  let run = 1;
  while (run < longest && entries[position + run] === entryOf(index + run, rank)) run++;
  return run;
}

export function encodeRuns(entries: readonly RegisterEntry[]): number[] {
  const bytes: number[] = [];
  let nextIndex = 0;
  let position = 0;
  while (position < entries.length) {
    const index = indexOfEntry(entries[position]);
    const rank = rankOfEntry(entries[position]);
    const run = runAt(entries, position);
    writeGap(bytes, index - nextIndex);
    if (rank > HIGHEST_RUN_RANK) bytes.push(TWO_BYTES, rank);
    else bytes.push(RANKS | ((rank - 1) << 2) | (run - 1));
    position += run;
    nextIndex = index + run;
  }
  return bytes;
}

/**
 * At most what `encodeRuns` takes for these registers, one a byte: every change of rank starts an operation, unless it is
 * to the empty registers at the end. The exact length takes five times as long, in branches that cannot be predicted.
 */
export function fewestRunBytes(registers: Uint8Array): number {
  let changes = 0;
  let previous = 0;
  for (let i = 0; i < registers.length; i++) {
    const rank = registers[i];
    changes += Number(rank !== previous);
    previous = rank;
  }
  return changes - 1;
}

function readOperation(reader: FieldReader): { rank: number; run: number } {
  const first = reader.byte();
  if (first >= RANKS) return { rank: ((first >> 2) & 31) + 1, run: (first & 3) + 1 };
  if (first < TWO_BYTES) return { rank: 0, run: first + 1 };
  const n = ((first - TWO_BYTES) << 8) | reader.byte();
  return n + 1 < SHORTEST_LONG_GAP ? { rank: n, run: 1 } : { rank: 0, run: n + 1 };
}

export function decodeRuns(reader: FieldReader, precision: number): Registers {
  const entries: RegisterEntry[] = [];
  let index = 0;
  while (reader.remaining > 0) {
    const { rank, run } = readOperation(reader);
    reader.expect(index + run <= 1 << precision && rank <= maxRank(precision), "register");
    if (rank > 0) {
      for (let i = 0; i < run; i++) entries.push(entryOf(index + i, rank));
    }
    index += run;
  }
  return Registers.fromEntries(entries, precision);
}
