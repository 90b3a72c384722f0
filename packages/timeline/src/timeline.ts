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
  type Clock,
  checkClock,
  checkFunction,
  checkNumber,
  checkString,
  instantOf,
  normalizeKey,
  parseDuration,
} from "@pds/core";
import { memoryStore } from "@pds/storage";
import { checkStore } from "@pds/storage/internal";
import { Loads } from "./load/loads";
import { rowInHand } from "./load/row-in-hand";
import type { CounterOptions } from "./options";
import { Questions } from "./read/questions";
import { type Keys, Selection } from "./read/selection";
import type { Add, SketchKind } from "./sketch-kind";
import { ArchiveGate } from "./store/archive-gate";
import { Retention } from "./store/retention";
import { type Pending, PendingBuffer } from "./write/buffer";
import { Flusher } from "./write/flusher";
import { Reports } from "./write/reports";

/** Larger flushes are no faster for each add. */
const AMPLE_BUFFER_BYTES = 64 * 2 ** 20;

/** A time, or text within one period. Undefined is now. */
type At = Date | number | string | undefined;

/** A sketch for each page and period, buffered in memory and merged into a store. A "page" is what users call a key. */
export class Timeline<Sketch> {
  readonly questions: Questions<Sketch>;
  readonly loads: Loads<Sketch>;
  readonly kind: SketchKind<Sketch>;
  private readonly now: Clock;
  private readonly retention: Retention;
  private readonly flushAtBytes: number;
  private readonly periods: Periods;
  private readonly gate: ArchiveGate<Sketch>;
  private readonly buffer: PendingBuffer<Sketch>;
  private readonly reports: Reports;
  private readonly flusher: Flusher<Sketch>;
  private readonly rowInHand = rowInHand();
  private period: Period = { label: "", start: 0, end: 0 };
  /** The text that was last given as `at`. */
  private named: { text: string; period: Period } | undefined = undefined;
  private isClosed = false;

  constructor(kind: SketchKind<Sketch>, givenPrefix: string, options: CounterOptions) {
    const { per = "day", timeZone = "UTC", flushEvery = "5s", maxBufferBytes = 2 ** 29, onError } = options;
    const { store = memoryStore({ now: options.now }) } = options;
    const retain = options.retain === undefined ? undefined : parseDuration("retain", options.retain);
    const prefix = normalizeKey(givenPrefix, "prefix");
    const interval = parseDuration("flushEvery", flushEvery);
    checkNumber("maxBufferBytes", maxBufferBytes, "positive", (bytes) => bytes > 0);
    this.kind = kind;
    this.now = checkClock(options.now);
    this.retention = new Retention(retain ?? Infinity);
    this.periods = new Periods(per, timeZoneNamed(timeZone));
    const { now, retention, periods } = this;
    this.gate = new ArchiveGate({ store: checkStore(store), kind, prefix, periods, retain, now });
    this.buffer = new PendingBuffer(kind, maxBufferBytes);
    this.flushAtBytes = Math.min(AMPLE_BUFFER_BYTES, maxBufferBytes / 2);
    this.reports = new Reports(kind.names, onError === undefined ? undefined : checkFunction("onError", onError));
    const { buffer, gate, reports, flushAtBytes } = this;
    this.flusher = new Flusher({ buffer, gate, reports, retention, now }, interval);
    this.questions = new Questions({ kind, buffer, gate, periods, now });
    this.loads = new Loads({ gate, reports, retention, periods, now, interval, flushAtBytes });
  }

  get needsFlush(): boolean {
    return this.buffer.bytes >= this.flushAtBytes;
  }

  /** In a load `add` is put off, so `value` must be one that nobody changes. */
  add<Value>(key: string, at: At, add: Add<Sketch, Value>, value: Value): void {
    if (this.loads.areUnderWay) {
      this.checkAdd(key);
      this.loads.record(key, at === undefined ? undefined : this.periodOf(at), add, value);
      return;
    }
    const pending = this.pendingFor(key, at);
    if (pending && add(pending.sketch, value)) this.buffer.measure(pending);
  }

  /** Checks the arguments of an add that has nothing to add. */
  addNothing(key: string, at: At): void {
    this.checkAdd(key);
    this.periodOf(at);
  }

  /** Outside a load, `add` in two steps, for a value that would have to be wrapped in an object. Undefined is a drop. */
  pendingFor(key: string, at: At): Pending<Sketch> | undefined {
    this.checkAdd(key);
    if (this.rowInHand.isBeingTaken) {
      const { counter } = this.kind.names;
      throw new Error(`loadOnce was not given this ${counter}, so a rerun could lose or repeat its rows. List it too.`);
    }
    const period = this.periodOf(at);
    const isOld = at !== undefined && !this.retention.isEndless && !this.retention.keeps(period, this.now());
    this.flusher.schedule();
    if (isOld) {
      this.reports.drop("old");
      return undefined;
    }
    const found = this.buffer.find(key, period);
    if (found !== undefined && found.delivery === undefined) return found;
    const opened = this.buffer.open(key, period);
    if (!opened) this.reports.drop("full");
    return opened;
  }

  noteGrowth(pending: Pending<Sketch>): void {
    this.buffer.measure(pending);
  }

  flush(): Promise<void> {
    return this.flusher.flush();
  }

  close(): Promise<void> {
    this.isClosed = true;
    this.flusher.stopTimer();
    return this.flush();
  }

  async delete(keys: Keys, range: DateRange | undefined): Promise<void> {
    const selection = new Selection(keys);
    const periods = range === undefined ? undefined : periodsIn(range, this.periods, this.now());
    if (selection.named?.size === 0) return;
    await this.flusher.delete(selection, periods);
  }

  async prune(): Promise<number> {
    const { archive } = await this.gate.toPrune();
    if (this.retention.isEndless) return 0;
    const oldest = this.retention.oldestOf(this.periods, this.now()).label;
    return archive.deleteListed("", ({ label }) => isEarlierLabel(this.periods.per, label, oldest));
  }

  private checkAdd(key: string): void {
    if (this.isClosed)
      throw new Error(`The counter is closed, so this ${this.kind.names.event} would never be written.`);
    checkString("key", key);
  }

  private periodOf(at: At): Period {
    if (typeof at === "string") {
      if (this.named?.text !== at) this.named = { text: at, period: periodOfText("at", at, this.periods) };
      return this.named.period;
    }
    const time = at === undefined ? this.now() : instantOf("at", at);
    if (time < this.period.start || time >= this.period.end) this.period = this.periods.at(time);
    return this.period;
  }
}
