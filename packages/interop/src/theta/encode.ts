import { allocateBytes, type Bytes, describe, describeHasher, incompatible, MAX_THETA, viewOf } from "@pds/core";
import {
  COMPACT,
  COMPACT_FAMILY,
  COUNT_AT,
  EMPTY,
  FLAGS_AT,
  ORDERED,
  PLAIN_VERSION,
  READ_ONLY,
  SEED_HASH_AT,
  SINGLE_ITEM,
  seedHashOf,
  THETA_AT,
  type ThetaEntries,
} from "./format";

/** Readers ignore it, and Java writes 1. */
const SAMPLING_RATE_AT = 12;

/**
 * A `ThetaSketch` as a compact DataSketches sketch of serial version 3, with the bytes that Java writes. Another hash than
 * murmur3 is `PDS_INCOMPATIBLE`.
 */
export function encodeDataSketchesTheta(sketch: { entries(): ThetaEntries }): Bytes {
  const entries = sketch?.entries?.();
  if (typeof entries?.theta !== "bigint") throw new TypeError(`Expected a ThetaSketch, got ${describe(sketch)}.`);
  const { theta, hasher } = entries;
  if (hasher.algorithm !== "murmur3") {
    throw incompatible(`DataSketches hashes with murmur3, but the sketch was made with ${describeHasher(hasher)}.`);
  }
  // There, 0 marks a free slot. It is the empty string's hash under the seed 0.
  const hashes = entries.hashes.subarray(entries.hashes[0] === 0n ? 1 : 0);
  const isExact = theta === MAX_THETA;
  const hasCount = !isExact || hashes.length > 1;
  const headerWords = 1 + Number(hasCount) + Number(!isExact);

  const bytes = allocateBytes(8 * (headerWords + hashes.length));
  const view = viewOf(bytes);
  bytes.set([headerWords, PLAIN_VERSION, COMPACT_FAMILY]);
  bytes[FLAGS_AT] = READ_ONLY | COMPACT | ORDERED;
  if (!hasCount) bytes[FLAGS_AT] |= hashes.length === 0 ? EMPTY : SINGLE_ITEM;
  if (!(bytes[FLAGS_AT] & EMPTY)) view.setUint16(SEED_HASH_AT, seedHashOf(hasher.seed), true);
  if (hasCount) {
    view.setUint32(COUNT_AT, hashes.length, true);
    view.setFloat32(SAMPLING_RATE_AT, 1, true);
  }
  if (!isExact) view.setBigUint64(THETA_AT, theta, true);
  bytes.set(new Uint8Array(hashes.buffer, hashes.byteOffset, hashes.byteLength), 8 * headerWords);
  return bytes;
}
