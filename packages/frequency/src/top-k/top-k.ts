import {
  adapterFor,
  type Bytes,
  checkCollection,
  checkInteger,
  checkOptions,
  checkSameHasher,
  fromBase64,
  incompatible,
  sameHasher,
  seal,
  toBase64,
  unseal,
  varint,
} from "@pds/core";
import type { Hasher, LoadOptions } from "@pds/hash";
import { hasherFrom, resolveHasher } from "@pds/hash/internal";
import { checkCount } from "../count";
import type { Counter } from "./counters";
import { compareKeys, inTextBatches, type TopKItem, textOf } from "./keys";
import { Summary } from "./summary";

/** Options for a new `TopK`. */
export interface TopKOptions extends LoadOptions {
  /** How many items to list, from 1 to 100,000. */
  k: number;
}

/** How often an item came. Both bounds are certain. */
export interface FrequencyBounds {
  /** It came at least this often. */
  lower: number;
  /** It came at most this often. */
  upper: number;
}

/** One of the most frequent items. */
export interface TopKEntry extends FrequencyBounds {
  /** The item, as text. */
  item: string;
  /** The estimate that the list is ranked by, between `lower` and `upper`. */
  count: number;
}

const MOST_K = 100_000;

/**
 * The slack is partly the item's own counts from before it was tracked, and partly those of others in its cell. The
 * item is credited with the share of it that `lower` is of `upper`: nearly all if it is frequent, and none if it has
 * just come by chance. Ranking by `lower` alone puts items that came late, or in many merged parts, too low.
 */
function entryOf({ key, upper, slack }: Counter): TopKEntry {
  const lower = upper - slack;
  return { item: key, count: lower + Math.floor(slack * (lower / upper)), lower, upper };
}

/**
 * The most frequent items of a stream, in fixed memory plus the keys that it keeps. Every count has bounds that always
 * hold, and that are at most `total` / 3`k` apart.
 *
 * Those bounds hold after merging too, though the list may then differ from that of one sketch. An item that is not
 * listed came at most `total` / 3`k` more often than the last listed `count`.
 *
 * It keeps copies of up to 3`k` items, and at least 96, in memory and in its saved form. A lone surrogate counts as
 * U+FFFD.
 *
 * @example
 * ```js
 * import { TopK } from "@pds/frequency";
 *
 * const terms = new TopK({ k: 1 });
 * terms.addAll(["redis", "bloom", "redis"]);
 * console.log(terms.list()); // [ { item: 'redis', count: 2, lower: 2, upper: 2 } ]
 * ```
 */
export class TopK {
  /** The most items that it lists. */
  readonly k: number;
  /** What hashes the items. */
  readonly hasher: Hasher;
  private readonly summary: Summary;

  constructor(options: TopKOptions) {
    checkOptions(options, ["k", "hasher"]);
    this.k = checkInteger("k", options.k, 1, MOST_K);
    this.hasher = resolveHasher(options.hasher);
    this.summary = new Summary(this.k);
  }

  /** The sum of all counts, exactly. */
  get total(): number {
    return this.summary.cells.total;
  }

  /** The memory that the counts take, without the keys. It grows once, when `total` reaches 2^32. */
  get byteLength(): number {
    return this.summary.cells.values.byteLength + this.summary.counters.byteLength;
  }

  /** Counts the item a whole number of times. A total past 2^53 − 1 is `PDS_FULL`. */
  add(item: TopKItem, count = 1): void {
    checkCount(count);
    const text = textOf(item);
    if (count === 0) return;
    const hash = this.hasher.hashOne(text);
    this.addText(hash[0], hash[1], text, count);
  }

  /** Counts each item once. A bad item throws, and those before it are kept. */
  addAll(items: Iterable<TopKItem>): void {
    checkCollection("items", items);
    inTextBatches(items, (texts) => this.addTexts(texts));
  }

  /**
   * Counts `length` items once each, given as the low and high halves of their hashes under `hasher`. `textAt` is
   * asked only for an item that comes to be tracked, and must give the same text whenever the hash is the same. The
   * hash is saved beside the text, so it may be that of bytes which are not UTF-8. Here items with equal 64-bit
   * hashes are one item.
   * @internal
   */
  addHashes(hashes: Int32Array, length: number, textAt: (index: number) => string): void {
    const { summary } = this;
    for (let i = 0; i < length; i++) {
      const low = hashes[2 * i];
      const high = hashes[2 * i + 1];
      if (!summary.tryAdd(low, high, undefined, 1)) summary.track(low, high, textAt(i), 1);
    }
  }

  /** At most `k` items, most frequent first. Equal counts are in the order of their items' text. */
  list(): TopKEntry[] {
    return this.summary.counters
      .all()
      .map(entryOf)
      .sort((a, b) => b.count - a.count || compareKeys(a.item, b.item))
      .slice(0, this.k);
  }

  /** How often any item came, listed or not. */
  bounds(item: TopKItem): FrequencyBounds {
    const text = textOf(item);
    const hash = this.hasher.hashOne(text);
    const { upper, slack } = this.summary.lookUp(hash[0], hash[1], text);
    return { lower: upper - slack, upper };
  }

  /**
   * Adds the counts of `other`. **Merging the same sketch twice counts its items twice**, unlike HyperLogLog.
   * Another `k` or hasher is `PDS_INCOMPATIBLE`.
   */
  merge(other: TopK): this {
    const theirs = local(other);
    checkSameHasher(this.hasher, theirs.hasher);
    if (this.k !== theirs.k) throw incompatible(`Cannot merge a TopK of k ${theirs.k} into one of k ${this.k}.`);
    this.summary.merge(theirs.summary);
    return this;
  }

  /** An independent copy. */
  clone(): TopK {
    return new TopK({ k: this.k, hasher: this.hasher }).merge(this);
  }

  /** Empties the sketch. */
  clear(): void {
    this.summary.cells.clear();
    this.summary.counters.clear();
  }

  /** True if the options and all that it knows are equal. The same items in another order may leave it unequal. */
  equals(other: TopK): boolean {
    const theirs = local(other);
    return this.k === theirs.k && sameHasher(this.hasher, theirs.hasher) && this.summary.equals(theirs.summary);
  }

  /** The saved form, which holds the tracked items' text. Equal sketches give the same bytes. */
  toBytes(): Bytes {
    return seal("TopK", this.hasher, [varint(this.k), ...this.summary.encode()]);
  }

  /** The saved form in base64. */
  toJSON(): string {
    return toBase64(this.toBytes());
  }

  /** Opens what `toBytes()` returned. */
  static fromBytes(bytes: Uint8Array | ArrayBuffer, options: LoadOptions = {}): TopK {
    const hasher = hasherFrom(options);
    const reader = unseal(bytes, "TopK", hasher);
    const k = reader.varint();
    reader.expect(k >= 1 && k <= MOST_K, "k");
    Summary.expectSaved(reader, k);
    const top = new TopK({ k, hasher });
    top.summary.decode(reader);
    reader.expectEnd();
    return top;
  }

  /** Opens what `toJSON()` returned. */
  static fromJSON(json: string, options: LoadOptions = {}): TopK {
    return TopK.fromBytes(fromBase64(json), options);
  }

  private addTexts(texts: readonly string[]): void {
    let done = 0;
    this.hasher.hashMany(texts, (hashes, length) => {
      this.addRun(hashes, length, texts, done);
      done += length;
    });
  }

  private addRun(hashes: Int32Array, length: number, texts: readonly string[], first: number): void {
    for (let i = 0; i < length; i++) this.addText(hashes[2 * i], hashes[2 * i + 1], texts[first + i], 1);
  }

  private addText(low: number, high: number, text: string, count: number): void {
    if (!this.summary.tryAdd(low, high, text, count)) this.summary.track(low, high, text, count);
  }
}

const local = /* @__PURE__ */ adapterFor(TopK, "a TopK", ["list"]);
