/*
 * DataSketches' compact Theta sketch. Numbers are little-endian.
 *
 *   header size / 8 | version | family 3 | two bytes | flags | seed hash (2 bytes)
 *
 *   version 3   With a header size of 1: no hash, or one. With 2 or 3: the count (4 bytes), four unused bytes, theta if
 *               the size is 3, and then the hashes, of 8 bytes each
 *   version 4   The two bytes are the bits in a gap and the bytes in the count. Theta if the size is 2, the count, and
 *               then the gaps between the ascending hashes, high bits first
 *
 * An empty sketch is 01 03 03 00 00 1e 00 00.
 */
import { type ThetaHashes, uint64 } from "@pds/core";
import type { Hasher } from "@pds/hash";
import { murmur128 } from "@pds/hash/internal";

/** All that a Theta sketch knows of its items, as `ThetaSketch.fromEntries` takes it. */
export interface ThetaEntries extends ThetaHashes {
  /** What hashed the items. */
  readonly hasher: Hasher;
}

export const PLAIN_VERSION = 3;
export const COMPRESSED_VERSION = 4;
export const COMPACT_FAMILY = 3;

export const READ_ONLY = 2;
export const EMPTY = 4;
export const COMPACT = 8;
export const ORDERED = 16;
export const SINGLE_ITEM = 32;

export const FLAGS_AT = 5;
export const SEED_HASH_AT = 6;
export const COUNT_AT = 8;
export const THETA_AT = 16;

/** All that the bytes say of the seed. */
export function seedHashOf(seed: bigint): number {
  return murmur128(uint64(seed), 0)[0] & 0xffff;
}
