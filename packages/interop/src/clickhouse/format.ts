/*
 * A uniqCombined64 state. It has no header, and its first byte is its form. Numbers are little-endian.
 *
 *   1, 2   a varint count; that many keys of 8 bytes, in any order. Form 1 is for up to 16
 *   3      registers of 6 bits, low bits first; how many hold each rank from 0, in 4 bytes each;
 *          the first of those again, in 2 bytes below precision 16 and otherwise 4
 *
 * uniqCombined's states of integers have keys of 32 bits, and registers of 5. A state over a Nullable column starts with
 * one more byte: 1, or a lone 0 if it had no values.
 */
import { equalBytes, varint } from "@pds/core";
import { MAX_PRECISION, MIN_PRECISION } from "./state";

const SHORT_LIST = 1;
const LONG_LIST = 2;
export const REGISTERS = 3;

const MOST_IN_SHORT_LIST = 16;

export type KeyBits = 32 | 64;

/** Where the parts of form 3 start. */
export interface Layout {
  readonly histogramAt: number;
  readonly zerosAt: number;
  readonly length: number;
}

export function layoutOf(precision: number, keyBits: KeyBits = 64): Layout {
  const histogramAt = 1 + (Math.log2(keyBits) * 2 ** precision) / 8;
  const zerosAt = histogramAt + 4 * (keyBits - precision + 2);
  return { histogramAt, zerosAt, length: zerosAt + (precision < 16 ? 2 : 4) };
}

/** The precision at which these bytes have the form and length of registers, if any. */
export function precisionOf(bytes: Uint8Array, keyBits: KeyBits): number | undefined {
  for (let precision = MIN_PRECISION; precision <= MAX_PRECISION; precision++) {
    if (bytes[0] === REGISTERS && bytes.length === layoutOf(precision, keyBits).length) return precision;
  }
  return undefined;
}

/** The number of keys, if all that follows the first byte is a count and so many keys. The count is never trusted. */
export function keyCountOf(bytes: Uint8Array, keyBits: KeyBits): number | undefined {
  const keysAt = 1 + bytes.findIndex((byte, at) => at > 0 && byte < 128);
  const count = (8 * (bytes.length - keysAt)) / keyBits;
  if (keysAt === 0 || !Number.isInteger(count)) return undefined;
  return equalBytes(varint(count), bytes.subarray(1, keysAt)) ? count : undefined;
}

export function listFormFor(count: number): number {
  return count <= MOST_IN_SHORT_LIST ? SHORT_LIST : LONG_LIST;
}
