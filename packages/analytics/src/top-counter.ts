import type { DateRange } from "@pds/calendar";
import { describeHasher, incompatible, refusal, sameHasher } from "@pds/core";
import { TopK, type TopKItem } from "@pds/frequency";
import { murmur64a } from "@pds/hash";
import { normalizeItem } from "@pds/hash/internal";
import { Counter, type Keys, type SeriesOptions, type SketchKind, Timeline } from "@pds/timeline";
import { checkCounterOptions, type NamedCounterOptions } from "./options";
import { type PeriodSketch, periodSketch } from "./period-sketch";
import { TopList } from "./top-list";

/** Options for a `TopCounter`. */
export interface TopCounterOptions extends NamedCounterOptions {
  /** How many items a list has, from 1 to 100,000. The store records it. Default: 100. */
  k?: number;
}

function textOf(item: TopKItem): string {
  if (typeof item === "string") return item;
  if (typeof item === "number" || typeof item === "bigint") return normalizeItem(item) as string;
  throw refusal("item", "a string, number or bigint", item, []);
}

function addText(list: TopList, text: string): boolean {
  return list.add(text);
}

function topKind({ k, hasher }: TopK): SketchKind<TopList> {
  const emptyTop = (): TopK => new TopK({ k, hasher });
  return {
    names: { counter: "TopCounter", event: "item" },
    entry: {
      kind: "top",
      hasher: sameHasher(hasher, murmur64a()) ? undefined : describeHasher(hasher),
      settings: { k },
    },
    isIdempotent: false,
    empty: () => new TopList(emptyTop),
    merge: (into, other) => into.merge(other),
    encode: (list) => list.toBytes(),
    decode(bytes) {
      const top = TopK.fromBytes(bytes, { hasher });
      if (top.k === k) return new TopList(emptyTop, top);
      throw incompatible(`The sketch has k ${top.k}, not ${k}.`);
    },
    sizeOf: (list) => list.heapBytes,
    weightOf: (list) => list.total,
  };
}

/**
 * The most frequent items, such as search terms, for each key and period, in a store that many processes may share.
 *
 * @example
 * ```js
 * import { TopCounter } from "@pds/analytics";
 *
 * const terms = new TopCounter({ prefix: "searches" });
 * for (const term of ["redis", "bloom", "redis"]) terms.add("all", term);
 * const [first] = (await terms.sketch("all", { periods: 7 })).list();
 * console.log(first.item, first.count); // redis 2
 * await terms.close();
 * ```
 */
export class TopCounter extends Counter {
  /** @internal */
  readonly timeline: Timeline<TopList>;
  private readonly prefix: string;

  constructor(options: TopCounterOptions) {
    super();
    checkCounterOptions(options, ["k"]);
    const { prefix, k = 100, hasher } = options;
    this.timeline = new Timeline(topKind(new TopK({ k, hasher })), prefix, options);
    this.prefix = prefix;
  }

  /**
   * Counts an item in the list named `key`, now or at `at`: a time, or text within one period, such as its label.
   * It only buffers, and never throws because of the store.
   */
  add(key: string, item: TopKItem, at?: Date | number | string): void {
    this.timeline.add(key, at, addText, textOf(item));
  }

  /** All the keys' items over the range, as a sketch of your own. */
  async sketch(keys: Keys, range: DateRange = {}): Promise<TopK> {
    return (await this.timeline.questions.union(keys, range)).toTopK();
  }

  /** A sketch for each period of the range, for a rolling window, or for coarser periods. */
  series(keys: Keys, range: DateRange = {}, options: SeriesOptions = {}): Promise<PeriodSketch<TopK>[]> {
    return this.timeline.questions.series(keys, range, options, (period, list) => periodSketch(period, list.toTopK()));
  }

  /** What `JSON.stringify` writes: which counter this is. Its counts are in the store. */
  toJSON(): { type: "TopCounter"; prefix: string } {
    return { type: "TopCounter", prefix: this.prefix };
  }
}
