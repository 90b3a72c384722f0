import type { BloomFilterOptions, BloomFilterStats } from "@pds/bloom";
import { checkErrorRate, designFor, statsFor } from "@pds/bloom/internal";
import {
  checkBoolean,
  checkCollection,
  checkInteger,
  describeHasher,
  isAsyncIterable,
  normalizeKey,
  parseDuration,
} from "@pds/core";
import type { Hasher, Item } from "@pds/hash";
import { normalizeItem, resolveHasher } from "@pds/hash/internal";
import type { Duration } from "@pds/storage";
import { Connection, type RedisClient, type RedisOptions } from "./connection";
import { ADD, Bits, HAS } from "./fixed/bits";
import { Follower } from "./fixed/follower";
import { tidy } from "./fixed/leftovers";
import { FIXED, MAX_BYTES, ManifestKey, missing } from "./fixed/manifest";
import { leaveMarker } from "./fixed/marker";
import { Rebuild } from "./fixed/rebuild";
import { askAbout } from "./questions";
import { checkNoItem, checkSameSettings, deleteByName, Shards } from "./shards";

/** Options for `SharedBloomFilter.open`. Every worker must give the same capacity, error rate and hasher. */
export interface SharedBloomFilterOptions extends BloomFilterOptions, RedisOptions {
  /** The whole filter expires this long after it is made. Opening it again with a ttl extends that. Default: never. */
  ttl?: Duration;
  /** Whether a missing filter is made, empty. Otherwise it is `PDS_MISSING`. Default: true. */
  create?: boolean;
}

/** Options for opening only a filter that exists. Without a capacity or error rate, it may have any. */
export interface ExistingBloomFilterOptions extends Partial<SharedBloomFilterOptions> {
  create: false;
}

/** Options for `SharedBloomFilter.rebuild`. Without a capacity, error rate or ttl, it keeps the old filter's. */
export interface RebuildOptions extends Partial<BloomFilterOptions>, RedisOptions {
  /** The new filter expires this long after it is whole. */
  ttl?: Duration;
}

const OPTIONS = ["capacity", "errorRate", "ttl", "hasher"];

/**
 * One Bloom filter for many workers, in plain Redis strings spread over keys. It needs no module.
 *
 * Its shards take 256 KB for each hash, and spread over a cluster unless the name has a hash tag. A shard that is
 * evicted while a worker's `open` is still making the filter may be made again, empty. If a rebuilt filter loses both
 * its manifest and `NAME:shard:0`, `open` takes it for missing.
 *
 * @example
 * ```js
 * import { SharedBloomFilter } from "@pds/redis";
 * import { Redis } from "ioredis";
 *
 * const redis = new Redis(process.env.REDIS_URL);
 * const urls = await SharedBloomFilter.open(redis, "urls", { capacity: 1_000_000 });
 * console.log(await urls.addEach(["/a", "/a"])); // [ true, false ]
 * redis.disconnect();
 * ```
 */
export class SharedBloomFilter {
  private readonly follower: Follower;
  private readonly hasher: Hasher;

  private constructor(follower: Follower, hasher: Hasher) {
    this.follower = follower;
    this.hasher = hasher;
  }

  /**
   * Opens the filter called `name`. If it is missing it is allocated, or with `create: false` is `PDS_MISSING`.
   * Other parameters than it has are `PDS_INCOMPATIBLE`.
   */
  static async open(
    client: RedisClient,
    name: string,
    options: SharedBloomFilterOptions | ExistingBloomFilterOptions,
  ): Promise<SharedBloomFilter> {
    const key = new ManifestKey(new Connection(client, options, [...OPTIONS, "create"]), normalizeKey(name, "name"));
    const { create = true, ttl: duration = Infinity } = options;
    const ttl = parseDuration("ttl", duration);
    const hasher = resolveHasher(options.hasher);
    const design = checkBoolean("create", create)
      ? designFor(options as SharedBloomFilterOptions, MAX_BYTES)
      : undefined;
    const { capacity, errorRate } = design ?? options;
    const wanted = {
      ...(capacity !== undefined && { capacity: checkInteger("capacity", capacity, 1) }),
      ...(errorRate !== undefined && { errorRate: checkErrorRate(errorRate) }),
      hasher: describeHasher(hasher),
    };
    const made = design && (await Shards.open(key.connection, key.name, FIXED, { ...design, ...wanted }, ttl)).manifest;

    const reading = await key.read();
    const { manifest, now, left } = reading;
    const isNew = made?.isReady === false;
    // A rebuild may have replaced it while its shards were being made.
    if (isNew && made.id !== manifest?.id) await new Bits(key, made).delete();
    await tidy(key, reading);
    if (!manifest?.isReady) throw missing(key.name, manifest);
    checkSameSettings(FIXED, key.name, manifest, { ...manifest, ...wanted });
    if (!isNew && left >= 0 && left < ttl && ttl !== Infinity) {
      await new Bits(key, manifest).extend(now + ttl);
      await key.expireAt(manifest.id, now + ttl);
      if (manifest.isRebuilt) await leaveMarker(key);
    }
    return new SharedBloomFilter(new Follower(key, manifest, create), hasher);
  }

  /**
   * Makes the filter from `items`, or replaces it. Until the new one is whole, readers get the old one, or `PDS_MISSING`.
   * Open handles follow by themselves, and whatever they add from the moment that the first item is asked for is kept.
   * So pass a generator that runs its query then, and not a list that was read before.
   *
   * One that fails or dies leaves the old filter as it was. Of two at once the later takes over, and the earlier rejects
   * with `PDS_INCOMPATIBLE`. The hasher cannot change.
   *
   * Meanwhile a `has` takes two round trips, and an `add` four. The first rebuild scans the server's keys. The keys of
   * one that died go with the next, or within five minutes.
   */
  static async rebuild(
    client: RedisClient,
    name: string,
    items: Iterable<Item> | AsyncIterable<Item>,
    options: RebuildOptions = {},
  ): Promise<void> {
    const key = new ManifestKey(new Connection(client, options, OPTIONS), normalizeKey(name, "name"));
    if (!isAsyncIterable(items)) checkCollection("items", items);
    const ttl = options.ttl === undefined ? undefined : parseDuration("ttl", options.ttl);
    const rebuild = await Rebuild.begin(key, resolveHasher(options.hasher), options);
    await rebuild.run(items, ttl);
  }

  /** Deletes whatever is left of a filter, even one that cannot be opened. This scans the server's keys. */
  static async delete(client: RedisClient, name: string, options: RedisOptions = {}): Promise<void> {
    await deleteByName(new Connection(client, options), name);
  }

  /** True if the item was new. Of racing workers exactly one hears so, or at most one if a connection drops. */
  async add(item: Item): Promise<boolean> {
    return (await this.addEach([normalizeItem(item)]))[0];
  }

  /** False if the item was certainly never added. */
  async has(item: Item): Promise<boolean> {
    return (await this.hasEach([normalizeItem(item)]))[0];
  }

  /** `add` for many items in few round trips. A bad item throws, and those before it are kept. */
  addEach(items: Iterable<Item>): Promise<boolean[]> {
    return askAbout(this.hasher, items, (questions) => this.follower.call("write", (bits) => bits.ask(ADD, questions)));
  }

  /** `has` for many items in few round trips. */
  hasEach(items: Iterable<Item>): Promise<boolean[]> {
    return askAbout(this.hasher, items, (questions) => this.follower.call("read", (bits) => bits.ask(HAS, questions)));
  }

  /** Its size and estimated load. The server counts the bits of every shard for this. */
  stats(): Promise<BloomFilterStats> {
    return this.follower.call("read", async (bits) => {
      const answer = await bits.countBits();
      return "value" in answer ? { ...answer, value: statsFor(bits.generation, answer.value) } : answer;
    });
  }

  /** Deletes the whole filter, but not one that `open` has made anew. Workers that still have it open get errors from then on. */
  delete(): Promise<void>;
  async delete(...given: unknown[]): Promise<void> {
    checkNoItem(given);
    await this.follower.delete();
  }

  /** What `JSON.stringify` writes: which filter this is, and nothing of its client. */
  toJSON(): { type: "SharedBloomFilter"; name: string } {
    return { type: "SharedBloomFilter", name: this.follower.key.name };
  }
}
