import type { DateRange } from "@pds/calendar";
import { describeHasher, incompatible, sameHasher } from "@pds/core";
import type { Hasher, Item } from "@pds/hash";
import { ThetaSketch } from "@pds/theta";
import { Counter, type Keys, type SeriesOptions, type SketchKind, Timeline } from "@pds/timeline";
import { checkCounterOptions, type NamedCounterOptions } from "./options";
import { type PeriodSketch, periodSketch } from "./period-sketch";

/** Options for an `AudienceCounter`. */
export interface AudienceCounterOptions extends NamedCounterOptions {
  /** A sketch is exact up to 2^precision visitors, and takes 8 bytes for each. The store records it. Default: 12. */
  precision?: number;
}

/** The heap that the objects around a sketch's hashes take. */
const OBJECT_BYTES = 300;

function addHash(sketch: ThetaSketch, [low, high]: readonly [number, number]): boolean {
  return sketch.state.addHash(low, high);
}

function audiencesKind({ precision, hasher }: ThetaSketch): SketchKind<ThetaSketch> {
  const isUsual = sameHasher(hasher, new ThetaSketch().hasher);
  return {
    names: { counter: "AudienceCounter", event: "visit" },
    entry: { kind: "audiences", hasher: isUsual ? undefined : describeHasher(hasher), settings: { precision } },
    isIdempotent: true,
    empty: () => new ThetaSketch({ precision, hasher }),
    merge: (into, other) => into.merge(other),
    encode: (sketch) => sketch.toBytes(),
    decode(bytes) {
      const sketch = ThetaSketch.fromBytes(bytes, { hasher });
      if (sketch.precision === precision) return sketch;
      throw incompatible(`The sketch has precision ${sketch.precision}, not ${precision}.`);
    },
    sizeOf: (sketch) => OBJECT_BYTES + sketch.byteLength,
    weightOf: (sketch) => sketch.count(),
  };
}

/**
 * Who came, for each key and period, as sketches that can be intersected and subtracted: for funnels, retention and
 * segments.
 *
 * @example
 * ```js
 * import { AudienceCounter, ThetaSketch } from "@pds/analytics";
 *
 * const audiences = new AudienceCounter({ prefix: "audiences" });
 * for (const reader of ["ann", "bob", "cai"]) audiences.add("/pricing", reader);
 * audiences.add("/checkout", "bob");
 * const looked = await audiences.sketch("/pricing", { periods: 7 });
 * const bought = await audiences.sketch("/checkout", { periods: 7 });
 * console.log(ThetaSketch.difference(looked, bought).count()); // 2
 * await audiences.close();
 * ```
 */
export class AudienceCounter extends Counter {
  /** @internal */
  readonly timeline: Timeline<ThetaSketch>;
  private readonly prefix: string;
  private readonly hasher: Hasher;

  constructor(options: AudienceCounterOptions) {
    super();
    checkCounterOptions(options, ["precision"]);
    const model = new ThetaSketch({ precision: options.precision, hasher: options.hasher });
    this.hasher = model.hasher;
    this.timeline = new Timeline(audiencesKind(model), options.prefix, options);
    this.prefix = options.prefix;
  }

  /**
   * Puts a visitor in the audience named `key`, now or at `at`: a time, or text within one period, such as its label.
   * It only buffers, and never throws because of the store.
   */
  add(key: string, visitor: Item, at?: Date | number | string): void {
    const hash = this.hasher.hashOne(visitor);
    this.timeline.add(key, at, addHash, [hash[0], hash[1]]);
  }

  /** Everyone whom the keys had over the range, as a sketch of your own. */
  sketch(keys: Keys, range: DateRange = {}): Promise<ThetaSketch> {
    return this.timeline.questions.union(keys, range);
  }

  /** A sketch for each period of the range, for a rolling window, or for coarser periods. */
  series(keys: Keys, range: DateRange = {}, options: SeriesOptions = {}): Promise<PeriodSketch<ThetaSketch>[]> {
    return this.timeline.questions.series(keys, range, options, periodSketch);
  }

  /** What `JSON.stringify` writes: which counter this is. Its counts are in the store. */
  toJSON(): { type: "AudienceCounter"; prefix: string } {
    return { type: "AudienceCounter", prefix: this.prefix };
  }
}
