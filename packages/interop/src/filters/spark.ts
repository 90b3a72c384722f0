/*
 * What Spark's BloomFilter.writeTo writes. The header's fields are 4 bytes each, big-endian.
 *
 *   version | hashes | seed (version 2 only) | words | the words of bits.ts
 *
 * An item has two signed 32-bit hashes: a, under the seed, and b, under a. Version 1 probes from a + b in 32 bits,
 * and version 2 from a x (2^31 - 1) + b in 64 bits. Both step by b.
 */
import { adapterFor, type Bytes, checkInteger, checkNumber, checkOptions, fromBase64, viewOf } from "@pds/core";
import { javaData } from "../java-items";
import { Source, SPARK } from "../source";
import { Bits } from "./bits";
import { JavaFilter } from "./java-filter";
import { shapeFor } from "./sizing";
import { sparkHasherOf } from "./spark-hash";

const HEADER_SIZES = { 1: 12, 2: 16 };
const HASHES_AT = 4;
const SEED_AT = 8;

/** Options for a new `SparkBloomFilter`. */
export interface SparkBloomFilterOptions {
  /** Spark's `expectedNumItems`. */
  capacity: number;
  /** Spark's `fpp`. Default: 0.03. */
  errorRate?: number;
  /** Spark 3.5 reads only version 1, which has at most 2^31 bits. Spark 4.1 reads both, and writes 2. Default: 1. */
  version?: 1 | 2;
  /** A signed 32-bit integer, for version 2. Default: 0. */
  seed?: number;
}

/** Version 1's probes are 31 bits wide, so it would leave the rest of a larger filter empty. */
const MOST_WORDS_IN_VERSION_1 = 2 ** 31 / 64;

function emptyBits(capacity: number, errorRate: number | undefined, version: 1 | 2): Bits {
  const shape = shapeFor(capacity, errorRate);
  if (version === 1 && shape.words > MOST_WORDS_IN_VERSION_1) {
    throw new RangeError(
      `A capacity of ${capacity} needs over 2^31 bits, where version 1 misses its errorRate. Pass version: 2, which Spark 4.1 reads.`,
    );
  }
  return new Bits(shape);
}

let halves: Int32Array | undefined;

/** The low and high halves of a x (2^31 - 1) + b, then of b, in an array that the next call overwrites. */
function longProbes(a: number, b: number): Int32Array {
  halves ??= new Int32Array(4);
  // a x 2^31 is (a >> 1) x 2^32 + (a & 1) x 2^31, and what is left is small enough for a double.
  const rest = (a & 1) * 2147483648 - a + b;
  halves[0] = rest;
  halves[1] = (a >> 1) + Math.floor(rest / 4294967296);
  halves[2] = b;
  halves[3] = b >> 31;
  return halves;
}

/**
 * Spark's `BloomFilter`, which `DataFrame.stat.bloomFilter` builds, bit for bit. A number or bigint is a binary
 * integer, as in Java, and not its text.
 *
 * @example
 * ```js
 * import { SparkBloomFilter } from "@pds/interop";
 *
 * const filter = new SparkBloomFilter({ capacity: 1000 });
 * filter.addAll(["ann", 42]);
 * console.log(SparkBloomFilter.fromBytes(filter.toBytes()).hasEach(["ann", 42, "42"])); // [ true, true, false ]
 * ```
 */
export class SparkBloomFilter extends JavaFilter {
  /** Which of Spark's two formats it has. They place items differently. */
  readonly version: 1 | 2;
  /** The hash's seed, which is 0 in version 1. */
  readonly seed: number;
  /** @internal */
  readonly bits: Bits;

  constructor(options: SparkBloomFilterOptions);
  /**
   * Around bits that exist already.
   * @internal
   */
  constructor(options: Partial<SparkBloomFilterOptions>, bits: Bits);
  constructor(options: Partial<SparkBloomFilterOptions>, bits?: Bits) {
    super();
    checkOptions(options, ["capacity", "errorRate", "version", "seed"]);
    const { capacity, errorRate, version = 1, seed = 0 } = options;
    checkNumber("version", version, "1 or 2", (given) => given === 1 || given === 2);
    this.version = version;
    this.seed = checkInteger("seed", seed, -(2 ** 31), 2 ** 31 - 1) | 0;
    if (version === 1 && seed !== 0) throw new RangeError(`Version 1 cannot store the seed ${seed}. Pass version: 2.`);
    this.bits = bits instanceof Bits ? bits : emptyBits(checkInteger("capacity", capacity, 1), errorRate, version);
  }

  /** Adds everything `other` holds, as `mergeInPlace`. Another size, version or seed is `PDS_INCOMPATIBLE`. */
  merge(other: SparkBloomFilter): this {
    return this.unite(local(other));
  }

  /** The bytes that `writeTo` writes and `readFrom` reads. */
  toBytes(): Bytes {
    const bytes = this.bits.encode(HEADER_SIZES[this.version]);
    const view = viewOf(bytes);
    view.setInt32(0, this.version);
    view.setInt32(HASHES_AT, this.bits.hashes);
    if (this.version === 2) view.setInt32(SEED_AT, this.seed);
    return bytes;
  }

  /** Opens what `toJSON()` returned. */
  static fromJSON(json: string): SparkBloomFilter {
    return SparkBloomFilter.fromBytes(fromBase64(json));
  }

  /** Opens what `writeTo` or `toBytes()` wrote, in either version. */
  static fromBytes(bytes: Uint8Array | ArrayBuffer): SparkBloomFilter {
    const source = new Source(bytes, SPARK);
    source.expectHeader(HEADER_SIZES[1]);
    const version = source.view.getInt32(0);
    source.expect(version >= 1 && version <= 255, `version (${version})`);
    if (version !== 1 && version !== 2) throw source.unsupported(`version ${version}`);
    source.expectHeader(HEADER_SIZES[version]);
    const seed = version === 2 ? source.view.getInt32(SEED_AT) : 0;
    const bits = Bits.decode(source, HEADER_SIZES[version], source.view.getInt32(HASHES_AT));
    return new SparkBloomFilter({ version, seed }, bits);
  }

  /** @internal */
  probe(item: unknown, isAdding: boolean, position?: number): boolean {
    const hasher = sparkHasherOf(javaData(item, position));
    const a = hasher.hash(this.seed);
    const b = hasher.hash(a);
    if (this.version === 1) return this.bits.probeInts((a + b) | 0, b, isAdding);
    return this.bits.probeShortSteps(longProbes(a, b), isAdding);
  }

  /** @internal */
  describeHashing(): string {
    return `version ${this.version} and seed ${this.seed}`;
  }
}

const local = /* @__PURE__ */ adapterFor(SparkBloomFilter, "a SparkBloomFilter", ["version"]);
