import type { Bytes } from "../bytes/bytes";

/**
 * One non-empty HyperLogLog register as a small integer: its index, then its rank in the low six bits.
 * So entries sort by index, and of two for one register the greater has the higher rank.
 */
export type RegisterEntry = number;

export function entryOf(index: number, rank: number): RegisterEntry {
  return (index << 6) | rank;
}

export function indexOfEntry(entry: RegisterEntry): number {
  return entry >> 6;
}

export function rankOfEntry(entry: RegisterEntry): number {
  return entry & 63;
}

/** The entries of registers given one a byte, in order. It stops once it has `most`. */
export function entriesOf(registers: Uint8Array, most = registers.length): RegisterEntry[] {
  const entries: RegisterEntry[] = [];
  for (let index = 0; index < registers.length && entries.length < most; index++) {
    if (registers[index] !== 0) entries.push(entryOf(index, registers[index]));
  }
  return entries;
}

/** `length` registers, one a byte. */
export function registersOf(entries: readonly RegisterEntry[], length: number): Bytes {
  const registers = new Uint8Array(length);
  for (const entry of entries) registers[indexOfEntry(entry)] = rankOfEntry(entry);
  return registers;
}
