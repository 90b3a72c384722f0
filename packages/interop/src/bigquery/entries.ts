/*
 * HLL++ (Heule, Nunkesser and Hall, 2013) as Google's ZetaSketch has it. A hash's top `precision` bits choose a register,
 * and its rank is one more than the leading zeros of the rest.
 *
 * A small sketch keeps a sorted list of entries, which tell hashes apart by their top `sparsePrecision` bits:
 *
 *   plain    those bits, if the ones after the register's include a 1, and so give the rank
 *   flagged  1 | the register | in six bits, the rank of what follows those bits
 *
 * The flag is above every plain entry. Of the flagged entries of one register, only the greatest is kept.
 */
import { entryOf, indexOfEntry, rankOfEntry } from "@pds/core";
import { type Word, word } from "../city/words";

export const MAX_PRECISION = 24;
export const MAX_SPARSE_PRECISION = 25;

export interface Precisions {
  readonly precision: number;
  /** 0 for a sketch that is never sparse. */
  readonly sparsePrecision: number;
}

/** The rank of what follows a hash's top bits. */
export function rankAfter({ high, low }: Word, bits: number): number {
  const rest = high << bits;
  return 1 + (rest !== 0 ? Math.clz32(rest) : 32 - bits + Math.clz32(low));
}

/** A hash that starts with `index`, of `indexBits`, and then has zeros up to a 1 at `position`, if there is room. The top is 1. */
export function hashWith(index: number, indexBits: number, position: number): Word {
  const high = index << (32 - indexBits);
  if (position <= 32) return word(high | (1 << (32 - position)), 0);
  return word(high, position <= 64 ? 1 << (64 - position) : 0);
}

export function flagOf({ precision, sparsePrecision }: Precisions): number {
  return 1 << Math.max(sparsePrecision, precision + 6);
}

function givesRank(topBits: number, { precision, sparsePrecision }: Precisions): boolean {
  return (topBits & ((1 << (sparsePrecision - precision)) - 1)) !== 0;
}

export function entryOfHash(hash: Word, precisions: Precisions): number {
  const { precision, sparsePrecision } = precisions;
  const topBits = hash.high >>> (32 - sparsePrecision);
  if (givesRank(topBits, precisions)) return topBits;
  return flagOf(precisions) + entryOf(hash.high >>> (32 - precision), rankAfter(hash, sparsePrecision));
}

/** A hash that would have made the entry. At these or lower precisions, it acts as the true one did. */
export function hashOfEntry(entry: number, precisions: Precisions): Word {
  const { precision, sparsePrecision } = precisions;
  const flag = flagOf(precisions);
  if (entry < flag) return word(entry << (32 - sparsePrecision), 0);
  return hashWith(indexOfEntry(entry - flag), precision, sparsePrecision + rankOfEntry(entry));
}

/** True if a sketch keeps only the later of two entries, which is no smaller. */
export function supersedes(later: number, earlier: number, flag: number): boolean {
  return later === earlier || (earlier >= flag && indexOfEntry(later) === indexOfEntry(earlier));
}
