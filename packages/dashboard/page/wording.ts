// How figures, periods and kinds of counter are written.
import type { Cell, Ends, Kind } from "../src/api";

export const KINDS: Record<Kind, { name: string; count: string }> = {
  visitors: { name: "Unique visitors", count: "Visitors" },
  audiences: { name: "Audiences", count: "Visitors" },
  sums: { name: "Totals", count: "Total" },
  quantiles: { name: "Percentiles", count: "Count" },
  top: { name: "Top list", count: "Count" },
};

const HEADINGS: Record<string, string> = { weekly: "Weekly actives", monthly: "Monthly actives" };

export function headingOf(kind: Kind, figure: string): string {
  return figure === "count" || figure === "sum" ? KINDS[kind].count : (HEADINGS[figure] ?? figure);
}

export function capitalised(text: string): string {
  return text[0].toUpperCase() + text.slice(1);
}

const WHOLE = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const SMALL = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });
const SHORT = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 4 });

export function formatFigure(value: Cell | undefined): string {
  if (typeof value !== "number") return "–";
  return (Math.abs(value) < 100 ? SMALL : WHOLE).format(value);
}

export function formatTick(value: number): string {
  return SHORT.format(value);
}

const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const WEEKDAYS = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];
const LABEL = /^(\d{4})-(?:W(\d\d)|(\d\d)(?:-(\d\d)(?:T(\d\d)(?::(\d\d))?)?)?)/;

/** A label is in the counter's zone already, so it is only taken apart, and the browser's zone plays no part. */
function partsOf(label: string): { year: string; date: string; time?: string; weekday?: string } {
  const [, year, week, month, day, hour, minute = "00"] = LABEL.exec(label) ?? [];
  if (week) return { year, date: `Week ${Number(week)},` };
  const monthName = MONTHS[Number(month) - 1];
  if (!day) return { year, date: monthName };
  const weekday = WEEKDAYS[new Date(`${year}-${month}-${day}T00:00Z`).getUTCDay()];
  return { year, date: `${Number(day)} ${monthName}`, time: hour && `${hour}:${minute}`, weekday };
}

/** Such as "Sun 17 May 2015" or "Sun 17 May 2015, 13:00". */
export function formatPeriod(label: string): string {
  const { year, date, time, weekday } = partsOf(label);
  return `${weekday ? `${weekday} ` : ""}${date} ${year}${time ? `, ${time}` : ""}`;
}

/** The lines under a tick of the chart. */
export function formatAxisPeriod(label: string, withDate: boolean): string[] {
  const { year, date, time } = partsOf(label);
  if (time) return withDate ? [time, date] : [time];
  return [MONTHS.includes(date) ? `${date} ${year}` : date.replace(",", "")];
}

/** Such as "17 May – 20 May 2015". */
export function formatEnds({ from, to }: Ends): string {
  const [first, last] = [partsOf(from), partsOf(to)];
  const whole = ({ year, date, time }: typeof first): string => `${date} ${year}${time ? `, ${time}` : ""}`;
  if (from === to) return whole(first);
  if (first.year !== last.year) return `${whole(first)} – ${whole(last)}`;
  if (!first.time) return `${first.date.replace(",", "")} – ${whole(last)}`;
  return `${whole(first)} – ${first.date === last.date ? last.time : whole(last)}`;
}

const UNITS: Record<string, string> = {
  ms: "millisecond",
  s: "second",
  m: "minute",
  h: "hour",
  d: "day",
  w: "week",
  mo: "month",
};

/** "90d" is "90 days". */
export function formatLength(text: string): string {
  const [, count, unit] = /^(\d+)(\w+)$/.exec(text) ?? [];
  return UNITS[unit] ? `${count} ${UNITS[unit]}${count === "1" ? "" : "s"}` : text;
}
