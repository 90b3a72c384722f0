import {
  adapterFor,
  type Bytes,
  checkCollection,
  checkOptions,
  checkSameHasher,
  equalBytes,
  float64,
  fromBase64,
  incompatible,
  sameHasher,
  seal,
  unseal,
  varint,
} from "@pds/core";
import type { Item, LoadOptions } from "@pds/hash";
import { hasherFrom, resolveHasher } from "@pds/hash/internal";
import { Layer } from "../bits/layer";
import { checkErrorRate, designFor, isErrorRate, type PlanOptions } from "../bits/plan";
import { bitsOf } from "../bits/probes";
import { type BloomFilterStats, statsFor } from "../bits/stats";
import { addMany, hasMany } from "../bits/sweep";
import { Filter } from "./filter";
import { HashList } from "./gather";

/** Options for a new `BloomFilter`. */
export interface BloomFilterOptions extends PlanOptions, LoadOptions {}

const OPTIONS = ["capacity", "errorRate", "hasher"];

/**
 * A set of fixed size that never misses an item it holds, and mistakes at most `errorRate` of the others for members.
 *
 * `errorRate` is what it is expected to give at capacity, so one tiny filter can be unlucky. Hashes themselves
 * collide at a rate of capacity / 2^64, so a rate near that is refused.
 *
 * @example
 * ```js
 * import { BloomFilter } from "@pds/bloom";
 *
 * const seen = new BloomFilter({ capacity: 10_000, errorRate: 0.001 });
 * seen.add("article-1");
 * console.log(seen.hasEach(["article-1", "article-2"])); // [ true, false ]
 * ```
 */
export class BloomFilter extends Filter {
  /** How many distinct items it holds within `errorRate`. */
  readonly capacity: number;
  /** The false-positive rate it keeps up to `capacity`. */
  readonly errorRate: number;
  private readonly layer: Layer;

  constructor(options: BloomFilterOptions);
  /**
   * Around bits that exist already: a saved filter keeps its own shape, whatever the planner would choose today.
   * @internal
   */
  constructor(options: Required<BloomFilterOptions>, layer: Layer);
  constructor(options: BloomFilterOptions, layer?: Layer) {
    checkOptions(options, OPTIONS);
    super(options.hasher);
    this.layer = layer instanceof Layer ? layer : new Layer(designFor(options).shape);
    this.capacity = options.capacity;
    this.errorRate = checkErrorRate(options.errorRate);
  }

  /** The memory that the bits take. */
  get byteLength(): number {
    return this.layer.bytes.length;
  }

  /** True if the item was new, as BF.ADD. */
  add(item: Item): boolean {
    const hash = this.hasher.hashOne(item);
    return this.layer.add(hash[0], hash[1]);
  }

  /** False if the item was certainly never added. */
  has(item: Item): boolean {
    const hash = this.hasher.hashOne(item);
    return this.layer.has(hash[0], hash[1]);
  }

  /** @internal */
  addHashes(hashes: Int32Array, count: number, answers: Uint8Array): void {
    addMany(this.layer, hashes, count, answers);
  }

  /** @internal */
  hasHashes(hashes: Int32Array, count: number, answers: Uint8Array): void {
    hasMany(this.layer, hashes, count, answers);
  }

  /** Adds everything `other` holds. Another size or hasher is `PDS_INCOMPATIBLE`. */
  merge(other: BloomFilter): this {
    const theirs = local(other);
    checkSameHasher(this.hasher, theirs.hasher);
    if (!this.hasShapeOf(theirs)) {
      throw incompatible(`Cannot merge a filter of ${theirs.describeSize()} into one of ${this.describeSize()}.`);
    }
    this.layer.union(theirs.layer);
    return this;
  }

  /**
   * Its size, its estimated load, and whether that has passed its capacity.
   *
   * `overCapacity` turns true once the estimated count passes capacity by three standard errors.
   */
  stats(): BloomFilterStats {
    return statsFor({ capacity: this.capacity, errorRate: this.errorRate, shape: this.layer }, this.layer.setBits);
  }

  /** An independent copy. */
  clone(): BloomFilter {
    const { capacity, errorRate, hasher } = this;
    return new BloomFilter({ capacity, errorRate, hasher }, this.layer.clone());
  }

  /** Empties the filter. */
  clear(): void {
    this.layer.clear();
  }

  /** True if the options and the bits are equal. */
  equals(other: BloomFilter): boolean {
    const theirs = local(other);
    return (
      this.capacity === theirs.capacity &&
      this.errorRate === theirs.errorRate &&
      sameHasher(this.hasher, theirs.hasher) &&
      this.hasShapeOf(theirs) &&
      equalBytes(this.layer.bytes, theirs.layer.bytes)
    );
  }

  /** The saved form. The same items always give the same bytes. */
  toBytes(): Bytes {
    return seal("BloomFilter", this.hasher, [varint(this.capacity), float64(this.errorRate), ...this.layer.encode()]);
  }

  /** Opens what `toBytes()` returned. */
  static fromBytes(bytes: Uint8Array | ArrayBuffer, options: LoadOptions = {}): BloomFilter {
    const hasher = hasherFrom(options);
    const reader = unseal(bytes, "BloomFilter", hasher);
    const capacity = reader.varint();
    const errorRate = reader.float64();
    reader.expect(capacity >= 1 && isErrorRate(errorRate), "capacity or errorRate");
    const layer = Layer.decode(reader);
    reader.expectEnd();
    return new BloomFilter({ capacity, errorRate, hasher }, layer);
  }

  /** Opens what `toJSON()` returned. */
  static fromJSON(json: string, options: LoadOptions = {}): BloomFilter {
    return BloomFilter.fromBytes(fromBase64(json), options);
  }

  /** A filter of these items, sized for their number unless `capacity` is given. Use it to rebuild an overfilled one. */
  static from(items: Iterable<Item>, options: Partial<BloomFilterOptions> = {}): BloomFilter {
    checkCollection("items", items);
    checkOptions(options, OPTIONS);
    if (options.capacity !== undefined || Array.isArray(items)) {
      const { capacity = Math.max(1, (items as Item[]).length) } = options;
      const filter = new BloomFilter({ ...options, capacity });
      filter.addAll(items);
      return filter;
    }
    // An iterator can be read only once, so its hashes are kept until their number is known.
    const hasher = resolveHasher(options.hasher);
    checkErrorRate(options.errorRate);
    const kept = new HashList();
    hasher.hashMany(items, (hashes, count) => kept.append(hashes, count));
    const filter = new BloomFilter({ ...options, capacity: Math.max(1, kept.count) });
    for (let i = 0; i < kept.count; i++) filter.layer.add(kept.hashes[2 * i], kept.hashes[2 * i + 1]);
    return filter;
  }

  private hasShapeOf({ layer }: BloomFilter): boolean {
    return (
      this.layer.hashes === layer.hashes && this.layer.slice === layer.slice && this.layer.segments === layer.segments
    );
  }

  private describeSize(): string {
    return `capacity ${this.capacity} at errorRate ${this.errorRate} (${bitsOf(this.layer)} bits, ${this.layer.hashes} hashes)`;
  }
}

const local = /* @__PURE__ */ adapterFor(BloomFilter, "a BloomFilter", ["merge", "has"]);
