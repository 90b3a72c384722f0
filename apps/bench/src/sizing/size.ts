// The size that a reader asks about, as typed on the command line or in the report. A bad entry is a RangeError.
import { planBloomFilter } from "@pds/bloom";
import { parseCount, parseRate } from "@pds/input/amounts";
import { formatCount } from "../units";

export interface Size {
  items: number;
  errorRate: number;
  /** In characters of one byte. */
  keyLength: number;
}

export const DEFAULT_ERROR_RATE = 0.01;

function countUpTo(most: number, text: string): number {
  const count = parseCount(text);
  if (count < 1 || count > most) throw new RangeError(`Write a number from 1 to ${formatCount(most)}.`);
  return count;
}

export const readItems = (text: string): number => countUpTo(1e12, text);
export const readKeyLength = (text: string): number => countUpTo(1e6, text);

/** Any rate that a Bloom filter takes. */
export function readErrorRate(text: string): number {
  const errorRate = parseRate(text);
  try {
    planBloomFilter({ capacity: 1, errorRate });
  } catch (error) {
    throw new RangeError((error as Error).message.replace("errorRate", "The rate"));
  }
  return errorRate;
}
