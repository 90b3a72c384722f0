/*
 * The saved form of a sketch with few registers in use. Registers after the last operation are empty.
 *
 *   1rrrrrnn            n + 1 registers of rank r + 1
 *   00nnnnnn            n + 1 empty registers
 *   01nnnnnn nnnnnnnn   n + 1 empty registers if n >= 64, else one register of rank n
 *
 * Rank 2 in register 100 is 40 63 84. No run takes more bytes than in Redis's sparse form.
 */
import type { FieldReader } from "@pds/storage/internal";
import { maxRank, Registers } from "./registers";

const LONGEST_GAP = 16384;

export function encodeRuns(entries: readonly number[]): number[] {
  const bytes: number[] = [];
  let next = 0;
  for (let i = 0; i < entries.length; ) {
    const index = entries[i] >> 6;
    const rank = entries[i] & 63;
    for (let gap = index - next; gap > 0; gap -= LONGEST_GAP) {
      const n = Math.min(gap, LONGEST_GAP) - 1;
      if (n < 64) bytes.push(n);
      else bytes.push(0x40 | (n >> 8), n & 255);
    }
    let run = 1;
    if (rank > 32) {
      bytes.push(0x40, rank);
    } else {
      while (run < 4 && i + run < entries.length && entries[i + run] === entries[i] + (run << 6)) run++;
      bytes.push(0x80 | ((rank - 1) << 2) | (run - 1));
    }
    i += run;
    next = index + run;
  }
  return bytes;
}

export function decodeRuns(reader: FieldReader, precision: number): Registers {
  const registers = new Registers(precision);
  for (let index = 0; reader.remaining > 0; ) {
    const first = reader.byte();
    let rank = 0;
    let run = first + 1;
    if (first >= 0x80) {
      rank = ((first >> 2) & 31) + 1;
      run = (first & 3) + 1;
    } else if (first >= 0x40) {
      const n = ((first & 63) << 8) | reader.byte();
      rank = n < 64 ? n : 0;
      run = n < 64 ? 1 : n + 1;
    }
    reader.expect(index + run <= 1 << precision && rank <= maxRank(precision), "register");
    for (let i = 0; rank > 0 && i < run; i++) registers.raise(index + i, rank);
    index += run;
  }
  return registers;
}
