import type { DateRange } from "@pds/calendar";
import { checkOptions, checkProbability, incompatible, refusal } from "@pds/core";
import { QuantileSketch } from "@pds/quantiles";
import { Counter, type Keys, type SeriesOptions, type SketchKind, Timeline, type TopOptions } from "@pds/timeline";
import { checkCounterOptions, type NamedCounterOptions } from "./options";
import { type PeriodSketch, periodSketch } from "./period-sketch";

/** Options for a `QuantileCounter`. */
export interface QuantileCounterOptions extends NamedCounterOptions {
  /** How far a percentile may be from the true one, as a share of it. The store records it. Default: 0.01. */
  relativeError?: number;
}

/** Options for a `QuantileCounter`'s `top`. */
export interface QuantileTopOptions extends TopOptions {
  /** The percentile to rank by, from 0 to 1. Default: 0.95. */
  quantile?: number;
}

/** One key's percentile. */
export interface KeyQuantile {
  key: string;
  value: number;
  /** How many values the key had. */
  count: number;
}

/** A busy sketch bins this many values at once, which measuring it more often would prevent. */
const MEASURE_EVERY = 128;

function addValue(sketch: QuantileSketch, value: number): boolean {
  sketch.add(value);
  return sketch.count < MEASURE_EVERY || sketch.count % MEASURE_EVERY === 0;
}

function quantilesKind(relativeError: number): SketchKind<QuantileSketch> {
  return {
    names: { counter: "QuantileCounter", event: "value" },
    entry: { kind: "quantiles", settings: { relativeError } },
    isIdempotent: false,
    empty: () => new QuantileSketch({ relativeError }),
    merge: (into, other) => into.merge(other),
    encode: (sketch) => sketch.toBytes(),
    decode(bytes) {
      const sketch = QuantileSketch.fromBytes(bytes);
      if (sketch.relativeError === relativeError) return sketch;
      throw incompatible(`The sketch has relativeError ${sketch.relativeError}, not ${relativeError}.`);
    },
    sizeOf: (sketch) => (sketch.count < MEASURE_EVERY ? 600 : 2000) + sketch.byteLength,
    weightOf: (sketch) => sketch.count,
  };
}

/**
 * Percentiles, such as of latency, for each key and period, in a store that many processes may share.
 *
 * @example
 * ```js
 * import { QuantileCounter } from "@pds/analytics";
 *
 * const latency = new QuantileCounter({ prefix: "latency", per: "minute", retain: "1d" });
 * for (let milliseconds = 1; milliseconds <= 1000; milliseconds++) latency.add("/search", milliseconds);
 * const sketch = await latency.sketch("/search", { periods: 15 });
 * console.log(Math.round(sketch.quantile(0.99))); // 997
 * await latency.close();
 * ```
 */
export class QuantileCounter extends Counter {
  /** @internal */
  readonly timeline: Timeline<QuantileSketch>;
  private readonly prefix: string;

  constructor(options: QuantileCounterOptions) {
    super();
    checkCounterOptions(options, ["relativeError"]);
    const { relativeError } = new QuantileSketch({ relativeError: options.relativeError });
    this.timeline = new Timeline(quantilesKind(relativeError), options.prefix, options);
    this.prefix = options.prefix;
  }

  /**
   * Adds a finite number, now or at `at`: a time, or text within one period, such as its label.
   * It only buffers, and never throws because of the store.
   */
  add(key: string, value: number, at?: Date | number | string): void {
    if (!Number.isFinite(value)) throw refusal("value", "a finite number", value, ["number"]);
    this.timeline.add(key, at, addValue, value);
  }

  /** All the keys' values over the range, as a sketch of your own. */
  sketch(keys: Keys, range: DateRange = {}): Promise<QuantileSketch> {
    return this.timeline.questions.union(keys, range);
  }

  /** A sketch for each period of the range, for a rolling window, or for coarser periods. */
  series(keys: Keys, range: DateRange = {}, options: SeriesOptions = {}): Promise<PeriodSketch<QuantileSketch>[]> {
    return this.timeline.questions.series(keys, range, options, periodSketch);
  }

  /** The keys with the highest percentile over the range, and of equals the first by key. This scans the store's keys. */
  async top(range: DateRange = {}, options: QuantileTopOptions = {}): Promise<KeyQuantile[]> {
    checkOptions(options, ["limit", "quantile"]);
    const { limit, quantile = 0.95 } = options;
    checkProbability("quantile", quantile, "between 0 and 1", (share) => share >= 0 && share <= 1);
    function rowOf(key: string, sketch: QuantileSketch): KeyQuantile {
      return { key, value: sketch.quantile(quantile) as number, count: sketch.count };
    }
    return this.timeline.questions.top(range, { limit }, rowOf, ({ value }) => value);
  }

  /** What `JSON.stringify` writes: which counter this is. Its counts are in the store. */
  toJSON(): { type: "QuantileCounter"; prefix: string } {
    return { type: "QuantileCounter", prefix: this.prefix };
  }
}
