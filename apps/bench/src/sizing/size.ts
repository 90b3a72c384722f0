// The size that a reader asks about, as typed on the command line or in the report. A bad entry is a RangeError.
import { parseCount } from "@pds/input/amounts";
import { formatCount } from "../printing/units";

export interface Size {
  items: number;
  errorRate: number;
  /** In characters of one byte. */
  keyLength: number;
}

export const DEFAULT_ERROR_RATE = 0.01;

/** With fewer false positives than this, chance moves a measured rate by a third or more. */
export const FEWEST_TELLING = 10;

function countUpTo(most: number, text: string): number {
  const count = parseCount(text);
  if (count < 1 || count > most) throw new RangeError(`Write a number from 1 to ${formatCount(most)}.`);
  return count;
}

export const readItems = (text: string): number => countUpTo(1e12, text);
export const readKeyLength = (text: string): number => countUpTo(1e6, text);
