import type { DateRange } from "@pds/calendar";
import { checkInteger, checkOptions, FieldReader, pdsError, varint } from "@pds/core";
import { Counter, type Keys, type SeriesOptions, type SketchKind, Timeline, type TopOptions } from "@pds/timeline";
import { checkCounterOptions, type NamedCounterOptions } from "./options";

/** One key's total. */
export interface KeySum {
  key: string;
  sum: number;
}

/** One row of a series of sums. */
export interface PeriodSum {
  /** The period's label, such as `2026-10-08`. */
  period: string;
  sum: number;
}

interface Total {
  sum: number;
}

function addAmount(total: Total, amount: number): boolean {
  const sum = total.sum + amount;
  if (sum > Number.MAX_SAFE_INTEGER) {
    throw pdsError("PDS_FULL", `Adding ${amount} to a sum of ${total.sum} would pass 2^53 - 1. Use larger units.`);
  }
  total.sum = sum;
  return false;
}

const SUMS: SketchKind<Total> = {
  names: { counter: "SumCounter", event: "amount" },
  entry: { kind: "sums" },
  isIdempotent: false,
  empty: () => ({ sum: 0 }),
  merge: (into, { sum }) => addAmount(into, sum),
  encode: ({ sum }) => Uint8Array.from(varint(sum)),
  decode(bytes) {
    const reader = new FieldReader(bytes, 0, bytes.length);
    const sum = reader.varint();
    reader.expectEnd();
    return { sum };
  },
  sizeOf: () => 48,
  weightOf: ({ sum }) => sum,
};

/**
 * Exact totals, such as views or bytes, for each key and period, in a store that many processes may share.
 *
 * @example
 * ```js
 * import { SumCounter } from "@pds/analytics";
 *
 * const views = new SumCounter({ prefix: "views" });
 * for (const page of ["/blog/a", "/blog/b", "/blog/a", "/"]) views.add(page);
 * console.log(await views.sum({ startsWith: "/blog/" }, { periods: 7 })); // 3
 * await views.close();
 * ```
 */
export class SumCounter extends Counter {
  /** @internal */
  readonly timeline: Timeline<Total>;
  private readonly prefix: string;

  constructor(options: NamedCounterOptions) {
    super();
    checkCounterOptions(options);
    this.timeline = new Timeline(SUMS, options.prefix, options);
    this.prefix = options.prefix;
  }

  /**
   * Adds a whole number, 0 or more, now or at `at`: a time, or text within one period, such as its label.
   * It only buffers, and never throws because of the store. A total past 2^53 − 1 is `PDS_FULL`.
   */
  add(key: string, amount = 1, at?: Date | number | string): void {
    // `checkInteger` words its message before it checks, which is too slow for every add.
    if (!Number.isSafeInteger(amount) || amount < 0) checkInteger("amount", amount, 0);
    if (amount > 0) this.timeline.add(key, at, addAmount, amount);
    else this.timeline.addNothing(key, at);
  }

  /** The keys' total over the range. A key that is named twice counts once. */
  async sum(keys: Keys, range: DateRange = {}): Promise<number> {
    return (await this.timeline.questions.union(keys, range)).sum;
  }

  /** The keys' total in each period of the range, in a rolling window, or in coarser periods. */
  series(keys: Keys, range: DateRange = {}, options: SeriesOptions = {}): Promise<PeriodSum[]> {
    return this.timeline.questions.series(keys, range, options, (period, { sum }) => ({ period, sum }));
  }

  /** The keys with the largest totals over the range, and of equals the first by key. This scans the store's keys. */
  async top(range: DateRange = {}, options: TopOptions = {}): Promise<KeySum[]> {
    checkOptions(options, ["limit"]);
    const rowOf = (key: string, { sum }: Total): KeySum => ({ key, sum });
    return this.timeline.questions.top(range, options, rowOf, ({ sum }) => sum);
  }

  /** What `JSON.stringify` writes: which counter this is. Its counts are in the store. */
  toJSON(): { type: "SumCounter"; prefix: string } {
    return { type: "SumCounter", prefix: this.prefix };
  }
}
