import { type OpenedCounter, openCounter } from "@pds/analytics/internal";
import { type Per, type Period, Periods, type TimeZone } from "@pds/calendar";
import type { CatalogEntry, Store } from "@pds/storage";
import type { Kind } from "../api";
import type { Lanes } from "./lanes";
import type { Memo } from "./memo";

export interface Shared {
  readonly store: Store;
  readonly memo: Memo;
  readonly scans: Lanes;
}

/** A period that expires sooner than this may be gone by the time that it is read. */
const ABOUT_TO_EXPIRE = 5000;

/** One entry of the catalogue: a prefix, in one zone, by one length of period. */
export class StoredCounter {
  readonly kind: Kind;
  readonly prefix: string;
  readonly per: Per;
  readonly timeZone: string;
  readonly retain: number;
  readonly periods: Periods;
  readonly shared: Shared;
  private readonly calendars = new Map<Per, Periods>();
  private opened: OpenedCounter | undefined = undefined;

  constructor(entry: CatalogEntry & { kind: Kind; per: Per; timeZone: string }, zone: TimeZone, shared: Shared) {
    this.kind = entry.kind;
    this.prefix = entry.prefix;
    this.per = entry.per;
    this.timeZone = entry.timeZone;
    this.retain = entry.retain ?? Infinity;
    this.periods = new Periods(entry.per, zone);
    this.shared = shared;
    this.calendars.set(entry.per, this.periods);
  }

  /** Rolling weeks and months are made of days, and a month of minutes is too many to read. */
  get hasActives(): boolean {
    return (this.kind === "visitors" || this.kind === "audiences") && (this.per === "day" || this.per === "hour");
  }

  /** Periods of any length, in its zone. */
  calendar(per: Per): Periods {
    const periods = this.calendars.get(per) ?? new Periods(per, this.periods.zone);
    this.calendars.set(per, periods);
    return periods;
  }

  /** Undefined if all are kept. */
  oldestKept(now: number): Period | undefined {
    return this.retain === Infinity ? undefined : this.periods.at(Math.min(now, now + ABOUT_TO_EXPIRE - this.retain));
  }

  keeps(time: number, now: number): boolean {
    return time >= (this.oldestKept(now)?.start ?? -Infinity);
  }

  async open(): Promise<OpenedCounter> {
    const { kind, prefix, per, timeZone, retain } = this;
    this.opened ??= await openCounter(this.shared.store, { kind, prefix, per, timeZone, retain });
    return this.opened as OpenedCounter;
  }
}
