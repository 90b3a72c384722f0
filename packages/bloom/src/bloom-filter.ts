import { checkCollection, checkOptions, describe, equalBytes, incompatible } from "@pds/checks";
import type { Hasher, Item } from "@pds/hash";
import { checkSameHasher, sameHasher } from "@pds/hash/internal";
import { expectEnd, float64, fromBase64, readFloat64, readVarint, seal, unseal, varint } from "@pds/storage/internal";
import { Filter, type FilterLoadOptions, hasherFrom } from "./filter";
import { gather } from "./gather";
import { Layer } from "./layer";
import { designFor, isErrorRate, type PlanOptions } from "./plan";
import { bitsOf } from "./probes";
import { type BloomFilterStats, statsFor } from "./stats";

/** Options for a new `BloomFilter`. */
export interface BloomFilterOptions extends PlanOptions, FilterLoadOptions {}

const OPTIONS = ["capacity", "errorRate", "hasher"];

/** A set of fixed size that never misses an item it holds, and mistakes at most `errorRate` of the others for members. */
export class BloomFilter extends Filter {
  /** How many distinct items it holds within `errorRate`. */
  readonly capacity: number;
  /** The false-positive rate it keeps up to `capacity`. */
  readonly errorRate: number;
  private layer: Layer;

  constructor(options: BloomFilterOptions) {
    checkOptions(options, OPTIONS);
    const { capacity, errorRate, shape } = designFor(options);
    super(options.hasher);
    this.capacity = capacity;
    this.errorRate = errorRate;
    this.layer = new Layer(shape);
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
    this.layer.addMany(hashes, count, answers);
  }

  /** @internal */
  hasHashes(hashes: Int32Array, count: number, answers: Uint8Array): void {
    const { layer } = this;
    for (let i = 0; i < count; i++) answers[i] = +layer.has(hashes[2 * i], hashes[2 * i + 1]);
  }

  /** Adds everything `other` holds. Another size or hasher is `PDS_INCOMPATIBLE`. */
  merge(other: BloomFilter): this {
    const theirs = BloomFilter.local(other);
    checkSameHasher(this.hasher, theirs.hasher);
    if (!this.hasShapeOf(theirs)) {
      throw incompatible(`Cannot merge a filter of ${theirs.describeSize()} into one of ${this.describeSize()}.`);
    }
    this.layer.union(theirs.layer);
    return this;
  }

  /** Its size, its estimated load, and whether that has passed its capacity. */
  stats(): BloomFilterStats {
    return statsFor({ capacity: this.capacity, errorRate: this.errorRate, shape: this.layer }, this.layer.setBits);
  }

  /** An independent copy. */
  clone(): BloomFilter {
    return BloomFilter.assemble(this.capacity, this.errorRate, this.hasher, new Layer(this.layer)).merge(this);
  }

  /** Empties the filter. */
  clear(): void {
    this.layer.bytes.fill(0);
    this.layer.setBits = 0;
  }

  /** True if the options and the bits are equal. */
  equals(other: BloomFilter): boolean {
    const theirs = BloomFilter.local(other);
    return (
      this.capacity === theirs.capacity &&
      this.errorRate === theirs.errorRate &&
      sameHasher(this.hasher, theirs.hasher) &&
      this.hasShapeOf(theirs) &&
      equalBytes(this.layer.bytes, theirs.layer.bytes)
    );
  }

  /** The saved form. The same items always give the same bytes. */
  toBytes(): Uint8Array {
    return seal("BloomFilter", this.hasher, [varint(this.capacity), float64(this.errorRate), ...this.layer.encode()]);
  }

  /** Opens what `toBytes()` returned. */
  static fromBytes(bytes: Uint8Array, options: FilterLoadOptions = {}): BloomFilter {
    const hasher = hasherFrom(options);
    const reader = unseal(bytes, "BloomFilter", hasher);
    const capacity = readVarint(reader);
    const errorRate = readFloat64(reader);
    reader.expect(capacity >= 1 && isErrorRate(errorRate), "capacity or errorRate");
    const layer = Layer.decode(reader);
    expectEnd(reader);
    return BloomFilter.assemble(capacity, errorRate, hasher, layer);
  }

  /** Opens what `toJSON()` returned. */
  static fromJSON(json: string, options: FilterLoadOptions = {}): BloomFilter {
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
    let filter = new BloomFilter({ ...options, capacity: 1 });
    gather(
      (sink) => filter.hasher.hashMany(items, sink),
      Infinity,
      (hashes, capacity) => {
        filter = new BloomFilter({ ...options, capacity });
        for (let i = 0; i < capacity; i++) filter.layer.add(hashes[2 * i], hashes[2 * i + 1]);
      },
    );
    return filter;
  }

  /** A saved filter keeps its own shape, whatever the planner would choose today. */
  private static assemble(capacity: number, errorRate: number, hasher: Hasher, layer: Layer): BloomFilter {
    return Object.assign(new BloomFilter({ capacity: 1, hasher }), { capacity, errorRate, layer });
  }

  /** A filter from another build or release is read through its saved form. */
  private static local(filter: BloomFilter): BloomFilter {
    if (filter?.layer?.constructor === Layer) return filter;
    if (typeof filter?.merge !== "function" || typeof filter.has !== "function") {
      throw new TypeError(`Expected a BloomFilter, got ${describe(filter)}.`);
    }
    return BloomFilter.fromBytes(filter.toBytes(), { hasher: filter.hasher });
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
