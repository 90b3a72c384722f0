import type { GrowingFilterStats } from "@pds/bloom";
import {
  allocateBytes,
  checkClock,
  corrupt,
  describeHasher,
  incompatible,
  normalizeKey,
  pdsError,
  viewOf,
} from "@pds/core";
import type { Hasher, Item } from "@pds/hash";
import { normalizeItem, resolveHasher } from "@pds/hash/internal";
import type { Clock, Duration } from "@pds/storage";
import { inBatches } from "./batches";
import { Connection, type RedisClient, type RedisOptions } from "./connection";
import { DAMAGED, FULL } from "./growing/layers";
import { ADD, DROP_EXPIRED, HAS, LIST_LAYERS } from "./growing/scripts";
import { checkSettings, GROWING, packSettings, type Settings } from "./growing/settings";
import { growingStats, type LayerRow } from "./growing/stats";
import { Sweeper } from "./growing/sweeper";
import { askAbout, askShards, type Question } from "./questions";
import { deleteByName, Shards } from "./shards";

/** Options for `SharedScalableBloomFilter.open`. Every worker must give the same error rate, window, renew and hasher. */
export interface SharedScalableBloomFilterOptions extends RedisOptions {
  /** The false-positive rate of the whole filter, however far it grows. Default: 0.01. */
  errorRate?: number;
  /**
   * A guess at the number of items, or of those in one window. A good one saves memory and time.
   * Default: what the filter was made with, and 1,000 for a new one.
   */
  initialCapacity?: number;
  /** An item is remembered for at least this long, and dropped by 1.25 times it. Default: Infinity, which never forgets. */
  window?: Duration;
  /** Whether adding an item that is still remembered starts its window again. False suits a crawler. Default: true. */
  renew?: boolean;
  /** Default: `murmur64a()`. */
  hasher?: Hasher;
  /**
   * The clock for the window. Default: the server's, so that the workers' own need not agree.
   *
   * Keep the workers' clocks close if you give one: a worker that is a day ahead forgets a day early for everyone.
   */
  now?: Clock;
}

/** So that a script blocks the server for a millisecond or two. */
const ITEMS_PER_SCRIPT = 64;

function packHashes(batch: readonly Question[]): Uint8Array {
  const bytes = allocateBytes(8 * batch.length);
  const view = viewOf(bytes);
  for (const [i, { low, high }] of batch.entries()) {
    view.setInt32(8 * i, low, true);
    view.setInt32(8 * i + 4, high, true);
  }
  return bytes;
}

/**
 * One Bloom filter for many workers and an unknown number of items. It grows as it fills, keeps `errorRate`
 * throughout, and can forget after a window. It lives in plain Redis strings spread over keys, and needs no module.
 *
 * It has 16 shards, or one for each million of `initialCapacity`, up to 1,024. Each is one string of at most 512 MB,
 * and growing it blocks the server for a time in proportion to its size. Without a window, `initialCapacity` is
 * allocated when it is first opened.
 *
 * A worker's first write in each quarter of the window frees what has expired, and `addEach([])` does only that. Its
 * keys never expire, because a shard that had expired could not be told from one that was evicted.
 *
 * @example
 * ```js
 * import { SharedScalableBloomFilter } from "@pds/redis";
 * import { Redis } from "ioredis";
 *
 * const redis = new Redis(process.env.REDIS_URL);
 * const queued = await SharedScalableBloomFilter.open(redis, "queued", { window: "30d", renew: false });
 * console.log(await queued.addEach(["/a", "/a"])); // [ true, false ]
 * redis.disconnect();
 * ```
 */
export class SharedScalableBloomFilter {
  private readonly shards: Shards<Settings>;
  private readonly hasher: Hasher;
  private readonly now: Clock | undefined;
  private readonly packedSettings: readonly Uint8Array[];
  private readonly sweeper: Sweeper | undefined;

  private constructor(shards: Shards<Settings>, hasher: Hasher, now: Clock | undefined) {
    const { manifest, count } = shards;
    this.shards = shards;
    this.hasher = hasher;
    this.now = now;
    this.packedSettings = Array.from({ length: count }, (_, shard) => packSettings(manifest, shard));
    const dropExpired = async (shard: number, time: number | undefined): Promise<number> =>
      ((await this.run(DROP_EXPIRED, shard, time)) as number[])[0];
    this.sweeper = manifest.window === null ? undefined : new Sweeper(manifest.window, count, dropExpired);
  }

  /** Opens the filter called `name`, making it if it is missing. Other options than it has are `PDS_INCOMPATIBLE`. */
  static async open(
    client: RedisClient,
    name: string,
    options: SharedScalableBloomFilterOptions = {},
  ): Promise<SharedScalableBloomFilter> {
    const connection = new Connection(client, options, [
      "errorRate",
      "initialCapacity",
      "window",
      "renew",
      "hasher",
      "now",
    ]);
    const hasher = resolveHasher(options.hasher);
    const now = options.now === undefined ? undefined : checkClock(options.now);
    const settings = checkSettings(options, describeHasher(hasher));
    const shards = await Shards.open(connection, normalizeKey(name, "name"), GROWING, settings);
    const { initialCapacity } = shards.manifest;
    if (options.initialCapacity !== undefined && settings.initialCapacity !== initialCapacity) {
      throw incompatible(
        `The filter ${JSON.stringify(name)} has initialCapacity ${initialCapacity}, not ${settings.initialCapacity}. ` +
          "Leave that option out to open it as it is.",
      );
    }
    return new SharedScalableBloomFilter(shards, hasher, now);
  }

  /** Deletes whatever is left of a filter, even one that cannot be opened. This scans the server's keys. */
  static async delete(client: RedisClient, name: string, options: RedisOptions = {}): Promise<void> {
    await deleteByName(new Connection(client, options), name);
  }

  /** True if the item was new. Of racing workers exactly one hears so, or at most one if a connection drops. */
  async add(item: Item): Promise<boolean> {
    return (await this.addEach([normalizeItem(item)]))[0];
  }

  /** False if the item was certainly not added, or has been forgotten. */
  async has(item: Item): Promise<boolean> {
    return (await this.hasEach([normalizeItem(item)]))[0];
  }

  /** `add` for many items in few round trips. A bad item throws, and those before it are kept. */
  async addEach(items: Iterable<Item>): Promise<boolean[]> {
    const time = this.now?.();
    return askAbout(this.hasher, items, async (questions) => {
      // Before the items, so that a sweep that fails takes no answers with it.
      await this.sweeper?.sweepIfDue(time);
      return this.ask(ADD, questions, time);
    });
  }

  /** `has` for many items in few round trips. */
  async hasEach(items: Iterable<Item>): Promise<boolean[]> {
    const time = this.now?.();
    return askAbout(this.hasher, items, (questions) => this.ask(HAS, questions, time));
  }

  /**
   * Its present size and estimated load, without what has been forgotten. `layers` is the most that one item is
   * looked for in. An item that was renewed counts once for each quarter-window it was added in.
   */
  async stats(): Promise<GrowingFilterStats> {
    const time = this.now?.();
    const layers = await inBatches([...this.packedSettings.keys()], (shard) => this.run(LIST_LAYERS, shard, time));
    return growingStats(layers as LayerRow[][], this.shards.manifest.errorRate);
  }

  /** Deletes the whole filter, but not one that has replaced it. Workers that still have it open get errors from then on. */
  delete(): Promise<void>;
  delete(...given: unknown[]): Promise<void> {
    return this.shards.delete(given);
  }

  /** What `JSON.stringify` writes: which filter this is, and nothing of its client. */
  toJSON(): { type: "SharedScalableBloomFilter"; name: string } {
    return { type: "SharedScalableBloomFilter", name: this.shards.name };
  }

  private ask(script: string, questions: readonly Question[], time: number | undefined): Promise<boolean[]> {
    return askShards(questions, this.shards.count, ITEMS_PER_SCRIPT, (shard, batch, fail) =>
      this.run(script, shard, time, [packHashes(batch)], fail),
    );
  }

  private async run(
    script: string,
    shard: number,
    time: number | undefined,
    rest: Uint8Array[] = [],
    onLoss?: () => void,
  ): Promise<unknown> {
    const reply = await this.shards.run(script, shard, [this.packedSettings[shard], `${time ?? ""}`, ...rest], onLoss);
    if (reply !== DAMAGED && reply !== FULL) return reply;
    const subject = `Shard ${shard} of the filter ${JSON.stringify(this.shards.name)}`;
    throw reply === DAMAGED
      ? corrupt(`${subject} was cut short or altered. SharedScalableBloomFilter.delete() clears the filter.`)
      : pdsError("PDS_FULL", `${subject} cannot grow further within its errorRate, 512 MB and a 64-bit hash.`);
  }
}
