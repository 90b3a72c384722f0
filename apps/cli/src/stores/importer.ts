import { isUtf8 } from "node:buffer";
import type { Periods } from "@pds/calendar";
import { HyperLogLog, type UniqueCounter } from "@pds/hyperloglog";
import { type ByteText, decode, type RowBatch, STRAY_BYTE_BASE } from "@pds/input";
import { BatchHasher } from "../aggregating/hashes";
import { Tallies } from "../aggregating/tallies";
import { WHOLE_SITE } from "./counter";

/** Each time that this much has been counted, its pages are written. */
const MOST_BYTES = 64 * 2 ** 20;

/** What `decode` makes of a byte that is not UTF-8. */
const STRAY_BYTE = /[\u{dc80}-\u{dcff}]/gu;

/** A store's keys are Unicode. Left to the counter, every stray byte would be U+FFFD, and different pages one. */
function pageOf(name: ByteText): string {
  return decode(name).replace(
    STRAY_BYTE,
    (stray) => `%${(stray.charCodeAt(0) - STRAY_BYTE_BASE).toString(16).toUpperCase()}`,
  );
}

/**
 * Feeds rows to a counter, and keeps the figures for the closing lines. A write costs as much as reading dozens of rows,
 * so they are counted as `count` does first, which holds several times as many pages as a counter in the same memory.
 */
export class Importer {
  imported = 0;
  tooOld = 0;
  renamed = 0;
  earliest = Infinity;
  latest = -Infinity;
  private readonly counter: UniqueCounter;
  private readonly periods: Periods;
  private readonly hasPages: boolean;
  private readonly oldestKept: number;
  private readonly hasher = new BatchHasher();
  private tallies: Tallies | undefined;

  constructor(counter: UniqueCounter, periods: Periods, hasPages: boolean, oldestKept: number) {
    this.counter = counter;
    this.periods = periods;
    this.hasPages = hasPages;
    this.oldestKept = oldestKept;
  }

  async add(batch: RowBatch): Promise<void> {
    const { groups, times } = batch;
    const hasStrayBytes = !isUtf8(groups.bytes.subarray(0, groups.length));
    for (let row = 0; row < batch.count; row++) {
      if (times[row] < this.oldestKept) {
        this.tooOld++;
        continue;
      }
      this.imported++;
      this.earliest = Math.min(this.earliest, times[row]);
      this.latest = Math.max(this.latest, times[row]);
      if (hasStrayBytes && !isUtf8(groups.at(row))) this.renamed++;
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
      counter.merge(this.hasPages ? pageOf(values[0]) : WHOLE_SITE, sketch, period.start);
      if (counter.needsFlush) await counter.flush();
    }
  }
}
