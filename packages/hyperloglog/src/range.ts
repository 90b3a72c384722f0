import { checkOptions, checkTime, describe } from "@pds/checks";
import { DAY, HOUR, localStart, type Per, type Period, type Periods } from "./periods";
import { firstInstant, type TimeZone } from "./time-zone";

/**
 * An inclusive range. Each end is a Date, epoch milliseconds, or text in the counter's time zone:
 * `"2026-10"`, `"2026-10-08"`, `"2026-10-08T13"` or `"2026-10-08T13+08:00"`. A missing end is today.
 */
export interface DateRange {
  from?: string | Date | number;
  to?: string | Date | number;
}

/** Over two years of hours, or 54 of days. */
const MAX_PERIODS = 20_000;
const USUAL_LENGTH: Record<Per, number> = { hour: 3_600_000, day: 86_400_000, month: 2_630_000_000 };
const TEXT = /^(\d{4}-\d\d)(?:-(\d\d)(?:T(\d\d)([+-]\d\d:\d\d|Z)?)?)?$/;

/** The first and last instants of something. */
type Span = [number, number];

export function instantOf(name: string, value: Date | number): number {
  const time = typeof (value as Date)?.getTime === "function" ? (value as Date).getTime() : value;
  return checkTime(name, time, "a valid Date or epoch milliseconds");
}

function localSpan(zone: TimeZone, per: Per, local: number): Span {
  const reached = (reading: number): number =>
    firstInstant(reading - DAY, reading + DAY, (time) => time + zone.offsetAt(time) >= reading);
  return [reached(localStart(per, local)), reached(localStart(per, local, 1)) - 1];
}

function textSpan(name: string, text: string, zone: TimeZone): Span {
  const [, month, day, hour, offset] = TEXT.exec(text) ?? [];
  const reading = `${month}-${day ?? "01"}T${hour ?? "00"}:00:00`;
  const local = Date.parse(`${reading}Z`);
  const instant = offset ? Date.parse(reading + offset) : local;
  // Date.parse takes 30 February for 2 March.
  if (!month || Number.isNaN(instant) || !new Date(local).toISOString().startsWith(reading)) {
    throw new RangeError(`${name} must be a Date or a real date such as "2026-10-08", got ${describe(text)}.`);
  }
  if (!offset) return localSpan(zone, hour ? "hour" : day ? "day" : "month", local);
  // Where the clocks move by half an hour, only part of a labelled hour has the label's offset.
  const ends: Span = [instant, instant + HOUR - 1];
  const labelled = ends.filter((time) => zone.offsetAt(time) === local - instant);
  return labelled.length === 1 ? [labelled[0], labelled[0]] : ends;
}

/** The periods that a range touches, in order. */
export function periodsIn(range: DateRange, periods: Periods, now: number): Period[] {
  checkOptions(range, ["from", "to"]);
  const { zone, per } = periods;
  function spanOf(name: "from" | "to"): Span {
    const value = range[name];
    if (value === undefined) return localSpan(zone, "day", now + zone.offsetAt(now));
    if (typeof value === "string") return textSpan(name, value, zone);
    return [instantOf(name, value), instantOf(name, value)];
  }
  const [first, last] = [spanOf("from")[0], spanOf("to")[1]];
  if (first > last) {
    const [from, to] = [first, last].map((time) => new Date(time).toISOString());
    throw new RangeError(`from must not be after to, got ${from} and ${to}. A missing end is today.`);
  }
  const count = Math.ceil((last - first) / USUAL_LENGTH[per]);
  if (count > MAX_PERIODS)
    throw new RangeError(`The range is too long: ${count} ${per}s, and the limit is ${MAX_PERIODS}.`);

  // Keyed by label, because a clock set back across midnight visits a day twice.
  const found = new Map<string, Period>();
  for (let time = first; time <= last; time = periods.at(time).end) found.set(periods.at(time).label, periods.at(time));
  return [...found.values()];
}
