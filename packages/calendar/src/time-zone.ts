import { checkString, describe, settle } from "@pds/core";
import { DAY } from "./units";
import { isIanaName, synonymsOf, usualCase } from "./zone-names";

export interface TimeZone {
  /** The name as it goes into store keys. */
  readonly name: string;
  /** Other spellings that stored keys may have. They are read, and never written. */
  readonly otherNames: readonly string[];
  /** Local time minus UTC at an instant, in milliseconds. */
  offsetAt(time: number): number;
}

const UTC_NAMES = /^(etc\/)?(utc|uct|gmt([+-]?0)?|zulu|universal|greenwich)$/i;
const FIXED_OFFSET = /^([-+\u2212])([01]\d|2[0-3])(?::?([0-5]\d))?$/;

function offsetFormat(timeZone: string): Intl.DateTimeFormat {
  const made = settle(() => new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" }));
  if (made.status === "fulfilled" && isIanaName(timeZone)) return made.value;
  throw new RangeError(
    `timeZone must be an IANA name such as "Europe/London" or an offset such as "+08:00", got ${describe(timeZone)}.`,
  );
}

/** The milliseconds in a formatted time's "GMT+05:30". A bare "GMT" is 0. */
function parseOffset(formatted: string): number {
  const match = /GMT(\D)(\d\d):(\d\d)(?::(\d\d))?/.exec(formatted);
  if (!match) return 0;
  const [, sign, hours, minutes, seconds = "0"] = match;
  const size = 1000 * (3600 * Number(hours) + 60 * Number(minutes) + Number(seconds));
  return sign === "+" ? size : -size;
}

/** Intl takes microseconds. Clocks change at most once a day, so on most days the answers at its ends serve for all of it. */
function rememberingDays(offsetAt: (time: number) => number): (time: number) => number {
  let day = { start: Number.NaN, offset: 0, isSteady: false };
  return (time) => {
    const start = Math.floor(time / DAY) * DAY;
    if (start !== day.start) {
      const offset = offsetAt(start);
      day = { start, offset, isSteady: offsetAt(start + DAY - 1) === offset };
    }
    return day.isSteady ? day.offset : offsetAt(time);
  };
}

function besides(name: string, spellings: readonly string[]): string[] {
  return [...new Set(spellings)].filter((spelling) => spelling !== name);
}

/** Read here because Intl takes an offset for a zone only from Node 22 on. */
function fixedZone(given: string, [, sign, hours, minutes = "00"]: RegExpExecArray): TimeZone {
  const size = 60_000 * (60 * Number(hours) + Number(minutes));
  const offset = sign === "+" || size === 0 ? size : -size;
  const name = `${offset < 0 ? "-" : "+"}${hours}:${minutes}`;
  return { name, otherNames: besides(name, [given]), offsetAt: () => offset };
}

export function timeZoneNamed(given: string): TimeZone {
  if (UTC_NAMES.test(checkString("timeZone", given))) return { name: "UTC", otherNames: [], offsetAt: () => 0 };
  const fixed = FIXED_OFFSET.exec(given);
  if (fixed) return fixedZone(given, fixed);
  const format = offsetFormat(given);
  const offsetAt = rememberingDays((time) => parseOffset(format.format(time)));
  const resolved = format.resolvedOptions().timeZone;
  const synonyms = synonymsOf(resolved);
  if (resolved.toLowerCase() === given.toLowerCase()) {
    return { name: resolved, otherNames: besides(resolved, synonyms), offsetAt };
  }
  // Only the case is corrected: runtimes disagree on which of Asia/Kolkata and Asia/Calcutta is the real name.
  // Keys that version 0.1 stored have the name as it was given, so that is among the other names.
  const name = usualCase(given);
  return { name, otherNames: besides(name, [given, given.toLowerCase(), ...synonyms]), offsetAt };
}

/** The zone that a store has under this name, unless this runtime does not know it. */
export function storedTimeZone(name: string): TimeZone | undefined {
  const found = settle(() => timeZoneNamed(isIanaName(name) ? name : synonymsOf(name)[0]));
  return found.status === "fulfilled" ? found.value : undefined;
}

/**
 * True if two names stand for one zone. Runtimes disagree on which names are links, so the clocks are compared, in each
 * winter and summer. Before 1850 every place kept its own mean time, which tells apart those that agree today.
 */
export function isSameZone(first: TimeZone, second: TimeZone): boolean {
  if (first.name === second.name) return true;
  for (let year = 1850; year <= 2040; year++) {
    const times = [Date.UTC(year, 0, 15), Date.UTC(year, 6, 15)];
    if (times.some((time) => first.offsetAt(time) !== second.offsetAt(time))) return false;
  }
  return true;
}
