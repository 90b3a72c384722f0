import { checkInteger, checkOptions, describe, instantOf, parseDuration } from "@pds/core";
import { exampleLabel } from "./labels";
import { readingAt } from "./local-time";
import { LENGTH } from "./per";
import type { Period, Periods } from "./periods";
import { type Span, spanAround, spanAt, spanOfText } from "./spans";
import type { TimeZone } from "./time-zone";
import { DAY } from "./units";

/**
 * The whole periods that an inclusive range touches. Each end is a Date, epoch milliseconds, an ISO timestamp, or a label
 * such as `"2026-10"`, `"2026-W41"`, `"2026-10-08"` or `"2026-10-08T13+08:00"`. Text without an offset is in the
 * counter's time zone, and a missing end is today.
 */
export interface DateRange {
  from?: string | Date | number;
  to?: string | Date | number;
  /** In place of both ends: from this long ago until now, in milliseconds or as text such as `"15m"`. */
  last?: number | string;
  /** In place of both ends: this many of the counter's periods, ending in the present one. */
  periods?: number;
}

/** Nearly two weeks of minutes, over two years of hours, or 54 years of days. */
export const MAX_PERIODS = 20_000;

function spanOfEnd(name: string, end: DateRange["from"], zone: TimeZone, now: number): Span {
  if (end === undefined) return spanAround(zone, "day", readingAt(zone, now));
  return typeof end === "string" ? spanOfText(name, end, zone) : spanAt(instantOf(name, end));
}

function endsOf(range: DateRange, zone: TimeZone, now: number): [from: Span, to: Span] {
  if (range.last === undefined) return [spanOfEnd("from", range.from, zone, now), spanOfEnd("to", range.to, zone, now)];
  if (range.from !== undefined || range.to !== undefined) throw new TypeError("Give last, or from and to, not both.");
  return [spanAt(now - parseDuration("last", range.last)), spanAt(now)];
}

/** A clock set back across midnight puts a piece of one day inside the next, and so within a range that does not name it. */
function isStray({ start, end }: Period, from: Span, to: Span, zone: TimeZone): boolean {
  if (from.readings && start < from.first + DAY && readingAt(zone, end - 1) < from.readings.start) return true;
  return to.readings !== undefined && end > to.last - DAY && readingAt(zone, start) >= to.readings.end;
}

/** In order, and each once. */
function periodsBetween(from: Span, to: Span, periods: Periods): Period[] {
  const found = new Map<string, Period>();
  let time = from.first;
  while (time <= to.last) {
    const period = periods.at(time);
    if (!isStray(period, from, to, periods.zone)) found.set(period.label, period);
    time = period.end;
  }
  return [...found.values()];
}

function latestPeriods({ from, to, last, periods: count }: DateRange, periods: Periods, now: number): Period[] {
  if ([from, to, last].some((end) => end !== undefined)) throw new TypeError("Give periods without from, to or last.");
  const present = periods.at(now);
  return [...periods.before(present, checkInteger("periods", count, 1, MAX_PERIODS) - 1), present];
}

/** The periods that a range touches, in order. There is at least one. */
export function periodsIn(range: DateRange, periods: Periods, now: number): Period[] {
  checkOptions(range, ["from", "to", "last", "periods"]);
  if (range.periods !== undefined) return latestPeriods(range, periods, now);
  const { zone, per } = periods;
  const [from, to] = endsOf(range, zone, now);
  const count = Math.ceil((to.last - from.first) / LENGTH[per]);
  if (count > MAX_PERIODS) {
    throw new RangeError(`The range is too long: ${count} ${per}s, and the limit is ${MAX_PERIODS}.`);
  }
  const found = periodsBetween(from, to, periods);
  if (found.length > 0) return found;
  const ends = [from.first, to.last].map((time) => new Date(time).toISOString());
  throw new RangeError(`from must not be after to, got ${ends.join(" and ")}. A missing end is today.`);
}

/** The one period that holds all of a label or timestamp. */
export function periodOfText(name: string, text: string, periods: Periods): Period {
  const { zone, per } = periods;
  const span = spanOfText(name, text, zone);
  const [period, ...others] = periodsBetween(span, span, periods);
  if (!period) throw new RangeError(`${name} is ${describe(text)}, which the clocks of ${zone.name} skipped.`);
  if (others.length === 0) return period;
  throw new RangeError(`${name} must lie within one ${per}, as "${exampleLabel(per)}" does, got ${describe(text)}.`);
}
