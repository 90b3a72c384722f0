// The ways in which people and programs write a date and a time of day.

/** The named groups of the form that matched. Those that the text lacks are undefined. */
export type TimeParts = Partial<Record<string, string>>;

const TIME_OF_DAY = String.raw`(?<hour>\d\d?)(?::?(?<minute>\d\d)(?::?(?<second>\d\d)(?:[.,]\d+)?)?)?(?:\s?(?<half>[ap])\.?m\.?)?`;
const ZONE = String.raw`(?: ?(?<zone>[a-z]{1,5}))?(?: ?(?<sign>[+-])(?<offsetHours>\d\d?)(?::?(?<offsetMinutes>\d\d))?)?`;
/** What Go, JavaScript and Java add to an offset: ` CEST m=+0.1`, ` (Central European Time)` and `[Europe/Paris]`. */
const REMARK = String.raw`(?:(?<=[+-]\d{4}) (?:[a-z]{2,5}|[+-]\d{2,4}))?(?: m=[+-][\d.]+)?(?:(?<=[+-]\d\d:?\d\d) \([^()]*\))?(?:\[(?<region>[\w/+:-]+)\])?`;
const CLOCK = `(?:(?:[T_:]|,? +(?:at )?)${TIME_OF_DAY})?${ZONE}${REMARK}`;
const WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?";
const MONTH_NAME = String.raw`(?<month>[a-z]{3,9})\.?`;

const FORMS = [
  String.raw`(?<year>\d{4})[-/.年](?<month>\d\d?)[-/.月](?<day>\d\d?)日?${CLOCK}`,
  String.raw`${WEEKDAY}(?<day>\d\d?)[-/ ]${MONTH_NAME}[-/ ](?<year>\d{4})${CLOCK}`,
  String.raw`${WEEKDAY}${MONTH_NAME} +(?<day>\d\d?),? (?<year>\d{4})${CLOCK}`,
  // ctime, and with a zone `date` and Java's Date.
  String.raw`${WEEKDAY}${MONTH_NAME} +(?<day>\d\d?) (?=\d\d?:)${TIME_OF_DAY}${ZONE} (?<year>\d{4})`,
  String.raw`(?<first>\d\d?)[-/.](?<middle>\d\d?)[-/.](?<year>\d{4})${CLOCK}`,
  String.raw`(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)${CLOCK}`,
].map((form) => new RegExp(`^${form}$`, "i"));

export const LONGEST_TIME = 200;

export function partsOf(text: string): TimeParts | undefined {
  if (text.length > LONGEST_TIME) return undefined;
  for (const form of FORMS) {
    const parts = form.exec(text)?.groups;
    if (parts) return parts;
  }
  return undefined;
}

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/** From 1, or 0 if it is no month. */
export function monthNumber(month: string): number {
  return /\d/.test(month) ? Number(month) : MONTHS.indexOf(month.slice(0, 3).toLowerCase()) + 1;
}

/** What the clocks show, written as if it were UTC. Undefined if no clock shows it. */
export function readingOf(parts: TimeParts, day: number, month: number): number | undefined {
  const [year, hour, minute, second] = [parts.year, parts.hour, parts.minute, parts.second].map((part) =>
    Number(part ?? 0),
  );
  const date = new Date(Date.UTC(year, month - 1, day));
  const isRealDate = year >= 100 && date.getUTCMonth() === month - 1 && date.getUTCDate() === day;
  if (!isRealDate || hour > (parts.half ? 12 : 23) || minute > 59 || second > 60) return undefined;
  const hours = parts.half ? (hour % 12) + (parts.half.toLowerCase() === "p" ? 12 : 0) : hour;
  // A leap second stays in its own minute.
  return date.getTime() + ((hours * 60 + minute) * 60 + Math.min(59, second)) * 1000;
}
