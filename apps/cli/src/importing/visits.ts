import { isUtf8 } from "node:buffer";
import type { Periods } from "@pds/calendar";
import { HyperLogLog, type UniqueCounter } from "@pds/hyperloglog";
import type { RowBatch } from "@pds/input";
import { BatchHasher } from "../aggregating/hashes";
import { Tallies } from "../aggregating/tallies";
import { storedName, WHOLE_SITE } from "./names";
import { RowCount } from "./row-count";
import type { Target } from "./targets";

/** Each time that this much has been counted, its pages are written. */
const MOST_BYTES = 64 * 2 ** 20;

/**
 * Feeds rows to the counter of visitors. A write costs as much as reading dozens of rows,
 * so they are counted as `count` does first, which holds several times as many pages as a counter in the same memory.
 */
export class VisitLoader {
  readonly count = new RowCount();
  private readonly counter: UniqueCounter;
  private readonly periods: Periods;
  private readonly hasPages: boolean;
  private readonly oldestKept: number;
  private readonly hasher = new BatchHasher();
  private tallies: Tallies | undefined;

  constructor({ opened, periods, oldestKept }: Target, hasPages: boolean) {
    this.counter = opened.counter as UniqueCounter;
    this.periods = periods;
    this.hasPages = hasPages;
    this.oldestKept = oldestKept;
  }

  async add(batch: RowBatch): Promise<void> {
    const { groups, times } = batch;
    const hasStrayBytes = !isUtf8(groups.bytes.subarray(0, groups.length));
    for (let row = 0; row < batch.count; row++) {
      if (times[row] < this.oldestKept) {
        this.count.tooOld++;
        continue;
      }
      this.count.add(times[row]);
      if (hasStrayBytes && !isUtf8(groups.at(row))) this.count.renamed++;
    }
    // Several --by values stay joined, as one page.
    this.tallies ??= new Tallies(this.hasPages ? 1 : 0, this.periods, new HyperLogLog().precision);
    this.tallies.add(batch, this.hasher.hash(batch.keys));
    if (this.tallies.bytes >= MOST_BYTES) await this.flush();
  }

  /** Hands the counter all that has been counted. */
  async flush(): Promise<void> {
    const { counter, tallies } = this;
    this.tallies = undefined;
    for (const { values, period, sketch } of tallies?.finish() ?? []) {
      if (!period || period.start < this.oldestKept) continue;
      counter.merge(this.hasPages ? storedName(values[0]) : WHOLE_SITE, sketch, period.start);
      if (counter.needsFlush) await counter.flush();
    }
  }
}
