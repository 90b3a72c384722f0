import {
  type Bytes,
  checkBoolean,
  checkClock,
  checkOptions,
  checkStoredBytes,
  fromBase64,
  looksLike,
  seal,
  sum,
  unseal,
} from "@pds/core";
import type { Item, LoadOptions } from "@pds/hash";
import type { Clock, Duration } from "@pds/storage";
import { chainStats, type GrowingFilterStats } from "./chain-stats";
import { Filter } from "./filter";
import { checkSettings } from "./generation";
import { Generations } from "./generations";

/** Options for reading a windowed filter back. */
export interface WindowedLoadOptions extends LoadOptions {
  /** Default: `Date.now`. */
  now?: Clock;
}

/** Options for a new `WindowedBloomFilter`. */
export interface WindowedBloomFilterOptions extends WindowedLoadOptions {
  /** An item is remembered for at least this long after it is added or renewed, and dropped by 1.25 times it. Infinity never forgets. */
  window: Duration;
  /** The false-positive rate of the whole filter. Default: 0.01. */
  errorRate?: number;
  /** Whether adding an item that is still remembered starts its window again. False suits a crawler. Default: true. */
  renew?: boolean;
}

/** The payloads are alike. A release without `renew` refuses the second kind, where it would otherwise renew. */
function kindFor(renew: boolean): "WindowedBloomFilter" | "WindowedBloomFilter2" {
  return renew ? "WindowedBloomFilter" : "WindowedBloomFilter2";
}

/**
 * A Bloom filter that grows with its traffic and forgets what it has not seen for a while.
 *
 * @example
 * ```js
 * import { WindowedBloomFilter } from "@pds/bloom";
 *
 * let time = 0;
 * const recent = new WindowedBloomFilter({ window: "1h", now: () => time });
 * recent.add("event-1");
 * console.log(recent.has("event-1")); // true
 * time += 2 * 3_600_000;
 * console.log(recent.has("event-1")); // false
 * ```
 */
export class WindowedBloomFilter extends Filter {
  /** Whether adding an item that is still remembered starts its window again. */
  readonly renew: boolean;
  private generations: Generations;
  private readonly now: Clock;

  constructor(options: WindowedBloomFilterOptions) {
    checkOptions(options, ["window", "errorRate", "renew", "hasher", "now"]);
    super(options.hasher);
    const { renew = true } = options;
    this.renew = checkBoolean("renew", renew);
    this.generations = new Generations(checkSettings(options));
    this.now = checkClock(options.now);
  }

  /** In milliseconds. */
  get window(): number {
    return this.generations.settings.window;
  }

  /** The false-positive rate of the whole filter. */
  get errorRate(): number {
    return this.generations.settings.errorRate;
  }

  /** The memory that the bits take. */
  get byteLength(): number {
    return sum(this.generations.chains(), ({ byteLength }) => byteLength);
  }

  /** True if the item was new. It is then remembered for a whole window from now, and with `renew` so is a known one. */
  add(item: Item): boolean {
    const now = this.now();
    const hash = this.hasher.hashOne(item);
    return this.addHash(hash[0], hash[1], now);
  }

  /** False if the item was certainly not added or renewed within the window. */
  has(item: Item): boolean {
    const now = this.now();
    const hash = this.hasher.hashOne(item);
    return this.generations.has(hash[0], hash[1], now);
  }

  /** @internal */
  addHashes(hashes: Int32Array, count: number, answers: Uint8Array): void {
    const now = this.now();
    for (let i = 0; i < count; i++) answers[i] = +this.addHash(hashes[2 * i], hashes[2 * i + 1], now);
  }

  /** @internal */
  hasHashes(hashes: Int32Array, count: number, answers: Uint8Array): void {
    const now = this.now();
    for (let i = 0; i < count; i++) answers[i] = +this.generations.has(hashes[2 * i], hashes[2 * i + 1], now);
  }

  /** Its present size and estimated load. An item that was renewed counts once for each quarter-window it was added in. */
  stats(): GrowingFilterStats {
    return chainStats(this.generations.chains(this.now()), this.errorRate);
  }

  /** An independent copy, on the same clock. */
  clone(): WindowedBloomFilter {
    const { window, renew, hasher, now } = this;
    const copy = new WindowedBloomFilter({ window, renew, hasher, now });
    copy.generations = this.generations.clone();
    return copy;
  }

  /** Empties the filter, and frees its memory. */
  clear(): void {
    this.generations = new Generations(this.generations.settings);
  }

  /** The saved form, without what has been forgotten. */
  toBytes(): Bytes {
    return seal(kindFor(this.renew), this.hasher, this.generations.encode(this.now()));
  }

  /** Opens what `toBytes()` returned, with the saved window, error rate and `renew`. */
  static fromBytes(bytes: Uint8Array | ArrayBuffer, options: WindowedLoadOptions = {}): WindowedBloomFilter {
    checkOptions(options, ["hasher", "now"]);
    const renew = !looksLike(checkStoredBytes("bytes", bytes), kindFor(false));
    const filter = new WindowedBloomFilter({ ...options, window: Infinity, renew });
    const reader = unseal(bytes, kindFor(renew), filter.hasher);
    filter.generations = Generations.decode(reader);
    reader.expectEnd();
    return filter;
  }

  /** Opens what `toJSON()` returned. */
  static fromJSON(json: string, options: WindowedLoadOptions = {}): WindowedBloomFilter {
    return WindowedBloomFilter.fromBytes(fromBase64(json), options);
  }

  private addHash(low: number, high: number, now: number): boolean {
    if (!this.renew && this.generations.has(low, high, now)) return false;
    return this.generations.add(low, high, now);
  }
}
