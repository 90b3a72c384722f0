/*
 * What Guava's BloomFilter.writeTo writes.
 *
 *   strategy | hashes | words (4 bytes, big-endian) | the words of bits.ts
 *
 * An item's hash is MurmurHash3 x64 128 with seed 0, the words h1 and h2. Strategy 1 probes from h1 in steps of h2.
 * Strategy 0, which only old releases create, splits h1 into a and b and probes from a + b in steps of b.
 */
import { adapterFor, type Bytes, checkInteger, checkOptions, fromBase64 } from "@pds/core";
import { murmur128 } from "@pds/hash/internal";
import { GUAVA, hasWordsAfter, Source } from "../source";
import { Bits, CLEAR_SIGN } from "./bits";
import { type Feed, type Funnel, feedOf } from "./funnels";
import { JavaFilter } from "./java-filter";
import { shapeFor } from "./sizing";

const HEADER_SIZE = 6;
const LEGACY_STRATEGY = 0;
const CURRENT_STRATEGY = 1;
const MAX_HASHES = 255;

/** Options for reading a Guava filter. */
export interface GuavaLoadOptions {
  /** The funnel on the Java side. Guava does not store it, and under another one the filter misses its own items. */
  funnel: Funnel;
}

/** Options for a new `GuavaBloomFilter`. */
export interface GuavaBloomFilterOptions extends GuavaLoadOptions {
  /** Guava's `expectedInsertions`. */
  capacity: number;
  /** Guava's `fpp`. Default: 0.03. */
  errorRate?: number;
}

function bitsFor({ capacity, errorRate }: GuavaBloomFilterOptions): Bits {
  const shape = shapeFor(Math.max(1, checkInteger("capacity", capacity, 0)), errorRate);
  if (shape.hashes > MAX_HASHES) {
    throw new RangeError(`errorRate ${errorRate} needs ${shape.hashes} hashes, and Guava allows ${MAX_HASHES}.`);
  }
  return new Bits(shape);
}

/**
 * Guava's `BloomFilter`, bit for bit. A number or bigint is a binary integer, as in Java, and not its text.
 *
 * @example
 * ```js
 * import { GuavaBloomFilter } from "@pds/interop";
 *
 * const filter = new GuavaBloomFilter({ capacity: 1000, funnel: "long" });
 * filter.add(42);
 * const copy = GuavaBloomFilter.fromBytes(filter.toBytes(), { funnel: "long" });
 * console.log(copy.hasEach([42n, 43n])); // [ true, false ]
 * ```
 */
export class GuavaBloomFilter extends JavaFilter {
  /** How items become bytes. An item of another type is refused. */
  readonly funnel: Funnel;
  /** @internal */
  readonly bits: Bits;
  private readonly feed: Feed;
  private strategy = CURRENT_STRATEGY;

  constructor(options: GuavaBloomFilterOptions);
  /**
   * Around bits that exist already.
   * @internal
   */
  constructor(options: GuavaLoadOptions, bits: Bits);
  constructor(options: GuavaLoadOptions, bits?: Bits) {
    super();
    checkOptions(options, ["capacity", "errorRate", "funnel"]);
    this.feed = feedOf(options.funnel);
    this.funnel = options.funnel;
    this.bits = bits instanceof Bits ? bits : bitsFor(options as GuavaBloomFilterOptions);
  }

  /**
   * Adds everything `other` holds, as `putAll`. Another size, strategy or funnel is `PDS_INCOMPATIBLE`.
   *
   * Guava 33 chooses another number of hashes than 31.1 for some filters, mostly tiny ones. To merge with one of those,
   * open an empty one that it wrote.
   */
  merge(other: GuavaBloomFilter): this {
    return this.unite(local(other));
  }

  /** The bytes that `writeTo` writes and `readFrom` reads. */
  toBytes(): Bytes {
    const bytes = this.bits.encode(HEADER_SIZE);
    bytes.set([this.strategy, this.bits.hashes]);
    return bytes;
  }

  /** Opens what `toJSON()` returned. */
  static fromJSON(json: string, options: GuavaLoadOptions): GuavaBloomFilter {
    return GuavaBloomFilter.fromBytes(fromBase64(json), options);
  }

  /** Opens what `writeTo` or `toBytes()` wrote, with either of Guava's strategies. */
  static fromBytes(bytes: Uint8Array | ArrayBuffer, options: GuavaLoadOptions): GuavaBloomFilter {
    checkOptions(options, ["funnel"]);
    feedOf(options.funnel);
    const source = new Source(bytes, GUAVA);
    source.expectHeader(HEADER_SIZE);
    const [strategy, hashes] = source.bytes;
    if (strategy > CURRENT_STRATEGY) {
      // Strategies share one layout, which tells a later one from the first byte of any other file.
      source.expect(hasWordsAfter(source.bytes, HEADER_SIZE), `strategy (${strategy}) and length`);
      throw source.unsupported(`strategy ${strategy}`);
    }
    const filter = new GuavaBloomFilter(options, Bits.decode(source, HEADER_SIZE, hashes));
    filter.strategy = strategy;
    return filter;
  }

  /** @internal */
  probe(item: unknown, isAdding: boolean, position?: number): boolean {
    const hash = murmur128(this.feed(item, position), 0);
    if (this.strategy === LEGACY_STRATEGY) return this.bits.probeInts((hash[0] + hash[1]) | 0, hash[1], isAdding);
    return this.bits.probeLongs(hash, CLEAR_SIGN, isAdding);
  }

  /** @internal */
  describeHashing(): string {
    return `strategy ${this.strategy} and funnel "${this.funnel}"`;
  }
}

const local = /* @__PURE__ */ adapterFor(GuavaBloomFilter, "a GuavaBloomFilter", ["funnel"], ({ funnel }) => ({
  funnel,
}));
