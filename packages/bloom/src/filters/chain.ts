import { type FieldReader, type Payload, pdsError, sum, varint } from "@pds/core";
import { Layer } from "../bits/layer";
import { collisionRate, MAX_BYTES, smallestShape } from "../bits/plan";
import { bitsOf, bytesOf } from "../bits/probes";
import { itemsFor, rateFor } from "../bits/stats";

/** A layer takes items only while at most `limit` of its bits are set, so its rate is bounded outright, not on average. */
export interface Tier {
  readonly layer: Layer;
  readonly limit: number;
}

/** The first layer is sized by a forecast and is often the only one. Later ones leave most of the rate for those to come. */
const FIRST_SHARE = 0.5;
const LATER_SHARE = 0.15;

/** Layers that together grow without passing an error rate: the chance of a false positive is at most the sum of theirs. */
export class Chain {
  readonly tiers: Tier[] = [];

  has(low: number, high: number): boolean {
    // Newest first, as it holds the most.
    for (let i = this.tiers.length - 1; i >= 0; i--) if (this.tiers[i].layer.has(low, high)) return true;
    return false;
  }

  /** How many more items certainly fit the newest layer. */
  get room(): number {
    if (this.tiers.length === 0) return 0;
    const { layer, limit } = this.tiers[this.tiers.length - 1];
    return Math.floor((limit - layer.setBits) / layer.hashes);
  }

  get newest(): Layer {
    return this.tiers[this.tiers.length - 1].layer;
  }

  get capacity(): number {
    return sum(this.tiers, ({ layer, limit }) => itemsFor(layer, limit));
  }

  get count(): number {
    return sum(this.tiers, ({ layer }) => itemsFor(layer, layer.setBits));
  }

  /** The error rate when every layer is full. */
  get reserved(): number {
    return sum(this.tiers, ({ layer, limit }) => rateFor(layer, limit));
  }

  get byteLength(): number {
    return sum(this.tiers, ({ layer }) => bytesOf(layer));
  }

  /** Appends a layer for about `wanted` items, using a share of `spareRate`, beside `usedBytes` of other layers. */
  grow(wanted: number, spareRate: number, usedBytes: number): void {
    const share = spareRate * (this.tiers.length === 0 ? FIRST_SHARE : LATER_SHARE);
    for (let capacity = wanted; capacity >= Math.max(1, wanted / 64); capacity /= 2) {
      // A layer closes when one more item might not fit, so it is planned for that one too.
      const items = Math.ceil(capacity) + 1;
      const rate = Math.max(share, Math.min(2 * collisionRate(items), spareRate / 2));
      const shape = rate > 0 ? smallestShape(items, rate) : undefined;
      if (!shape || usedBytes + bytesOf(shape) > MAX_BYTES) continue;
      const limit = Math.floor(bitsOf(shape) * (rate - collisionRate(items)) ** (1 / shape.hashes));
      this.tiers.push({ layer: new Layer(shape), limit });
      return;
    }
    throw pdsError("PDS_FULL", "The filter cannot grow further within its errorRate, 2 GiB and a 64-bit hash.");
  }

  clone(): Chain {
    const copy = new Chain();
    for (const { layer, limit } of this.tiers) copy.tiers.push({ layer: layer.clone(), limit });
    return copy;
  }

  encode(): Payload {
    return [varint(this.tiers.length), ...this.tiers.flatMap(({ layer, limit }) => [varint(limit), ...layer.encode()])];
  }

  static decode(reader: FieldReader, errorRate: number): Chain {
    const chain = new Chain();
    for (let left = reader.varint(); left > 0; left--) {
      const limit = reader.varint();
      const layer = Layer.decode(reader);
      reader.expect(layer.setBits <= limit && limit < bitsOf(layer), "limit");
      chain.tiers.push({ layer, limit });
    }
    reader.expect(chain.reserved < errorRate, "errorRate");
    return chain;
  }
}
