import {
  type Clock,
  checkClock,
  checkFunction,
  checkNumber,
  checkOptions,
  checkString,
  type Duration,
  parseDuration,
} from "@pds/checks";
import type { Hasher, Item } from "@pds/hash";
import { resolveHasher } from "@pds/hash/internal";
import { memoryStore, type Store } from "@pds/storage";
import { checkStore, normalizeKey, oneOrMoreKeys } from "@pds/storage/internal";
import { HyperLogLog } from "./hyperloglog";
import { type Per, type Period, Periods } from "./periods";
import { type DateRange, instantOf, periodsIn } from "./range";
import { DEFAULT_PRECISION, Registers } from "./registers";
import { combineErrors, Reports } from "./reports";
import { timeZoneNamed } from "./time-zone";
import { type Cell, VisitArchive } from "./visit-archive";
import { type Pending, VisitBuffer } from "./visit-buffer";

/** Options for a `UniqueCounter`. */
export interface UniqueCounterOptions {
  /** Where the counts live. Default: a `memoryStore` on the same clock. */
  store?: Store;
  /** What every store key starts with. Default: `"uv"`. */
  prefix?: string;
  /** Default: `"day"`. */
  per?: Per;
  /** The IANA zone whose calendar the periods follow. Default: `"UTC"`. */
  timeZone?: string;
  /** How long after its end a period is kept. Default: for ever. */
  retain?: Duration;
  /** How long visits wait before they are written; Infinity leaves that to you. Default: `"5s"`. */
  flushEvery?: Duration;
  /** Past this much unflushed memory, visits that need a new sketch are dropped and reported. Default: 512 MiB. */
  maxBufferBytes?: number;
  /** Hears of dropped visits and failed background flushes. Without it, the next `flush()` rejects for dropped visits. */
  onError?: (error: Error) => void;
  /** Default: `murmur64a()`, the only one that a Redis store accepts. */
  hasher?: Hasher;
  /** Default: `Date.now`. */
  now?: Clock;
}

/** One period of a series. */
export interface PeriodCount {
  /** Such as `2026-10-08T13+08:00`, `2026-10-08` or `2026-10`. */
  period: string;
  count: number;
}

const OPTIONS = [
  "store",
  "prefix",
  "per",
  "timeZone",
  "retain",
  "flushEvery",
  "maxBufferBytes",
  "onError",
  "hasher",
  "now",
];
// Plain literals: a bundler keeps a computed constant even for users who import only HyperLogLog.
const BATCH = 1000;
/** 64 MiB. Larger flushes are no faster for each visit. */
const AMPLE_BUFFER_BYTES = 67_108_864;
const LONGEST_TIMEOUT = 0x7fffffff;

/** Unique visitors for each page and period, buffered in memory and merged into a store that many processes may share. */
export class UniqueCounter {
  private readonly hasher: Hasher;
  private readonly now: Clock;
  private readonly retain: number;
  private readonly flushEvery: number;
  private readonly flushAtBytes: number;
  private readonly periods: Periods;
  private readonly archive: VisitArchive;
  private readonly buffer: VisitBuffer;
  private readonly reports: Reports;
  private period: Period = { label: "", start: 0, end: 0 };
  private timer: ReturnType<typeof setTimeout> | undefined = undefined;
  private lastWrite: Promise<unknown> = Promise.resolve();
  private isClosed = false;

  constructor(options: UniqueCounterOptions = {}) {
    checkOptions(options, OPTIONS);
    const { prefix = "uv", per = "day", timeZone = "UTC", retain = Infinity, flushEvery = "5s" } = options;
    const { now, store = memoryStore({ now }), maxBufferBytes = 2 ** 29, onError } = options;
    this.hasher = resolveHasher(options.hasher);
    this.now = checkClock(now);
    this.retain = parseDuration("retain", retain);
    this.flushEvery = parseDuration("flushEvery", flushEvery);
    this.periods = new Periods(per, timeZoneNamed(timeZone));
    this.archive = new VisitArchive(checkStore(store), normalizeKey(prefix, "prefix"), this.periods, this.hasher);
    this.buffer = new VisitBuffer(checkNumber("maxBufferBytes", maxBufferBytes, "positive", (bytes) => bytes > 0));
    this.flushAtBytes = Math.min(AMPLE_BUFFER_BYTES, maxBufferBytes / 2);
    this.reports = new Reports(onError === undefined ? undefined : checkFunction("onError", onError));
  }

  /** True when the buffer is large. A loop that never yields, such as an import, should then await `flush()`. */
  get needsFlush(): boolean {
    return this.buffer.bytes >= this.flushAtBytes;
  }

  /** Counts a visit to the page `key`, now or at `at`. It only buffers, and never throws because of the store. */
  add(key: string, visitor: Item, at?: Date | number): void {
    const hash = this.hasher.hashOne(visitor);
    const low = hash[0];
    const high = hash[1];
    const entry = this.entryFor(key, at);
    if (entry?.registers.addHash(low, high)) this.buffer.noteChange(entry);
  }

  /** Counts everyone in `sketch` as a visitor: another data centre's count, or a roll-up. */
  merge(key: string, sketch: HyperLogLog, at?: Date | number): void {
    const checked = new HyperLogLog({ hasher: this.hasher }).merge(sketch);
    const entry = this.entryFor(key, at);
    if (!entry) return;
    entry.registers.merge(checked.state);
    if (entry.registers.byteLength > 0) this.buffer.noteChange(entry);
    else this.buffer.remove(entry);
  }

  /** Writes everything added so far. What fails is kept for the next flush. */
  async flush(): Promise<void> {
    const errors = [...(await this.write()), ...this.reports.takeUndelivered()];
    if (errors.length > 0) throw combineErrors(errors);
  }

  /** Flushes, and refuses further visits. If it rejects it can be called again. The store stays open. */
  close(): Promise<void> {
    this.isClosed = true;
    clearTimeout(this.timer);
    return this.flush();
  }

  /** The pages that had visitors in the range, sorted. This scans the store's keys. */
  async keys(range: DateRange = {}): Promise<string[]> {
    const periods = this.retainedPeriods(range);
    const pages = new Set(this.buffer.pagesIn(periods));
    for await (const page of this.archive.pagesIn(periods)) pages.add(page);
    return [...pages].sort();
  }

  /** How many distinct visitors the pages had over the whole range, each counted once. */
  async count(keys: string | Iterable<string>, range: DateRange = {}): Promise<number> {
    return (await this.sketch(keys, range)).count();
  }

  /** The pages' distinct visitors in each period of the range. */
  async series(keys: string | Iterable<string>, range: DateRange = {}): Promise<PeriodCount[]> {
    const rows: PeriodCount[] = [];
    for await (const [{ label }, union] of this.unions(keys, this.retainedPeriods(range))) {
      rows.push({ period: label, count: union.count() });
    }
    return rows;
  }

  /** The union of the pages' visitors over the range, as a sketch of your own. */
  async sketch(keys: string | Iterable<string>, range: DateRange = {}): Promise<HyperLogLog> {
    const sketch = new HyperLogLog({ hasher: this.hasher });
    for await (const [, union] of this.unions(keys, this.retainedPeriods(range))) sketch.state.merge(union);
    return sketch;
  }

  private entryFor(key: string, at: Date | number | undefined): Pending | undefined {
    if (this.isClosed) throw new Error("The counter is closed, so this visit would never be written.");
    checkString("key", key);
    const time = at === undefined ? this.now() : instantOf("at", at);
    if (time < this.period.start || time >= this.period.end) this.period = this.periods.at(time);
    const { period } = this;
    const isOld = at !== undefined && this.retain !== Infinity && this.lifeLeft(period, this.now()) <= 0;
    const entry = isOld ? undefined : (this.buffer.find(key, period) ?? this.buffer.open(key, period));
    if (this.timer === undefined) this.scheduleFlush();
    if (!entry) this.reports.drop(isOld ? "old" : "full");
    return entry;
  }

  private lifeLeft(period: Period, now: number): number {
    return period.end + this.retain - now;
  }

  /** The timer runs only while there is work, so an idle counter can be collected. */
  private scheduleFlush(): void {
    if (this.flushEvery === Infinity || this.isClosed) return;
    this.timer = setTimeout(
      async () => {
        const errors = await this.write();
        this.timer = undefined;
        if (this.buffer.bytes > 0) this.scheduleFlush();
        if (errors.length > 0) this.reports.tell(combineErrors(errors));
        this.reports.deliver();
      },
      Math.min(this.flushEvery, LONGEST_TIMEOUT),
    );
    // Not every runtime's timers have unref.
    (this.timer as { unref?(): void }).unref?.();
  }

  /** Writes the buffer once earlier writes have ended, and returns the errors. */
  private write(): Promise<unknown[]> {
    const written = this.lastWrite.then(async () => {
      const errors: unknown[] = [];
      const entries = this.buffer.entries();
      try {
        for (let at = 0; at < entries.length; at += BATCH)
          errors.push(...(await this.writeBatch(entries.slice(at, at + BATCH))));
      } catch (error) {
        errors.push(error);
      }
      return errors;
    });
    this.lastWrite = written;
    return written;
  }

  private async writeBatch(batch: readonly Pending[]): Promise<unknown[]> {
    const now = this.now();
    const entries: Pending[] = [];
    for (const entry of batch) {
      entry.isChanged = false;
      if (this.lifeLeft(entry.period, now) > 0) entries.push(entry);
      else this.buffer.remove(entry);
    }
    const results = await this.archive.merge(entries, (period) =>
      this.retain === Infinity ? undefined : this.lifeLeft(period, now),
    );
    return entries.flatMap((entry, i) => {
      const result = results[i];
      if (result.status === "rejected") return [result.reason];
      if (!entry.isChanged) this.buffer.remove(entry);
      return [];
    });
  }

  private retainedPeriods(range: DateRange): Period[] {
    const now = this.now();
    const periods = periodsIn(range, this.periods, now);
    if (this.lifeLeft(periods[0], now) > 0) return periods;
    const oldest = this.periods.at(now - this.retain).label;
    throw new RangeError(
      `${periods[0].label} is older than retain, so its visitors are gone. The oldest period is ${oldest}.`,
    );
  }

  /** For each period in order, the union of the pages' stored and buffered visitors. */
  private async *unions(
    keys: string | Iterable<string>,
    periods: readonly Period[],
  ): AsyncIterable<[Period, Registers]> {
    const pages = oneOrMoreKeys(keys);
    if (pages.length === 0)
      yield* periods.map((period): [Period, Registers] => [period, new Registers(DEFAULT_PRECISION)]);
    const total = pages.length * periods.length;
    const cellAt = (i: number): Cell => ({
      page: pages[i % pages.length],
      period: periods[Math.floor(i / pages.length)],
    });
    let union = new Registers(DEFAULT_PRECISION);
    for (let first = 0; first < total; first += BATCH) {
      const cells = Array.from({ length: Math.min(BATCH, total - first) }, (_, i) => cellAt(first + i));
      // The buffer is consulted first: a flush during the read may move an entry out of it after the store has answered.
      const buffered = cells.map(({ page, period }) => this.buffer.find(page, period)?.registers);
      const stored = await this.archive.read(cells);
      for (const [i, { period }] of cells.entries()) {
        for (const part of [buffered[i], stored[i]]) if (part) union.merge(part);
        if ((first + i + 1) % pages.length !== 0) continue;
        yield [period, union];
        union = new Registers(DEFAULT_PRECISION);
      }
    }
  }
}
