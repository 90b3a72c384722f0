import { type Bytes, checkInteger, checkOptions, float64, fromBase64, seal, unseal } from "@pds/core";
import type { Item, LoadOptions } from "@pds/hash";
import { hasherFrom } from "@pds/hash/internal";
import { checkErrorRate, designFor, isErrorRate } from "../bits/plan";
import { sweepPays } from "../bits/sweep";
import { Chain } from "./chain";
import { chainStats, type GrowingFilterStats } from "./chain-stats";
import { addToChain, askChain } from "./chain-sweep";
import { Filter } from "./filter";

/** Options for a new `ScalableBloomFilter`. */
export interface ScalableBloomFilterOptions extends LoadOptions {
  /** The false-positive rate of the whole filter, however far it grows. Default: 0.01. */
  errorRate?: number;
  /** A guess at the number of items. A good one saves memory and time. Default: 1,000. */
  initialCapacity?: number;
}

function startChain(errorRate: number, initialCapacity = 1000): Chain {
  // Planning refuses a size that no filter can have, with a better message than PDS_FULL.
  designFor({ capacity: checkInteger("initialCapacity", initialCapacity, 1), errorRate });
  const chain = new Chain();
  chain.grow(initialCapacity, errorRate, 0);
  return chain;
}

/**
 * A Bloom filter for an unknown number of items. It doubles as it fills, and keeps `errorRate` throughout.
 *
 * @example
 * ```js
 * import { ScalableBloomFilter } from "@pds/bloom";
 *
 * const queued = new ScalableBloomFilter({ errorRate: 1e-6 });
 * for (let page = 0; page < 50_000; page++) queued.add(`/page/${page}`);
 * console.log(queued.has("/page/7")); // true
 * ```
 */
export class ScalableBloomFilter extends Filter {
  /** The false-positive rate of the whole filter. */
  readonly errorRate: number;
  private readonly chain: Chain;

  constructor(options?: ScalableBloomFilterOptions);
  /**
   * Around layers that exist already.
   * @internal
   */
  constructor(options: ScalableBloomFilterOptions, chain: Chain);
  constructor(options: ScalableBloomFilterOptions = {}, chain?: Chain) {
    checkOptions(options, ["errorRate", "initialCapacity", "hasher"]);
    super(options.hasher);
    this.errorRate = checkErrorRate(options.errorRate);
    this.chain = chain instanceof Chain ? chain : startChain(this.errorRate, options.initialCapacity);
  }

  /** The memory that the bits take. */
  get byteLength(): number {
    return this.chain.byteLength;
  }

  /** True if the item was new. Throws `PDS_FULL`, changing nothing, if the filter can grow no further. */
  add(item: Item): boolean {
    const hash = this.hasher.hashOne(item);
    return this.addHash(hash[0], hash[1]);
  }

  /** False if the item was certainly never added. */
  has(item: Item): boolean {
    const hash = this.hasher.hashOne(item);
    return this.chain.has(hash[0], hash[1]);
  }

  /** @internal */
  addHashes(hashes: Int32Array, count: number, answers: Uint8Array): void {
    const { chain } = this;
    let done = 0;
    while (done < count) {
      const end = Math.min(count, done + Math.max(1, chain.room));
      if (sweepPays(chain.newest, end - done)) {
        addToChain(chain, hashes.subarray(2 * done, 2 * end), answers.subarray(done, end));
      } else {
        for (let i = done; i < end; i++) answers[i] = +this.addHash(hashes[2 * i], hashes[2 * i + 1]);
      }
      done = end;
    }
  }

  /** @internal */
  hasHashes(hashes: Int32Array, count: number, answers: Uint8Array): void {
    const { chain } = this;
    if (sweepPays(chain.newest, count)) askChain(chain, hashes, count, answers);
    else for (let i = 0; i < count; i++) answers[i] = +chain.has(hashes[2 * i], hashes[2 * i + 1]);
  }

  /** Its present size and estimated load. */
  stats(): GrowingFilterStats {
    return chainStats([this.chain], this.errorRate);
  }

  /** An independent copy. */
  clone(): ScalableBloomFilter {
    return new ScalableBloomFilter({ errorRate: this.errorRate, hasher: this.hasher }, this.chain.clone());
  }

  /** Empties the filter, and shrinks it to its first size. */
  clear(): void {
    this.chain.tiers.length = 1;
    this.chain.newest.clear();
  }

  /** The saved form. */
  toBytes(): Bytes {
    return seal("ScalableBloomFilter", this.hasher, [float64(this.errorRate), ...this.chain.encode()]);
  }

  /** Opens what `toBytes()` returned. */
  static fromBytes(bytes: Uint8Array | ArrayBuffer, options: LoadOptions = {}): ScalableBloomFilter {
    const hasher = hasherFrom(options);
    const reader = unseal(bytes, "ScalableBloomFilter", hasher);
    const errorRate = reader.float64();
    const chain = Chain.decode(reader, errorRate);
    reader.expect(isErrorRate(errorRate) && chain.capacity >= 1, "errorRate or layers");
    reader.expectEnd();
    return new ScalableBloomFilter({ errorRate, hasher }, chain);
  }

  /** Opens what `toJSON()` returned. */
  static fromJSON(json: string, options: LoadOptions = {}): ScalableBloomFilter {
    return ScalableBloomFilter.fromBytes(fromBase64(json), options);
  }

  private addHash(low: number, high: number): boolean {
    const { chain } = this;
    if (chain.has(low, high)) return false;
    if (chain.room < 1) chain.grow(chain.capacity, this.errorRate - chain.reserved, chain.byteLength);
    return chain.newest.add(low, high);
  }
}
