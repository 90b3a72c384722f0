import type { BloomFilterOptions, BloomFilterStats } from "@pds/bloom";
import { type Design, designFor, locate, segmentBytesOf, statsFor } from "@pds/bloom/internal";
import { describeHasher, normalizeKey, parseDuration } from "@pds/core";
import type { Hasher, Item } from "@pds/hash";
import { normalizeItem, resolveHasher } from "@pds/hash/internal";
import type { Duration } from "@pds/storage";
import { Connection, type RedisClient, type RedisOptions } from "./connection";
import { Questions } from "./questions";
import { CHECK_SHARD, deleteByName, type FilterKind, ID_BYTES, KEEP_SHARD, Shards } from "./shards";

/** Options for `SharedBloomFilter.open`. Every worker must give the same capacity, error rate and hasher. */
export interface SharedBloomFilterOptions extends BloomFilterOptions, RedisOptions {
  /** The whole filter expires this long after it is made. Opening it again with a ttl extends that. Default: never. */
  ttl?: Duration;
}

const MAX_BYTES = 2 ** 38;

/** Bits in one script, so that none blocks the server for over about a millisecond. */
const BITS_PER_SCRIPT = 1024;

// ARGV: the id, the bits an item has, then every item's offsets. Each returns a 1 or 0 for each item.
const ADD = `${CHECK_SHARD}
local hashes, answers = tonumber(ARGV[2]), {}
for first = 3, #ARGV, hashes do
  local fields, isNew = {}, 0
  for i = 0, hashes - 1 do
    fields[4 * i + 1], fields[4 * i + 2], fields[4 * i + 3], fields[4 * i + 4] = 'SET', 'u1', ARGV[first + i], '1'
  end
  for _, old in ipairs(redis.call('BITFIELD', KEYS[1], unpack(fields))) do
    if old == 0 then isNew = 1 end
  end
  answers[#answers + 1] = isNew
end
return answers`;

const HAS = `${CHECK_SHARD}
local hashes, answers = tonumber(ARGV[2]), {}
for first = 3, #ARGV, hashes do
  local bit = 1
  for at = first, first + hashes - 1 do
    bit = redis.call('GETBIT', KEYS[1], ARGV[at])
    if bit == 0 then break end
  end
  answers[#answers + 1] = bit
end
return answers`;

const COUNT_BITS = `${CHECK_SHARD} return redis.call('BITCOUNT', KEYS[1], ${ID_BYTES}, -1)`;

/** ARGV: the id, the offset of the last byte, the time of expiry or "". */
const MAKE_SHARD = `${KEEP_SHARD}
redis.call('SETRANGE', KEYS[1], ARGV[2], '\\0')
redis.call('SETRANGE', KEYS[1], 0, ARGV[1])
if ARGV[3] ~= '' then redis.call('PEXPIREAT', KEYS[1], ARGV[3]) end
return 1`;

interface Settings extends Design {
  readonly hasher: string;
}

/** After its id, shard I holds segment I, with the bits numbered as Redis numbers them. */
const FIXED: FilterKind<Settings> = {
  className: "SharedBloomFilter",
  isValid: ({ shape }) =>
    [shape?.hashes, shape?.slice, shape?.segments].every((size = 0) => Number.isInteger(size) && size >= 1),
  describe: ({ capacity, errorRate, hasher }) => `capacity ${capacity}, errorRate ${errorRate} and ${hasher}`,
  countShards: ({ shape }) => shape.segments,
  makeShard: MAKE_SHARD,
  makeArguments: ({ shape }, _shard, expiresAt) => [`${ID_BYTES + segmentBytesOf(shape) - 1}`, expiresAt],
};

/**
 * One Bloom filter for many workers, in plain Redis strings spread over keys. It needs no module.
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
  private readonly shards: Shards<Settings>;
  private readonly hasher: Hasher;

  private constructor(shards: Shards<Settings>, hasher: Hasher) {
    this.shards = shards;
    this.hasher = hasher;
  }

  /** Opens the filter called `name`, allocating it if it is missing. Other parameters than it has are `PDS_INCOMPATIBLE`. */
  static async open(client: RedisClient, name: string, options: SharedBloomFilterOptions): Promise<SharedBloomFilter> {
    const connection = new Connection(client, options, ["capacity", "errorRate", "ttl", "hasher"]);
    const { ttl = Infinity } = options;
    const hasher = resolveHasher(options.hasher);
    const design = designFor(options, MAX_BYTES);
    const shards = await Shards.open(
      connection,
      normalizeKey(name, "name"),
      FIXED,
      { ...design, hasher: describeHasher(hasher) },
      parseDuration("ttl", ttl),
    );
    return new SharedBloomFilter(shards, hasher);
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
    return this.ask(ADD, items);
  }

  /** `has` for many items in few round trips. */
  hasEach(items: Iterable<Item>): Promise<boolean[]> {
    return this.ask(HAS, items);
  }

  /** Its size and estimated load. The server counts the bits of every shard for this. */
  async stats(): Promise<BloomFilterStats> {
    const { manifest } = this.shards;
    let setBits = 0;
    for (let shard = 0; shard < manifest.shape.segments; shard++)
      setBits += Number(await this.shards.run(COUNT_BITS, shard));
    return statsFor(manifest, setBits);
  }

  /** Deletes the whole filter, but not one that has replaced it. Workers that still have it open get errors from then on. */
  delete(): Promise<void>;
  delete(...given: unknown[]): Promise<void> {
    return this.shards.delete(given);
  }

  private ask(script: string, items: Iterable<Item>): Promise<boolean[]> {
    const { shape } = this.shards.manifest;
    const itemsPerScript = Math.floor(BITS_PER_SCRIPT / shape.hashes);
    return new Questions(this.hasher, items, shape.segments).ask(itemsPerScript, (shard, batch) => {
      const offsets = batch.flatMap(({ low, high }) =>
        locate(shape, low, high).bits.map((bit) => `${8 * ID_BYTES + bit}`),
      );
      return this.shards.run(script, shard, [`${shape.hashes}`, ...offsets]);
    });
  }
}
