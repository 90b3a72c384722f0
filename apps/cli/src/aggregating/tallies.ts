import type { Period, Periods } from "@pds/calendar";
import type { HyperLogLog } from "@pds/hyperloglog";
import { type ByteText, locate, type RowBatch } from "@pds/input";
import { Groups } from "./groups";
import { BatchHasher } from "./hashes";
import { Sketches } from "./sketches";

/** One row of the output. */
export interface Tally {
  values: ByteText[];
  period: Period | undefined;
  sketch: HyperLogLog;
}

/** A group's entries in the tables, besides its name. */
const GROUP_BYTES = 50;

/** Counts keys by group and period. */
export class Tallies {
  private readonly valueCount: number;
  private readonly calendar: Periods | undefined;
  private readonly groups = new Groups();
  private readonly sketches: Sketches;
  private readonly nameHasher = new BatchHasher();
  /** In the order in which they first came. */
  private readonly periods: Period[] = [];
  private readonly periodNumbers = new Map<string, number>();
  /** The last row's period, which the next mostly shares. */
  private latest = { start: 0, end: 0, number: 0 };

  /** `valueCount` is the number of --by columns. */
  constructor(valueCount: number, calendar: Periods | undefined, precision: number) {
    this.valueCount = valueCount;
    this.calendar = calendar;
    this.sketches = new Sketches(precision);
  }

  /** Roughly how much memory the groups take. */
  get bytes(): number {
    return this.groups.count * GROUP_BYTES + this.groups.names.length + this.sketches.bytes;
  }

  add(batch: RowBatch, keyHashes: Int32Array): void {
    const { groups, sketches, calendar } = this;
    const { bytes, ends } = batch.groups;
    const nameHashes = this.valueCount > 0 ? this.nameHasher.hash(batch.groups) : undefined;
    let row = 0;
    try {
      for (let start = 0; row < batch.count; row++) {
        const end = nameHashes ? ends[row] : 0;
        const period = calendar ? this.periodNumber(calendar, batch.times[row]) : 0;
        const group = groups.numberOf(bytes, start, end, nameHashes ? nameHashes[2 * row] : 0, period);
        sketches.add(group, keyHashes[2 * row], keyHashes[2 * row + 1]);
        start = end;
      }
    } catch (error) {
      throw locate(error, batch.source.path, batch.lines[row]);
    }
  }

  /** The result, by the values' bytes and then by time. Any error comes now, before a row is printed. */
  finish(): Iterable<Tally> {
    this.sketches.flush();
    return this.sorted();
  }

  private *sorted(): Iterable<Tally> {
    const { groups, periods } = this;
    const startOf = (group: number): number => periods[groups.periods[group]].start;
    const order = Int32Array.from({ length: groups.count }, (_, group) => group);
    order.sort((a, b) => groups.compareNames(a, b) || startOf(a) - startOf(b));
    for (const group of order) {
      const values = groups.valuesOf(group, this.valueCount);
      yield { values, period: periods[groups.periods[group]], sketch: this.sketches.of(group) };
    }
  }

  private periodNumber(calendar: Periods, time: number): number {
    const { latest } = this;
    if (time >= latest.start && time < latest.end) return latest.number;
    const period = calendar.at(time);
    let number = this.periodNumbers.get(period.label);
    if (number === undefined) {
      number = this.periods.push(period) - 1;
      this.periodNumbers.set(period.label, number);
    }
    this.latest = { start: period.start, end: period.end, number };
    return number;
  }
}
