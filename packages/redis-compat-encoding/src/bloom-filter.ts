import { checkCollection, checkInteger, checkOptions, checkProbability, describe, pdsError } from "@pds/checks";
import type { Item } from "@pds/hash";
import { normalizeItem, sharedEngine } from "@pds/hash/internal";
import { type Chain, dumpChain, loadChain, MAX_EXPANSION, type RedisBloomChunk, sumOf } from "./bloom-dump";
import { BloomLayer, MAX_LAYER_BYTES, planLayer } from "./bloom-layer";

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

/** The halves of the first hash's seed, 0xc6a4a7935bd1e995, as signed integers. */
const SEED_LOW = 0x5bd1e995;
const SEED_HIGH = -0x395b586d;

function layerWithinLimit(entries: number, error: number): BloomLayer | undefined {
  const header = error > 0 ? planLayer(entries, error) : undefined;
  return header && header.bytes <= MAX_LAYER_BYTES ? new BloomLayer(header) : undefined;
}

/** RedisBloom's filter, bit for bit, its weakness at small sizes included. Use it to exchange filters with a server. */
export class RedisBloomFilter {
  private chain: Chain;
  private readonly pair = new Uint32Array(4);

  constructor(options: RedisBloomOptions = {}) {
    checkOptions(options, ["capacity", "errorRate", "expansion", "nonScaling"]);
    const { capacity = 100, errorRate = 0.01, expansion = 2, nonScaling = false } = options;
    checkInteger("capacity", capacity, 1, 2 ** 30);
    checkProbability("errorRate", errorRate, "between 0 and 1, exclusive", (rate) => rate > 0 && rate < 1);
    checkInteger("expansion", expansion, 0, MAX_EXPANSION);
    if (typeof nonScaling !== "boolean")
      throw new TypeError(`nonScaling must be true or false, got ${describe(nonScaling)}.`);
    const isFixed = nonScaling || expansion === 0;
    const layer = layerWithinLimit(capacity, Math.min(errorRate, 0.25) / (isFixed ? 1 : 2));
    if (!layer) throw new RangeError(`A capacity of ${capacity} at errorRate ${errorRate} needs over 4 GiB.`);
    this.chain = { layers: [layer], expansion, nonScaling: isFixed };
  }

  /** BF.ADD: true if the item was new. A full non-scaling filter throws `PDS_FULL` and stays as it was. */
  add(item: Item): boolean {
    if (this.has(item)) return false;
    const { layers } = this.chain;
    const last = layers[layers.length - 1];
    const layer = last.header.items < last.header.entries ? last : this.grow(last);
    // `has` left the item's hashes in `pair`.
    layer.probe(this.pair, true);
    layer.header.items++;
    return true;
  }

  /** BF.EXISTS: false if the item was certainly never added. */
  has(item: Item): boolean {
    const { pair } = this;
    const { layers } = this.chain;
    const engine = sharedEngine();
    const data = normalizeItem(item);
    const a = engine.hashItem(data, SEED_LOW, SEED_HIGH);
    pair[0] = a[0];
    pair[1] = a[1];
    const b = engine.hashItem(data, a[0], a[1]);
    pair[2] = b[0];
    pair[3] = b[1];
    for (let i = layers.length - 1; i >= 0; i--) if (layers[i].probe(pair, false)) return true;
    return false;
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
    const { layers, expansion, nonScaling } = this.chain;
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
    return dumpChain(this.chain);
  }

  /** Opens the replies of BF.SCANDUMP, in order, with or without the closing 0. */
  static load(chunks: Iterable<RedisBloomChunk>): RedisBloomFilter {
    const filter = new RedisBloomFilter();
    filter.chain = loadChain(chunks);
    return filter;
  }

  private grow({ header }: BloomLayer): BloomLayer {
    const { layers, expansion, nonScaling } = this.chain;
    const layer = nonScaling ? undefined : layerWithinLimit(header.entries * expansion, header.error / 2);
    if (!layer) {
      const reason = nonScaling ? "it is non-scaling" : "its next layer would need over 4 GiB";
      throw pdsError("PDS_FULL", `The filter is full at ${this.info().items} items: ${reason}.`);
    }
    layers.push(layer);
    return layer;
  }
}
