import {
  checkBoolean,
  checkCollection,
  checkFitsString,
  checkInteger,
  checkOptions,
  checkProbability,
  fromBase64,
  joinBytes,
  pdsError,
  toBase64,
} from "@pds/core";
import type { Item } from "@pds/hash";
import { murmurWithSeed, normalizeItem } from "@pds/hash/internal";
import { type FilterContents, type RedisBloomChunk, readDump, splitDump, sumOf, writeDump } from "./dump";
import { BloomLayer, MAX_LAYER_BYTES, planLayer } from "./layer";

/** The arguments of BF.RESERVE. The defaults are those of BF.ADD on a missing key. */
export interface RedisBloomOptions {
  /** From 1 to 2^30. Default: 100. */
  capacity?: number;
  /** Between 0 and 1; RedisBloom takes anything over 0.25 as 0.25. Default: 0.01. */
  errorRate?: number;
  /** How many times larger each new layer is, up to 32,768. 0 means non-scaling. Default: 2. */
  expansion?: number;
  /** Refuse new items when full, rather than grow. Default: false. */
  nonScaling?: boolean;
}

/** The reply of BF.INFO. */
export interface RedisBloomInfo {
  capacity: number;
  /** The bytes that the filter takes on the server. */
  size: number;
  /** The number of layers. */
  filters: number;
  items: number;
  /** Null for a non-scaling filter. */
  expansion: number | null;
}

/** The most that BF.RESERVE takes in Redis 8. */
const MAX_EXPANSION = 32768;

/** The halves of the first hash's seed, 0xc6a4a7935bd1e995, as signed integers. */
const SEED_LOW = 0x5bd1e995;
const SEED_HIGH = -0x395b586d;

const pair = new Uint32Array(4);

/** The halves of an item's two hashes, in an array that the next call overwrites. The first seeds the second. */
function hashTwice(item: Item): Uint32Array {
  const data = normalizeItem(item);
  const first = murmurWithSeed(data, SEED_LOW, SEED_HIGH);
  pair[0] = first[0];
  pair[1] = first[1];
  const second = murmurWithSeed(data, first[0], first[1]);
  pair[2] = second[0];
  pair[3] = second[1];
  return pair;
}

function layerWithinLimit(entries: number, error: number): BloomLayer | undefined {
  const header = error > 0 ? planLayer(entries, error) : undefined;
  return header && header.bytes <= MAX_LAYER_BYTES ? new BloomLayer(header) : undefined;
}

/**
 * RedisBloom's filter, bit for bit, its weakness at small sizes included. Use it to exchange filters with a server.
 *
 * @example
 * ```js
 * import { RedisBloomFilter } from "@pds/redis-compat-encoding";
 *
 * const filter = new RedisBloomFilter({ capacity: 1000, errorRate: 0.001 });
 * filter.add("sku-1");
 * const chunks = filter.dump(); // The arguments of BF.LOADCHUNK.
 * console.log(RedisBloomFilter.load(chunks).has("sku-1")); // true
 * ```
 */
export class RedisBloomFilter {
  private contents: FilterContents;

  constructor(options: RedisBloomOptions = {}) {
    checkOptions(options, ["capacity", "errorRate", "expansion", "nonScaling"]);
    const { capacity = 100, errorRate = 0.01, expansion = 2, nonScaling = false } = options;
    checkInteger("capacity", capacity, 1, 2 ** 30);
    checkProbability("errorRate", errorRate, "between 0 and 1, exclusive", (rate) => rate > 0 && rate < 1);
    checkInteger("expansion", expansion, 0, MAX_EXPANSION);
    checkBoolean("nonScaling", nonScaling);
    const isFixed = nonScaling || expansion === 0;
    // A scaling filter keeps half its rate for the layers to come.
    const layer = layerWithinLimit(capacity, Math.min(errorRate, 0.25) / (isFixed ? 1 : 2));
    if (!layer) throw new RangeError(`A capacity of ${capacity} at errorRate ${errorRate} needs over 4 GiB.`);
    this.contents = { layers: [layer], expansion, nonScaling: isFixed };
  }

  /** BF.ADD: true if the item was new. A full non-scaling filter throws `PDS_FULL` and stays as it was. */
  add(item: Item): boolean {
    const hashes = hashTwice(item);
    if (this.holds(hashes)) return false;
    const { layers } = this.contents;
    const last = layers[layers.length - 1];
    const layer = last.header.items < last.header.entries ? last : this.grow(last);
    layer.probe(hashes, true);
    layer.header.items++;
    return true;
  }

  /** BF.EXISTS: false if the item was certainly never added. */
  has(item: Item): boolean {
    return this.holds(hashTwice(item));
  }

  /** BF.MADD. An error keeps the items before it. */
  addEach(items: Iterable<Item>): boolean[] {
    checkCollection("items", items);
    return Array.from(items, (item, i) => this.add(normalizeItem(item, i)));
  }

  /** BF.MEXISTS. */
  hasEach(items: Iterable<Item>): boolean[] {
    checkCollection("items", items);
    return Array.from(items, (item, i) => this.has(normalizeItem(item, i)));
  }

  /** BF.INFO. */
  info(): RedisBloomInfo {
    const { layers, expansion, nonScaling } = this.contents;
    const headers = layers.map(({ header }) => header);
    return {
      capacity: sumOf(headers, "entries"),
      size: 32 + 64 * layers.length + sumOf(headers, "bytes"),
      filters: layers.length,
      items: sumOf(headers, "items"),
      expansion: nonScaling ? null : expansion,
    };
  }

  /** A copy of the filter as BF.SCANDUMP gives it, less the closing 0. Pass each chunk to BF.LOADCHUNK. */
  dump(): RedisBloomChunk[] {
    return writeDump(this.contents);
  }

  /** Opens the replies of BF.SCANDUMP, in order, with or without the closing 0. */
  static load(chunks: Iterable<RedisBloomChunk>): RedisBloomFilter {
    const filter = new RedisBloomFilter();
    filter.contents = readDump(chunks);
    return filter;
  }

  /** The data of `dump()`, end to end and in base64, which is what `JSON.stringify` writes. */
  toJSON(): string {
    checkFitsString(this.info().size, "dump()");
    return toBase64(joinBytes(this.dump().map(({ data }) => data)));
  }

  /** Opens what `toJSON()` returned, with the checks of `load`. */
  static fromJSON(json: string): RedisBloomFilter {
    return RedisBloomFilter.load(splitDump(fromBase64(json)));
  }

  private holds(hashes: Uint32Array): boolean {
    const { layers } = this.contents;
    // Newest first, as it holds the most.
    for (let i = layers.length - 1; i >= 0; i--) {
      if (layers[i].probe(hashes, false)) return true;
    }
    return false;
  }

  private grow({ header }: BloomLayer): BloomLayer {
    const { layers, expansion, nonScaling } = this.contents;
    const layer = nonScaling ? undefined : layerWithinLimit(header.entries * expansion, header.error / 2);
    if (!layer) {
      const reason = nonScaling ? "it is non-scaling" : "its next layer would need over 4 GiB";
      throw pdsError("PDS_FULL", `The filter is full at ${this.info().items} items: ${reason}.`);
    }
    layers.push(layer);
    return layer;
  }
}
