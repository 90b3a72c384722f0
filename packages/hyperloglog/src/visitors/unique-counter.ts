import {
  type DateRange,
  isEarlierLabel,
  type Period,
  Periods,
  periodOfText,
  periodsIn,
  timeZoneNamed,
} from "@pds/calendar";
import {
  checkClock,
  checkFunction,
  checkLimit,
  checkNumber,
  checkOptions,
  checkString,
  formatDuration,
  instantOf,
  normalizeKey,
  oneOrMoreKeys,
  Pacer,
  parseDuration,
} from "@pds/core";
import type { Hasher, Item } from "@pds/hash";
import { resolveHasher } from "@pds/hash/internal";
import { type Clock, memoryStore } from "@pds/storage";
import { checkStore } from "@pds/storage/internal";
import { HyperLogLog } from "../sketch/hyperloglog";
import { ArchiveGate, type Stored } from "./archive-gate";
import { Flusher } from "./flusher";
import { OPTION_NAMES, type UniqueCounterOptions } from "./options";
import { Reports } from "./reports";
import { Retention } from "./retention";
import { RollingUnion } from "./rolling-union";
import { type PeriodCount, planSeries, type SeriesOptions } from "./series";
import { type KeyCount, type TopOptions, topPages } from "./top-pages";
import { type Pending, VisitBuffer } from "./visit-buffer";
import { VisitReader } from "./visit-reader";

/** Larger flushes are no faster for each visit. */
const AMPLE_BUFFER_BYTES = 64 * 2 ** 20;

function distinctPages(keys: string | Iterable<string>): string[] {
  return [...new Set(oneOrMoreKeys(keys))];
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
export class UniqueCounter {
  private readonly hasher: Hasher;
  private readonly now: Clock;
  private readonly retention: Retention;
  private readonly flushAtBytes: number;
  private readonly periods: Periods;
  private readonly gate: ArchiveGate;
  private readonly buffer: VisitBuffer;
  private readonly reports: Reports;
  private readonly flusher: Flusher;
  private period: Period = { label: "", start: 0, end: 0 };
  /** The text that was last given as `at`. */
  private named: { text: string; period: Period } | undefined = undefined;
  private isClosed = false;

  constructor(options: UniqueCounterOptions = {}) {
    checkOptions(options, OPTION_NAMES);
    const { prefix = "uv", per = "day", timeZone = "UTC", flushEvery = "5s" } = options;
    const { now, store = memoryStore({ now }), maxBufferBytes = 2 ** 29, onError } = options;
    this.hasher = resolveHasher(options.hasher);
    this.now = checkClock(now);
    const retain = options.retain === undefined ? undefined : parseDuration("retain", options.retain);
    this.retention = new Retention(retain ?? Infinity);
    this.periods = new Periods(per, timeZoneNamed(timeZone));
    this.gate = new ArchiveGate({
      store: checkStore(store),
      prefix: normalizeKey(prefix, "prefix"),
      periods: this.periods,
      retain,
      hasher: this.hasher,
      now: this.now,
    });
    this.buffer = new VisitBuffer(checkNumber("maxBufferBytes", maxBufferBytes, "positive", (bytes) => bytes > 0));
    this.flushAtBytes = Math.min(AMPLE_BUFFER_BYTES, maxBufferBytes / 2);
    this.reports = new Reports(onError === undefined ? undefined : checkFunction("onError", onError));
    const { buffer, gate, reports, retention } = this;
    this.flusher = new Flusher(
      { buffer, gate, reports, retention, now: this.now },
      parseDuration("flushEvery", flushEvery),
    );
  }

  /** True when the buffer is large. A loop that never yields, such as an import, should then await `flush()`. */
  get needsFlush(): boolean {
    return this.buffer.bytes >= this.flushAtBytes;
  }

  /**
   * Counts a visit to the page `key`, now or at `at`: a time, or text within one period, such as its label.
   * It only buffers, and never throws because of the store.
   */
  add(key: string, visitor: Item, at?: Date | number | string): void {
    const hash = this.hasher.hashOne(visitor);
    // Copied at once: the clock or onError may hash something else.
    const low = hash[0];
    const high = hash[1];
    const entry = this.entryFor(key, at);
    if (entry?.registers.addHash(low, high)) this.buffer.noteChange(entry);
  }

  /** Counts everyone in `sketch` as a visitor: another data centre's count, or a roll-up. */
  merge(key: string, sketch: HyperLogLog, at?: Date | number | string): void {
    const checked = new HyperLogLog({ hasher: this.hasher }).merge(sketch);
    const entry = this.entryFor(key, at);
    if (!entry) return;
    entry.registers.merge(checked.state);
    if (entry.registers.byteLength > 0) this.buffer.noteChange(entry);
    else this.buffer.remove(entry);
  }

  /** Writes everything added so far. What fails is kept for the next flush. */
  flush(): Promise<void> {
    return this.flusher.flush();
  }

  /** Flushes, and refuses further visits. If it rejects it can be called again. The store stays open. */
  close(): Promise<void> {
    this.isClosed = true;
    this.flusher.stopTimer();
    return this.flush();
  }

  /** The pages that had visitors in the range, sorted. This scans the store's keys. */
  async keys(range: DateRange = {}): Promise<string[]> {
    const periods = this.periodsIn(range);
    const { archive } = this.retaining(periods[0], await this.gate.toScan());
    const pages = new Set(this.buffer.pagesIn(periods));
    const labels = new Set(periods.map(({ label }) => label));
    for await (const batch of archive.list()) {
      for (const { page, label } of batch) if (labels.has(label)) pages.add(page);
    }
    return new Pacer().sorted(pages);
  }

  /** How many distinct visitors the pages had over the whole range, each counted once. */
  async count(keys: string | Iterable<string>, range: DateRange = {}): Promise<number> {
    return (await this.sketch(keys, range)).count();
  }

  /** Each page's own distinct visitors over the range, in the order given. */
  async countEach(keys: string | Iterable<string>, range: DateRange = {}): Promise<KeyCount[]> {
    const periods = this.periodsIn(range);
    const pages = oneOrMoreKeys(keys);
    const reader = await this.readerFrom(periods[0]);
    const counts = new Map<string, number>();
    await reader.forEachUnion(
      distinctPages(pages),
      (page) => reader.sourcesOf([page], periods),
      (union, page) => counts.set(page, union.count()),
    );
    return pages.map((key) => ({ key, count: counts.get(key) ?? 0 }));
  }

  /** The pages with the most distinct visitors over the range, and of equals the first by key. This scans the store's keys. */
  async top(range: DateRange = {}, options: TopOptions = {}): Promise<KeyCount[]> {
    checkOptions(options, ["limit"]);
    const { limit = 10 } = options;
    checkLimit(limit);
    const periods = this.periodsIn(range);
    const { archive } = this.retaining(periods[0], await this.gate.toScan());
    return topPages(this.buffer, archive, periods, limit);
  }

  /** The pages' distinct visitors in each period of the range, in a rolling window, or in coarser periods. */
  async series(
    keys: string | Iterable<string>,
    range: DateRange = {},
    options: SeriesOptions = {},
  ): Promise<PeriodCount[]> {
    const { steps, rolling } = planSeries(this.periodsIn(range), this.periods, options);
    const pages = distinctPages(keys);
    const reader = await this.readerFrom(steps[0].periods[0]);
    const window = new RollingUnion(rolling);
    const rows: PeriodCount[] = [];
    let stepsDone = 0;
    await reader.forEachUnion(
      steps,
      ({ periods }) => reader.sourcesOf(pages, periods),
      (union, { label }) => {
        window.push(union);
        if (++stepsDone >= rolling) rows.push({ period: label, count: window.count() });
      },
    );
    return rows;
  }

  /** The union of the pages' visitors over the range, as a sketch of your own. */
  async sketch(keys: string | Iterable<string>, range: DateRange = {}): Promise<HyperLogLog> {
    const periods = this.periodsIn(range);
    const pages = distinctPages(keys);
    const reader = await this.readerFrom(periods[0]);
    const sketch = new HyperLogLog({ hasher: this.hasher });
    await reader.forEachUnion(
      [pages],
      () => reader.sourcesOf(pages, periods),
      (union) => sketch.state.merge(union),
    );
    return sketch;
  }

  /**
   * Forgets the pages' visitors in the range, or without one in every period, which scans the store's keys.
   * What this process has buffered goes too. What others have buffered is written at their next flush.
   */
  async delete(keys: string | Iterable<string>, range?: DateRange): Promise<void> {
    const pages = new Set(oneOrMoreKeys(keys));
    const periods = range === undefined ? undefined : this.periodsIn(range);
    if (pages.size === 0) return;
    this.buffer.delete(pages, periods);
    await this.flusher.overtake(async () => (await this.gate.toScan()).archive.deletePages(pages, periods));
  }

  /**
   * Deletes the sketches that are older than `retain`, and returns how many. Only those written without it, or with a
   * longer one, need this. It scans the store's keys.
   */
  async prune(): Promise<number> {
    const { archive } = await this.gate.toPrune();
    if (this.retention.isEndless) return 0;
    const oldest = this.oldestPeriod(this.retention).label;
    return archive.deleteListed("", ({ label }) => isEarlierLabel(this.periods.per, label, oldest));
  }

  /**
   * From the first to the last retained period that is stored for the pages, or for any page if none is given.
   * @internal
   */
  async storedRange(pages: readonly string[]): Promise<DateRange | undefined> {
    const { archive, retention } = await this.gate.toScan();
    const { per } = this.periods;
    const oldest = retention.isEndless ? undefined : this.oldestPeriod(retention).label;
    const stored = [...(await archive.labelsOf(new Set(pages)))];
    const labels = stored.filter((label) => oldest === undefined || !isEarlierLabel(per, label, oldest));
    labels.sort((a, b) => (isEarlierLabel(per, a, b) ? -1 : 1));
    return labels.length > 0 ? { from: labels[0], to: labels.at(-1) } : undefined;
  }

  private entryFor(key: string, at: Date | number | string | undefined): Pending | undefined {
    if (this.isClosed) throw new Error("The counter is closed, so this visit would never be written.");
    checkString("key", key);
    const period = this.periodOf(at);
    const isOld = at !== undefined && !this.retention.isEndless && !this.retention.keeps(period, this.now());
    this.flusher.schedule();
    if (isOld) {
      this.reports.drop("old");
      return undefined;
    }
    const entry = this.buffer.find(key, period) ?? this.buffer.open(key, period);
    if (!entry) this.reports.drop("full");
    return entry;
  }

  private periodOf(at: Date | number | string | undefined): Period {
    if (typeof at === "string") {
      if (this.named?.text !== at) this.named = { text: at, period: periodOfText("at", at, this.periods) };
      return this.named.period;
    }
    const time = at === undefined ? this.now() : instantOf("at", at);
    if (time < this.period.start || time >= this.period.end) this.period = this.periods.at(time);
    return this.period;
  }

  private periodsIn(range: DateRange): Period[] {
    return periodsIn(range, this.periods, this.now());
  }

  private oldestPeriod(retention: Retention): Period {
    return this.periods.at(this.now() - retention.milliseconds);
  }

  /** Refuses a question that starts in a period which has expired. That would count as empty, which is a wrong answer. */
  private retaining(first: Period, stored: Stored): Stored {
    const { retention } = stored;
    if (retention.keeps(first, this.now())) return stored;
    throw new RangeError(
      `${first.label} is older than retain, which is ${formatDuration(retention.milliseconds)}, so its visitors are ` +
        `gone. The oldest period is ${this.oldestPeriod(retention).label}.`,
    );
  }

  private async readerFrom(first: Period): Promise<VisitReader> {
    const { archive } = this.retaining(first, await this.gate.toRead());
    return new VisitReader(this.buffer, archive);
  }
}
