import { type FieldReader, type Payload, sum, varint } from "@pds/core";
import { Chain } from "./chain";
import {
  ALIVE,
  decodeGeneration,
  decodeSettings,
  encodeGeneration,
  encodeSettings,
  endOf,
  type Generation,
  openAmong,
  rateOfOne,
  type Settings,
} from "./generation";

const SMALLEST_LAYER = 6;
/** A new generation expects this much more than the last one held, and grows by half when that is not enough. */
const HEADROOM = 1.2;
const GROWTH = 0.5;

/** A sliding window: generations that share one error rate. */
export class Generations {
  readonly settings: Settings;
  /** In order of start. */
  private list: readonly Generation[];
  /** The most items that a new generation is sized for before they come. */
  private readonly largestForecast: number;

  constructor(settings: Settings, list: readonly Generation[] = [], largestForecast = Infinity) {
    this.settings = settings;
    this.list = list;
    this.largestForecast = largestForecast;
  }

  /** Asking drops nothing, so a clock that jumps ahead for a moment does no harm to a reader. */
  has(low: number, high: number, now: number, except?: Generation): boolean {
    for (let i = this.list.length - 1; i >= 0; i--) {
      const generation = this.list[i];
      if (generation !== except && now < endOf(generation) && generation.chain.has(low, high)) return true;
    }
    return false;
  }

  /** True if the item was new. One that only older generations hold is added again, which renews it. */
  add(low: number, high: number, now: number): boolean {
    const generation = this.takingAt(now);
    return this.addTo(generation, low, high, now) && !this.has(low, high, now, generation);
  }

  /** True if that generation did not hold the item. */
  addTo(generation: Generation, low: number, high: number, now: number): boolean {
    const { chain } = generation;
    if (chain.has(low, high)) return false;
    if (chain.room < 1) this.grow(generation, GROWTH * chain.capacity, now);
    chain.newest.add(low, high);
    return true;
  }

  /** The generation that takes items now, begun if need be. */
  takingAt(now: number): Generation {
    return openAmong(this.list, this.settings, now) ?? this.begin(now, this.lastCount(now), now);
  }

  /** `expected` is the number of items that it is likely to get. */
  begin(start: number, expected: number, now: number): Generation {
    const { window, errorRate } = this.settings;
    const generation = { window, errorRate, start, chain: new Chain() };
    this.grow(generation, Math.min(HEADROOM * expected, this.largestForecast), now);
    this.list = [...this.aliveAt(now), generation].sort((a, b) => a.start - b.start);
    return generation;
  }

  /** Without `now`, all that are still held. */
  aliveAt(now = -Infinity): Generation[] {
    return this.list.filter((generation) => now < endOf(generation));
  }

  chains(now?: number): Chain[] {
    return this.aliveAt(now).map(({ chain }) => chain);
  }

  clone(): Generations {
    const list = this.list.map((generation) => ({ ...generation, chain: generation.chain.clone() }));
    return new Generations(this.settings, list, this.largestForecast);
  }

  encode(now?: number): Payload {
    const alive = this.aliveAt(now);
    const parts = alive.flatMap((generation) => encodeGeneration(generation, this.settings));
    return [...encodeSettings(this.settings), varint(alive.length), ...parts];
  }

  static decode(reader: FieldReader): Generations {
    const settings = decodeSettings(reader);
    const list: Generation[] = [];
    for (let left = reader.varint(); left > 0; left--) list.push(decodeGeneration(reader, settings));
    return new Generations(settings, list);
  }

  private lastCount(now: number): number {
    const previous = this.aliveAt(now).findLast(({ start }) => start <= now);
    // What a longer window held says nothing of this one's traffic.
    return previous && previous.window <= this.settings.window ? previous.chain.count : 0;
  }

  private grow(generation: Generation, capacity: number, now: number): void {
    const { chain, errorRate } = generation;
    const alive = this.aliveAt(now);
    const sharing = new Set([generation, ...alive.filter((other) => other.errorRate === errorRate)]);
    const ownSpare = rateOfOne(generation) - chain.reserved;
    const allSpare = errorRate - sum([...sharing], (other) => other.chain.reserved);
    // A backfill, a wrong clock or a changed window can leave more than five alive. If each drew on all that is spare,
    // every layer of one would make the layers of all the others dearer.
    const sharedSpare = sharing.size > ALIVE ? allSpare / sharing.size : allSpare;
    const usedBytes = sum(alive, (other) => other.chain.byteLength);
    chain.grow(Math.max(SMALLEST_LAYER, capacity), Math.min(ownSpare, sharedSpare), usedBytes);
  }
}
