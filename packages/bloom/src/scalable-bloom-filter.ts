import { checkInteger, checkOptions } from "@pds/checks";
import type { Item } from "@pds/hash";
import { expectEnd, float64, fromBase64, readFloat64, seal, unseal } from "@pds/storage/internal";
import { Chain } from "./chain";
import { chainStats, type GrowingFilterStats } from "./chain-stats";
import { Filter, type FilterLoadOptions, hasherFrom } from "./filter";
import { checkErrorRate, designFor, isErrorRate } from "./plan";
import { sweepPays } from "./sweep";

/** Options for a new `ScalableBloomFilter`. */
export interface ScalableBloomFilterOptions extends FilterLoadOptions {
  /** The false-positive rate of the whole filter, however far it grows. Default: 0.01. */
  errorRate?: number;
  /** A guess at the number of items. A good one saves memory and time. Default: 1,000. */
  initialCapacity?: number;
}

/** A Bloom filter for an unknown number of items. It doubles as it fills, and keeps `errorRate` throughout. */
export class ScalableBloomFilter extends Filter {
  /** The false-positive rate of the whole filter. */
  readonly errorRate: number;
  private chain = new Chain();

  constructor(options: ScalableBloomFilterOptions = {}) {
    checkOptions(options, ["errorRate", "initialCapacity", "hasher"]);
    const { initialCapacity = 1000 } = options;
    const errorRate = checkErrorRate(options.errorRate);
    designFor({ capacity: checkInteger("initialCapacity", initialCapacity, 1), errorRate });
    super(options.hasher);
    this.errorRate = errorRate;
    this.chain.grow(initialCapacity, errorRate, 0);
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
    for (let done = 0; done < count; ) {
      const end = Math.min(count, done + Math.max(1, chain.room));
      if (sweepPays(chain.newest, end - done))
        chain.addMany(hashes.subarray(2 * done, 2 * end), answers.subarray(done, end));
      else for (let i = done; i < end; i++) answers[i] = +this.addHash(hashes[2 * i], hashes[2 * i + 1]);
      done = end;
    }
  }

  /** @internal */
  hasHashes(hashes: Int32Array, count: number, answers: Uint8Array): void {
    for (let i = 0; i < count; i++) answers[i] = +this.chain.has(hashes[2 * i], hashes[2 * i + 1]);
  }

  /** Its present size and estimated load. */
  stats(): GrowingFilterStats {
    return chainStats([this.chain], this.errorRate);
  }

  /** The saved form. */
  toBytes(): Uint8Array {
    return seal("ScalableBloomFilter", this.hasher, [float64(this.errorRate), ...this.chain.encode()]);
  }

  /** Opens what `toBytes()` returned. */
  static fromBytes(bytes: Uint8Array, options: FilterLoadOptions = {}): ScalableBloomFilter {
    const hasher = hasherFrom(options);
    const reader = unseal(bytes, "ScalableBloomFilter", hasher);
    const errorRate = readFloat64(reader);
    const chain = Chain.decode(reader, errorRate);
    reader.expect(isErrorRate(errorRate) && chain.capacity >= 1, "errorRate or layers");
    expectEnd(reader);
    const filter = new ScalableBloomFilter({ errorRate, initialCapacity: 1, hasher });
    filter.chain = chain;
    return filter;
  }

  /** Opens what `toJSON()` returned. */
  static fromJSON(json: string, options: FilterLoadOptions = {}): ScalableBloomFilter {
    return ScalableBloomFilter.fromBytes(fromBase64(json), options);
  }

  private addHash(low: number, high: number): boolean {
    const { chain } = this;
    if (chain.has(low, high)) return false;
    if (chain.room < 1) chain.grow(chain.capacity, this.errorRate - chain.reserved, chain.byteLength);
    return chain.newest.add(low, high);
  }
}
