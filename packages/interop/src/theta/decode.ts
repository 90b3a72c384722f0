import { checkOptions, DATASKETCHES_SEED, incompatible, MAX_THETA, refusal, type ThetaHashes } from "@pds/core";
import { murmur3 } from "@pds/hash";
import { readField } from "../bit-fields";
import { Source, THETA } from "../source";
import {
  COMPACT,
  COMPACT_FAMILY,
  COMPRESSED_VERSION,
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

/** The most that a ThetaSketch keeps. */
const MOST_HASHES = 2 ** 26;

/** The families of Theta sketches and unions that can still be updated. */
const UPDATABLE_FAMILIES = [1, 2, 4, 5];

const WIDEST_FIELD = 24;

/** Options for reading a DataSketches Theta sketch. */
export interface DataSketchesThetaOptions {
  /** The seed that the sketch was built with. Default: 9001, as in Spark and the libraries. */
  seed?: number | bigint;
}

/** Java's seeds are signed, and C++'s are not. */
function unsignedSeed(seed: unknown): bigint {
  const value = Number.isSafeInteger(seed) ? BigInt(seed as number) : seed;
  if (typeof value === "bigint" && value >= -(2n ** 63n) && value < 2n ** 64n) return BigInt.asUintN(64, value);
  throw refusal("seed", "an integer of 64 bits", seed, ["number", "bigint"]);
}

function readPlain(source: Source, headerWords: number): ThetaHashes {
  const { bytes, view } = source;
  source.expect(headerWords <= 3, "header size");
  const flags = bytes[FLAGS_AT];
  const impliedCount = flags & EMPTY ? 0 : 1;
  const count = headerWords === 1 ? impliedCount : view.getUint32(COUNT_AT, true);
  source.expect(count <= MOST_HASHES, "count");
  source.expectLength(8 * (headerWords + count));
  const hashes = new BigUint64Array(new Uint8Array(bytes.subarray(8 * headerWords)).buffer);
  if (!(flags & ORDERED)) hashes.sort();
  return { hashes, theta: headerWords === 3 ? view.getBigUint64(THETA_AT, true) : MAX_THETA };
}

function readGap(bytes: Uint8Array, position: number, width: number): bigint {
  let gap = 0n;
  for (let done = 0; done < width; done += WIDEST_FIELD) {
    const bits = Math.min(WIDEST_FIELD, width - done);
    gap = (gap << BigInt(bits)) | BigInt(readField(bytes, position + done, bits));
  }
  return gap;
}

function readCompressed(source: Source, headerWords: number): ThetaHashes {
  const { bytes, view } = source;
  const [gapBits, countSize] = bytes.subarray(3, 5);
  source.expect(headerWords <= 2 && countSize >= 1 && countSize <= 4, "header size");
  source.expect(gapBits >= 1 && gapBits <= 63, "width of a gap");
  const gapsAt = 8 * headerWords + countSize;
  const count = bytes.subarray(8 * headerWords, gapsAt).reduceRight((higher, byte) => 256 * higher + byte, 0);
  source.expect(count <= MOST_HASHES, "count");
  source.expectLength(gapsAt + Math.ceil((count * gapBits) / 8));
  const gaps = bytes.subarray(gapsAt);
  const hashes = new BigUint64Array(count);
  for (let i = 0, hash = 0n; i < count; i++) {
    const gap = readGap(gaps, i * gapBits, gapBits);
    // Not left to the check of the whole list, which 8 MB of zeros would first fill to 512 MB.
    source.expect(gap > 0n, "order of hashes (a gap is 0)");
    hash += gap;
    hashes[i] = hash;
  }
  return { hashes, theta: headerWords === 2 ? view.getBigUint64(8, true) : MAX_THETA };
}

function readSample(source: Source): ThetaHashes {
  const { bytes } = source;
  source.expectHeader(8);
  const [first, version, family] = bytes;
  const headerWords = first & 63;
  source.expect(headerWords >= 1 && headerWords <= 4, "header size");
  if (UPDATABLE_FAMILIES.includes(family) && version === PLAIN_VERSION) {
    throw incompatible("The data is an updatable Theta sketch or set operation. Save its compact() or getResult().");
  }
  source.expect(family === COMPACT_FAMILY, "family");
  if (version !== PLAIN_VERSION && version !== COMPRESSED_VERSION) throw source.unsupported(`version ${version}`);
  source.expect((bytes[FLAGS_AT] & ~(READ_ONLY | EMPTY | ORDERED | SINGLE_ITEM)) === COMPACT, "flags");
  source.expectHeader(8 * headerWords);
  return version === PLAIN_VERSION ? readPlain(source, headerWords) : readCompressed(source, headerWords);
}

/**
 * Reads a compact DataSketches Theta sketch of serial version 3 or 4, such as Spark's `theta_sketch_agg` gives, for
 * `ThetaSketch.fromEntries`. One that was built with another seed is `PDS_INCOMPATIBLE`.
 */
export function decodeDataSketchesTheta(
  bytes: Uint8Array | ArrayBuffer,
  options: DataSketchesThetaOptions = {},
): ThetaEntries {
  checkOptions(options, ["seed"]);
  const { seed = DATASKETCHES_SEED } = options;
  const hasher = murmur3(unsignedSeed(seed));
  const source = new Source(bytes, THETA);
  const { hashes, theta } = readSample(source);
  if (source.bytes[FLAGS_AT] & EMPTY) {
    // Its seed hash may be 0, and its theta says nothing.
    source.expect(hashes.length === 0, "flags");
    return { hashes, theta: MAX_THETA, hasher };
  }
  if (source.view.getUint16(SEED_HASH_AT, true) !== seedHashOf(hasher.seed)) {
    throw incompatible(`The Theta sketch was not built with the seed ${seed}. Pass its own as { seed }.`);
  }
  source.expect(theta > 0n && theta <= MAX_THETA, "theta");
  const ascendsBelowTheta = hashes.every((hash, i) => hash > (hashes[i - 1] ?? 0n) && hash < theta);
  source.expect(ascendsBelowTheta, "order of hashes");
  return { hashes, theta, hasher };
}
