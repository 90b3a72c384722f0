import type { DateRange } from "@pds/calendar";
import { checkOptions } from "@pds/core";
import type { Hasher, Item } from "@pds/hash";
import { resolveHasher } from "@pds/hash/internal";
import {
  Counter,
  type CounterOptions,
  type Keys,
  OPTION_NAMES,
  type SeriesOptions,
  Timeline,
  type TopOptions,
} from "@pds/timeline";
import { HyperLogLog } from "../sketch/hyperloglog";
import type { Registers } from "../sketch/registers";
import { visitorsKind } from "./visitors-kind";

/** Options for a `UniqueCounter`. */
export interface UniqueCounterOptions extends CounterOptions {
  /** What every store key starts with. Default: `"uv"`. */
  prefix?: string;
  /** Default: `murmur64a()`, with which the keys on Redis are ones that PFCOUNT reads. */
  hasher?: Hasher;
}

/** One page's distinct visitors. */
export interface KeyCount {
  key: string;
  count: number;
}

/** One row of a series. */
export interface PeriodCount {
  /** Such as `2026-10-08T13:05+08:00`, `2026-10-08T13+08:00`, `2026-10-08`, `2026-W41` or `2026-10`. */
  period: string;
  count: number;
}

function addHash(registers: Registers, [low, high]: readonly [number, number]): boolean {
  return registers.addHash(low, high);
}

function addSketch(registers: Registers, other: Registers): boolean {
  registers.merge(other);
  return true;
}

function keyCount(key: string, registers: Registers): KeyCount {
  return { key, count: registers.count() };
}

/**
 * Unique visitors for each page and period, buffered in memory and merged into a store that many processes may share.
 *
 * @example
 * ```js
 * import { UniqueCounter } from "@pds/hyperloglog";
 *
 * const visitors = new UniqueCounter({ timeZone: "Europe/Paris" });
 * for (const reader of ["ann", "bob", "ann"]) visitors.add("/news", reader, new Date("2026-10-08T12:00Z"));
 * console.log(await visitors.count("/news", { from: "2026-10-08", to: "2026-10-08" })); // 2
 * await visitors.close();
 * ```
 */
export class UniqueCounter extends Counter {
  /** @internal */
  readonly timeline: Timeline<Registers>;
  private readonly prefix: string;
  private readonly hasher: Hasher;

  constructor(options: UniqueCounterOptions = {}) {
    super();
    checkOptions(options, OPTION_NAMES);
    const { prefix = "uv" } = options;
    this.hasher = resolveHasher(options.hasher);
    this.timeline = new Timeline(visitorsKind(this.hasher), prefix, options);
    this.prefix = prefix;
  }

  /**
   * Counts a visit to the page `key`, now or at `at`: a time, or text within one period, such as its label.
   * It only buffers, and never throws because of the store.
   *
   * Give a label as text: `new Date("2026-10-08")` is midnight in UTC, which in New York is the day before.
   */
  add(key: string, visitor: Item, at?: Date | number | string): void {
    const { timeline } = this;
    const hash = this.hasher.hashOne(visitor);
    // Copied at once: the clock or onError may hash something else.
    const low = hash[0];
    const high = hash[1];
    if (timeline.loads.areUnderWay) {
      timeline.add(key, at, addHash, [low, high]);
      return;
    }
    const pending = timeline.pendingFor(key, at);
    if (pending?.sketch.addHash(low, high)) timeline.noteGrowth(pending);
  }

  /** Counts everyone in `sketch` as a visitor: another data centre's count, or a roll-up. */
  merge(key: string, sketch: HyperLogLog, at?: Date | number | string): void {
    const { state } = new HyperLogLog({ hasher: this.hasher }).merge(sketch);
    if (state.byteLength > 0) this.timeline.add(key, at, addSketch, state);
    else this.timeline.addNothing(key, at);
  }

  /** How many distinct visitors the pages had over the whole range, each counted once. */
  async count(keys: Keys, range: DateRange = {}): Promise<number> {
    return (await this.timeline.questions.union(keys, range)).count();
  }

  /** Each page's own distinct visitors over the range: in the order given, or for `startsWith` sorted. */
  countEach(keys: Keys, range: DateRange = {}): Promise<KeyCount[]> {
    return this.timeline.questions.each(keys, range, keyCount);
  }

  /**
   * The pages with the most distinct visitors over the range, and of equals the first by key.
   *
   * This scans the store's keys. It keeps about 64 MB of page names, some 250,000, and as much of small values. With
   * more pages it scans again for each further 125,000 or so.
   */
  async top(range: DateRange = {}, options: TopOptions = {}): Promise<KeyCount[]> {
    checkOptions(options, ["limit"]);
    return this.timeline.questions.top(range, options, keyCount, ({ count }) => count);
  }

  /** The pages' distinct visitors in each period of the range, in a rolling window, or in coarser periods. */
  series(keys: Keys, range: DateRange = {}, options: SeriesOptions = {}): Promise<PeriodCount[]> {
    return this.timeline.questions.series(keys, range, options, (period, union) => ({ period, count: union.count() }));
  }

  /** The union of the pages' visitors over the range, as a sketch of your own. */
  async sketch(keys: Keys, range: DateRange = {}): Promise<HyperLogLog> {
    const sketch = new HyperLogLog({ hasher: this.hasher });
    sketch.state.merge(await this.timeline.questions.union(keys, range));
    return sketch;
  }

  /** What `JSON.stringify` writes: which counter this is. Its counts are in the store. */
  toJSON(): { type: "UniqueCounter"; prefix: string } {
    return { type: "UniqueCounter", prefix: this.prefix };
  }
}
