// How periods are written. Labels are part of store keys, and no label of one length ends with a colon and one of another.
import { PERS, type Per, startReading } from "./per";
import { DAY, WEEK } from "./units";

const EXAMPLES: Record<Per, string> = {
  minute: "2026-10-08T13:05+08:00",
  hour: "2026-10-08T13+08:00",
  day: "2026-10-08",
  week: "2026-W41",
  month: "2026-10",
};

const OFFSET_LENGTH = 6;

export function exampleLabel(per: Per): string {
  return EXAMPLES[per];
}

/** Matches what has the form of a label of this length. */
export function labelPattern(per: Per): RegExp {
  return new RegExp(`^${EXAMPLES[per].replace(/\d/g, "\\d").replace("+", "[+-]")}$`);
}

/** The period and the zone's name that a key ends in, after a colon. Undefined if it is no counter's key. */
export function splitKeyEnd(key: string): { per: Per; label: string; zoneName: string } | undefined {
  const zoneAt = key.lastIndexOf("@");
  const readings = [{ head: key, zoneName: "UTC" }];
  if (zoneAt >= 0) readings.push({ head: key.slice(0, zoneAt), zoneName: key.slice(zoneAt + 1) });
  for (const { head, zoneName } of readings) {
    const per = PERS.find(
      (per) => head.at(-EXAMPLES[per].length - 1) === ":" && labelPattern(per).test(head.slice(-EXAMPLES[per].length)),
    );
    if (per) return { per, label: head.slice(-EXAMPLES[per].length), zoneName };
  }
  return undefined;
}

/** Such as "+05:30". */
export function formatOffset(offset: number): string {
  const hoursAndMinutes = new Date(Math.abs(offset)).toISOString().slice(11, 16);
  return `${offset < 0 ? "-" : "+"}${hoursAndMinutes}`;
}

/** The reading at the start of a year's week. Week 1 is the one that holds 4 January. */
export function weekReading(year: string, week: number): number {
  return startReading("week", Date.parse(`${year}-01-04T00:00Z`), week - 1);
}

/** A week belongs to the year of its Thursday. */
function weekLabel(reading: number): string {
  const monday = startReading("week", reading);
  const year = new Date(monday + 3 * DAY).toISOString().slice(0, 4);
  const week = (monday - weekReading(year, 1)) / WEEK + 1;
  return `${year}-W${`${week}`.padStart(2, "0")}`;
}

/** Hours and minutes have the zone's offset too, which tells apart those that daylight saving repeats. */
function hasOffset(per: Per): boolean {
  return per === "minute" || per === "hour";
}

export function labelOf(per: Per, reading: number, offset: number): string {
  if (per === "week") return weekLabel(reading);
  const written = new Date(reading).toISOString();
  const { length } = EXAMPLES[per];
  return hasOffset(per) ? written.slice(0, length - OFFSET_LENGTH) + formatOffset(offset) : written.slice(0, length);
}

/** True if the first label's period comes before the second's, in one zone. */
export function isEarlierLabel(per: Per, first: string, second: string): boolean {
  if (!hasOffset(per)) return first < second;
  const instantOf = (label: string): number =>
    Date.parse(`${label.slice(0, -OFFSET_LENGTH)}${per === "hour" ? ":00" : ""}${label.slice(-OFFSET_LENGTH)}`);
  return instantOf(first) < instantOf(second);
}
