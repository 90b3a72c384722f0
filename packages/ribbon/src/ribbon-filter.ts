import {
  answersFor,
  type Bytes,
  checkOptions,
  describe,
  equalBytes,
  fromBase64,
  looksLike,
  seal,
  sum,
  toBase64,
  unseal,
  varint,
} from "@pds/core";
import type { Hasher, Item, LoadOptions } from "@pds/hash";
import { type HashSink, hasherFrom, resolveHasher } from "@pds/hash/internal";
import { buildLayers } from "./build";
import { addSalt, UNSALTED } from "./equation";
import { FIRST_CAPACITY, HashSet } from "./hash-set";
import { Layer } from "./layer";
import { bitsFor, checkRateIsKept, MAX_BITS, MAX_SIZE, rateOf } from "./limits";

/** Options for building a `RibbonFilter`. */
export interface RibbonFilterOptions extends LoadOptions {
  /** The share of other items that it may mistake for members, from 2^-32 to 0.5. Default: 0.01. */
  errorRate?: number;
}

/**
 * Builds a filter from hashes that arrive in batches.
 * @internal
 */
export interface RibbonBuilder {
  /** What the hashes must come from. */
  readonly hasher: Hasher;
  /** Copies a batch. It can be passed on unbound. */
  readonly addHashes: HashSink;
  finish(): RibbonFilter;
}

/** It bounds the work of a query. Each layer is about a ninth of the one before, so the largest set takes eight. */
const MAX_LAYERS = 32;

/** The hash of the query under way, once a layer has salted it. */
const salted = new Int32Array(2);

/**
 * The smallest filter of a set that is known in advance. It never misses a member, and mistakes `errorRate` of the
 * other items for members. It cannot be changed: build another.
 *
 * @example
 * ```js
 * import { RibbonFilter } from "@pds/ribbon";
 *
 * const blocked = RibbonFilter.from(["ads.example", "spam.example"], { errorRate: 0.001 });
 * console.log(blocked.hasEach(["spam.example", "news.example"])); // [ true, false ]
 * ```
 */
export class RibbonFilter {
  /**
   * How many distinct items it was built from.
   *
   * Items with equal 64-bit hashes count as one, and are all found.
   */
  readonly size: number;
  /** The false-positive rate that it has: the largest power of two within the one asked for. */
  readonly errorRate: number;
  /** What hashes the items. */
  readonly hasher: Hasher;
  private readonly bits: number;
  private readonly layers: readonly Layer[];

  private constructor(hasher: Hasher, bits: number, size: number, layers: readonly Layer[]) {
    if (!Array.isArray(layers)) throw new TypeError("A RibbonFilter is made by RibbonFilter.from(items), not by new.");
    this.size = size;
    this.errorRate = rateOf(bits);
    this.hasher = hasher;
    this.bits = bits;
    this.layers = layers;
  }

  /**
   * A filter of these items, which are read once. Neither their order nor their repeats change it.
   *
   * An item takes just over log2(1 / `errorRate`) bits: at 1/256, at most 1.1 bytes in a set of 1,000 and 1.015 in one
   * of 100,000. A build that wastes space is done again, so only a set crafted against 16 such tries can take more.
   *
   * Hashes themselves collide, which adds `size` / 2^64 to the rate. A rate is refused if that would add over a
   * hundredth: 2^-32 beyond 42 million items, and 2^-31 beyond 85 million.
   */
  static from(items: Iterable<Item>, options: RibbonFilterOptions = {}): RibbonFilter {
    const builder = RibbonFilter.builder(options, Array.isArray(items) ? items.length : undefined);
    builder.hasher.hashMany(items, builder.addHashes);
    return builder.finish();
  }

  /**
   * Checks the options at once. Room for `expected` hashes saves sorting them on the way.
   * @internal
   */
  static builder(options: RibbonFilterOptions = {}, expected = FIRST_CAPACITY): RibbonBuilder {
    checkOptions(options, ["errorRate", "hasher"]);
    const bits = bitsFor(options.errorRate);
    const hasher = resolveHasher(options.hasher);
    const gathered = new HashSet(Math.min(expected, MAX_SIZE));
    return {
      hasher,
      addHashes: (hashes, count) => gathered.add(hashes, count),
      finish() {
        const hashes = gathered.sorted();
        const size = hashes.length / 2;
        checkRateIsKept(bits, size);
        return new RibbonFilter(hasher, bits, size, buildLayers(hashes, bits));
      },
    };
  }

  /** The memory that its tables take. */
  get byteLength(): number {
    return sum(this.layers, (layer) => layer.byteLength);
  }

  /** False if the item is certainly not in the set. */
  has(item: Item): boolean {
    const hash = this.hasher.hashOne(item);
    return this.hasHash(hash[0], hash[1]);
  }

  /** Says of each item whether it may be in the set. */
  hasEach(items: Iterable<Item>): boolean[] {
    // Not through `answerEach`, whose second pass costs a call on ten items about 5%.
    const answers = answersFor(items);
    let answered = 0;
    this.hasher.hashMany(items, (hashes, count) => {
      const first = answered;
      for (let i = 0; i < count; i++) answers[first + i] = this.hasHash(hashes[2 * i], hashes[2 * i + 1]);
      answered += count;
    });
    return answers;
  }

  /**
   * Sets each of `count` answers to 1 if that hash, given as low and high halves, may be in the set, else to 0.
   * @internal
   */
  hasHashes(hashes: Int32Array, count: number, answers: Uint8Array): void {
    for (let i = 0; i < count; i++) answers[i] = +this.hasHash(hashes[2 * i], hashes[2 * i + 1]);
  }

  /** True if the saved forms are equal, as they are for one set, rate and hasher. */
  equals(other: RibbonFilter): boolean {
    const theirs = typeof other?.toBytes === "function" ? other.toBytes() : undefined;
    if (!theirs || !looksLike(theirs, "RibbonFilter")) {
      throw new TypeError(`Expected a RibbonFilter, got ${describe(other)}.`);
    }
    return equalBytes(this.toBytes(), theirs);
  }

  /** The saved form. The same set always gives the same bytes. */
  toBytes(): Bytes {
    const header = [this.bits, ...varint(this.size), this.layers.length];
    return seal("RibbonFilter", this.hasher, [header, ...this.layers.flatMap((layer) => layer.encode())]);
  }

  /** The saved form in base64. */
  toJSON(): string {
    return toBase64(this.toBytes());
  }

  /** Opens what `toBytes()` returned. */
  static fromBytes(bytes: Uint8Array | ArrayBuffer, options: LoadOptions = {}): RibbonFilter {
    const hasher = hasherFrom(options);
    const reader = unseal(bytes, "RibbonFilter", hasher);
    const bits = reader.byte();
    const size = reader.varint();
    const layerCount = reader.byte();
    reader.expect(bits >= 1 && bits <= MAX_BITS, "errorRate");
    reader.expect(layerCount <= MAX_LAYERS, "number of layers");
    const layers = Array.from({ length: layerCount }, () => Layer.decode(reader, bits));
    reader.expectEnd();
    // An equation that follows from others takes no slot, so a filter can hold a few more items than it has slots.
    const slots = sum(layers, (layer) => layer.slots);
    reader.expect(size >= layerCount && size <= 2 * slots, "size");
    return new RibbonFilter(hasher, bits, size, layers);
  }

  /** Opens what `toJSON()` returned. */
  static fromJSON(json: string, options: LoadOptions = {}): RibbonFilter {
    return RibbonFilter.fromBytes(fromBase64(json), options);
  }

  private hasHash(hashLow: number, hashHigh: number): boolean {
    const { layers } = this;
    let low = hashLow;
    let high = hashHigh;
    for (let i = 0; i < layers.length; i++) {
      const layer = layers[i];
      if (layer.salt !== UNSALTED) {
        addSalt(low, high, layer.salt, salted, 0);
        low = salted[0];
        high = salted[1];
      }
      if (!layer.bumps(high)) return layer.satisfies(low, high);
    }
    return false;
  }
}
