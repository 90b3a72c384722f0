import {
  adapterFor,
  answersFor,
  type Bytes,
  checkInteger,
  checkLines,
  checkOptions,
  checkSameHasher,
  equalBytes,
  fromBase64,
  incompatible,
  pdsError,
  sameHasher,
  seal,
  toBase64,
  unseal,
} from "@pds/core";
import type { Hasher, Item, LoadOptions } from "@pds/hash";
import { answerEach, countYes, hasherFrom, resolveHasher } from "@pds/hash/internal";
import { decodeEntries, decodePlan, encode } from "./codec";
import { Entries } from "./entries";
import { checkErrorRate, type Plan, shapeFor } from "./plan";
import { fingerprintOf, homeOf, rateFor } from "./shape";

/** Options for a new `CuckooFilter`. */
export interface CuckooFilterOptions extends LoadOptions {
  /** How many distinct items it will hold at once. */
  capacity: number;
  /** The share of other items that it may mistake for members, from 1e-9 to 0.5. Default: 0.01. */
  errorRate?: number;
}

/** A filter's load. */
export interface CuckooFilterStats {
  capacity: number;
  errorRate: number;
  /** Adds less deletes, with repeats. */
  size: number;
  /** The number of distinct items. It runs low by about half of `currentErrorRate`, as some items look alike. */
  approximateCount: number;
  /** The share of the capacity that is taken. At 1, new items are refused. */
  fillRatio: number;
  /** The false-positive rate at this fill. */
  currentErrorRate: number;
}

function checkSize(size: number): void {
  if (size > Number.MAX_SAFE_INTEGER) throw pdsError("PDS_FULL", "A filter cannot count over 2^53 - 1 adds.");
}

/**
 * A set of fixed size that can delete. It never misses an item it holds, provided that only added items are deleted,
 * and mistakes at most `errorRate` of the others for members.
 *
 * An `errorRate` over about 1.5% saves no memory. A batch reads its iterator ahead of what it has stored, so if items
 * are deleted as others arrive, call `add` for each.
 *
 * @example
 * ```js
 * import { CuckooFilter } from "@pds/cuckoo";
 *
 * const cached = new CuckooFilter({ capacity: 10_000, errorRate: 0.001 });
 * cached.addAll(["page-1", "page-2"]);
 * cached.delete("page-2");
 * console.log(cached.hasEach(["page-1", "page-2"])); // [ true, false ]
 * ```
 */
export class CuckooFilter {
  /** How many distinct items it is certain to take. Repeats use none of it. */
  readonly capacity: number;
  /** The false-positive rate that it keeps, also when full. */
  readonly errorRate: number;
  /** What hashes the items. */
  readonly hasher: Hasher;
  private readonly entries: Entries;

  constructor(options: CuckooFilterOptions);
  /**
   * Around entries that exist already: a saved filter keeps its own shape, whatever the planner would choose today.
   * @internal
   */
  constructor(options: Required<CuckooFilterOptions>, entries: Entries);
  constructor(options: CuckooFilterOptions, entries?: Entries) {
    checkOptions(options, ["capacity", "errorRate", "hasher"]);
    this.hasher = resolveHasher(options.hasher);
    this.capacity = checkInteger("capacity", options.capacity, 1);
    this.errorRate = checkErrorRate(options.errorRate);
    this.entries = entries instanceof Entries ? entries : new Entries(shapeFor(this.capacity, this.errorRate));
  }

  /** Adds less deletes. An item that was added twice counts twice. */
  get size(): number {
    return this.entries.size;
  }

  /**
   * The memory that it takes now. Repeated items add to it.
   *
   * An item that is held more than once takes 12 to 24 bytes more, or up to 43 once some item has over 256 copies. That
   * table shrinks only when it is seven eighths empty.
   */
  get byteLength(): number {
    return this.entries.byteLength;
  }

  /**
   * Stores the item, also if it is there already: each add needs its own delete. True if `has` did not report it before.
   * A full filter refuses a new item with `PDS_FULL`, and is unchanged.
   */
  add(item: Item): boolean {
    const hash = this.hasher.hashOne(item);
    return this.addHash(hash[0], hash[1]);
  }

  /** False if the item is certainly not held. */
  has(item: Item): boolean {
    const hash = this.hasher.hashOne(item);
    return this.hasHash(hash[0], hash[1]);
  }

  /**
   * Undoes one add, and returns false if the item was not there. Delete only what was added: an item that `has`
   * reports by mistake takes away the one that it was mistaken for.
   */
  delete(item: Item): boolean {
    const hash = this.hasher.hashOne(item);
    const { homes, fingerprintBits } = this.entries.shape;
    return this.entries.delete(homeOf(hash[1], homes), fingerprintOf(hash[0], fingerprintBits));
  }

  /** Adds the items, and returns how many were new. If one is refused, those before it are kept, and count in `size`. */
  addAll(items: Iterable<Item>): number {
    return countYes((sink) => this.hasher.hashMany(items, sink), this.addHashes.bind(this));
  }

  /** As `addAll`, on the non-empty lines of a buffer. They end in LF or CRLF, and a UTF-8 byte order mark is dropped. */
  addLines(bytes: Uint8Array): number {
    const lines = checkLines(bytes);
    return countYes((sink) => this.hasher.hashLines(lines, sink), this.addHashes.bind(this));
  }

  /** As `addAll`, but says of each item whether it was new. */
  addEach(items: Iterable<Item>): boolean[] {
    return answerEach(items, (sink) => this.hasher.hashMany(items, sink), this.addHashes.bind(this));
  }

  /** Says of each item whether it may be held. */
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
   * Sets each answer to 1 or 0, for `count` hashes given as low and high halves.
   * @internal
   */
  hasHashes(hashes: Int32Array, count: number, answers: Uint8Array): void {
    for (let i = 0; i < count; i++) answers[i] = +this.hasHash(hashes[2 * i], hashes[2 * i + 1]);
  }

  /**
   * Repeats every add that `other` holds, so an item in both needs two deletes. Another size or hasher is
   * `PDS_INCOMPATIBLE`, and too many items for the capacity `PDS_FULL`; neither changes anything.
   */
  merge(other: CuckooFilter): this {
    const theirs = local(other);
    checkSameHasher(this.hasher, theirs.hasher);
    const [ourShape, theirShape] = [this.entries.shape, theirs.entries.shape];
    if (ourShape.homes !== theirShape.homes || ourShape.fingerprintBits !== theirShape.fingerprintBits) {
      throw incompatible(`Cannot merge a filter of ${theirs.describeSize()} into one of ${this.describeSize()}.`);
    }
    const distinct = this.entries.distinctWith(theirs.entries);
    if (distinct > this.capacity) {
      throw pdsError("PDS_FULL", `The filters hold ${distinct} distinct items, over the capacity of ${this.capacity}.`);
    }
    checkSize(this.size + theirs.size);
    this.entries.addAll(theirs.entries === this.entries ? this.entries.clone() : theirs.entries);
    return this;
  }

  /** How full it is, and its false-positive rate now. */
  stats(): CuckooFilterStats {
    const { capacity, errorRate, size } = this;
    const { distinct, shape } = this.entries;
    return {
      capacity,
      errorRate,
      size,
      approximateCount: distinct,
      fillRatio: distinct / capacity,
      currentErrorRate: rateFor(shape, distinct),
    };
  }

  /** An independent copy. */
  clone(): CuckooFilter {
    const { capacity, errorRate, hasher } = this;
    return new CuckooFilter({ capacity, errorRate, hasher }, this.entries.clone());
  }

  /** Empties the filter. */
  clear(): void {
    this.entries.clear();
  }

  /** True if the options are equal, and both hold the same items as many times each, as far as a filter can tell. */
  equals(other: CuckooFilter): boolean {
    const theirs = local(other);
    const mayBeEqual = this.size === theirs.size && sameHasher(this.hasher, theirs.hasher);
    return mayBeEqual && equalBytes(this.toBytes(), theirs.toBytes());
  }

  /**
   * The saved form. The same items give the same bytes, whatever their order and whatever has come and gone.
   *
   * Saving needs 4 bytes of working memory for each item of capacity. An empty slot is saved as one bit, so an opened
   * filter can take up to 32 times the memory of its saved form.
   */
  toBytes(): Bytes {
    const plan: Plan = { capacity: this.capacity, errorRate: this.errorRate, shape: this.entries.shape };
    return seal("CuckooFilter", this.hasher, encode(plan, this.entries));
  }

  /** The saved form in base64. */
  toJSON(): string {
    return toBase64(this.toBytes());
  }

  /** Opens what `toBytes()` returned. */
  static fromBytes(bytes: Uint8Array | ArrayBuffer, options: LoadOptions = {}): CuckooFilter {
    const hasher = hasherFrom(options);
    const reader = unseal(bytes, "CuckooFilter", hasher);
    const plan = decodePlan(reader);
    const entries = decodeEntries(reader, plan);
    return new CuckooFilter({ capacity: plan.capacity, errorRate: plan.errorRate, hasher }, entries);
  }

  /** Opens what `toJSON()` returned. */
  static fromJSON(json: string, options: LoadOptions = {}): CuckooFilter {
    return CuckooFilter.fromBytes(fromBase64(json), options);
  }

  private hasHash(low: number, high: number): boolean {
    const { homes, fingerprintBits } = this.entries.shape;
    return this.entries.has(homeOf(high, homes), fingerprintOf(low, fingerprintBits));
  }

  private addHash(low: number, high: number): boolean {
    const { entries } = this;
    const home = homeOf(high, entries.shape.homes);
    const fingerprint = fingerprintOf(low, entries.shape.fingerprintBits);
    checkSize(entries.size + 1);
    if (entries.has(home, fingerprint)) {
      entries.addRepeats(home, fingerprint, 1);
      return false;
    }
    if (entries.distinct === this.capacity) {
      throw pdsError(
        "PDS_FULL",
        `The filter is full, at its capacity of ${this.capacity}. Delete items, or build a larger one.`,
      );
    }
    entries.addFirst(home, fingerprint);
    return true;
  }

  private addHashes(hashes: Int32Array, count: number, answers: Uint8Array): void {
    for (let i = 0; i < count; i++) answers[i] = +this.addHash(hashes[2 * i], hashes[2 * i + 1]);
  }

  private describeSize(): string {
    return `capacity ${this.capacity} at errorRate ${this.errorRate}`;
  }
}

const local = /* @__PURE__ */ adapterFor(CuckooFilter, "a CuckooFilter", ["delete"]);
