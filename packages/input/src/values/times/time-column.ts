import { HOUR, MINUTE } from "@pds/calendar";
import { COLON, COMMA, DOT, isDigit, ZERO } from "../../bytes/ascii";
import type { Source } from "../../formats/source";
import type { TimeNeed } from "../../options";
import type { TimeParser } from "../../rows/row-collector";
import { type ByteText, decode } from "../../text/byte-text";
import { LONGEST_TIME } from "./forms";
import { instantOf, TimeReader, type WrittenTime } from "./time-reader";

const MOST_REMEMBERED = 100_000;
/** Stands for the minutes and seconds. It is no byte, so no whole text has it. */
const CUT = "\u0100";
/** In `08/Oct/2026:10:30` the pairs follow the date, so they are the hour and the minutes. */
const ENDS_IN_HOUR = /[T_: ]\d\d?$/i;

/** The number in `:dd` at `at`, or -1 if that is not there or is past 59. */
function sixtiethsAt(bytes: Buffer, at: number, end: number): number {
  if (at + 2 >= end || bytes[at] !== COLON || !isDigit(bytes[at + 1]) || !isDigit(bytes[at + 2])) return -1;
  const value = 10 * (bytes[at + 1] - ZERO) + bytes[at + 2] - ZERO;
  return value < 60 ? value : -1;
}

/** The milliseconds in `:mm:ss` at `at`, or -1. */
function sinceHourAt(bytes: Buffer, at: number, end: number): number {
  const minutes = sixtiethsAt(bytes, at, end);
  const seconds = sixtiethsAt(bytes, at + 3, end);
  return minutes < 0 || seconds < 0 ? -1 : minutes * MINUTE + seconds * 1000;
}

/** Where a time's `:mm:ss` would be. In a log's `2026:10:00:00` it is the last two pairs. */
function minutesAt(bytes: Buffer, start: number, end: number): number {
  let at = start;
  while (at < end && bytes[at] !== COLON) at++;
  if (at + 6 < end && bytes[at + 3] === COLON && bytes[at + 6] === COLON) at += 3;
  return at;
}

/** The offset after the `:mm:ss` at `minutes`, and after any fraction. */
function afterSeconds(bytes: Buffer, minutes: number, end: number): number {
  const start = minutes + ":mm:ss".length;
  if (start + 1 >= end || (bytes[start] !== DOT && bytes[start] !== COMMA) || !isDigit(bytes[start + 1])) return start;
  let at = start + 1;
  while (at < end && isDigit(bytes[at])) at++;
  return at;
}

/** Epoch seconds, milli- or microseconds from 2001 to 2030, which spell no date. Undefined for any other text. */
function recentEpoch(bytes: Buffer, start: number, end: number): number | undefined {
  const length = end - start;
  if (length !== 10 && length !== 13 && length !== 16) return undefined;
  let seconds = 0;
  for (let at = start; at < end; at++) {
    if (!isDigit(bytes[at])) return undefined;
    if (at < start + 10) seconds = 10 * seconds + bytes[at] - ZERO;
  }
  return seconds >= 1e9 && seconds < 1.9e9 ? seconds * 1000 : undefined;
}

/**
 * Reads a column of times from bytes. Parsing one takes microseconds, so each distinct hour is parsed once,
 * and its minutes and seconds are added. A test holds that equal to parsing every time.
 */
export class TimeColumn implements TimeParser {
  private readonly reader: TimeReader;
  /** By a time's text: whole, or with its minutes and seconds cut out. */
  private readonly known = new Map<ByteText, WrittenTime>();
  /** The last hour, and its text before the minutes and after the seconds. Neighbouring rows mostly share them. */
  private hour: WrittenTime | undefined;
  private readonly around = Buffer.alloc(LONGEST_TIME);
  private lengthBefore = 0;
  private lengthAfter = 0;
  private line = 0;

  constructor({ zone, dateOrder }: TimeNeed, source: Pick<Source, "options" | "warn">) {
    this.reader = new TimeReader(source.options.inputTimeZone ?? zone, dateOrder, (topic, message) =>
      source.warn(topic, this.line, message),
    );
  }

  read(bytes: Buffer, start: number, end: number, line: number): number {
    this.line = line;
    const minutes = start + this.lengthBefore;
    const sinceHour = sinceHourAt(bytes, minutes, end);
    if (this.hour && sinceHour >= 0 && this.isInLastHour(bytes, start, end)) {
      return instantOf(this.hour.reading + sinceHour, this.hour.offset);
    }
    return recentEpoch(bytes, start, end) ?? this.readInOtherHour(bytes, start, end);
  }

  private isInLastHour(bytes: Buffer, start: number, end: number): boolean {
    const { around, lengthBefore, lengthAfter } = this;
    const rest = afterSeconds(bytes, start + lengthBefore, end);
    if (end - rest !== lengthAfter) return false;
    for (let i = 0; i < lengthBefore; i++) if (bytes[start + i] !== around[i]) return false;
    for (let i = 0; i < lengthAfter; i++) if (bytes[rest + i] !== around[lengthBefore + i]) return false;
    return true;
  }

  private readInOtherHour(bytes: Buffer, start: number, end: number): number {
    const text = bytes.toString("latin1", start, end);
    const minutes = minutesAt(bytes, start, end);
    const sinceHour = sinceHourAt(bytes, minutes, end);
    if (sinceHour < 0 || text.length > LONGEST_TIME) return this.readWhole(text);
    const before = text.slice(0, minutes - start);
    const after = text.slice(afterSeconds(bytes, minutes, end) - start);
    const key = `${before}${CUT}${after}`;
    let hour = this.known.get(key);
    if (!hour) {
      const { reading, offset } = this.parse(text);
      // The pairs that were found are not the minutes and seconds after all.
      if (!ENDS_IN_HOUR.test(before) || (reading - sinceHour) % HOUR !== 0) return instantOf(reading, offset);
      hour = this.remember(key, { reading: reading - sinceHour, offset });
    }
    this.hour = hour;
    this.lengthBefore = before.length;
    this.lengthAfter = after.length;
    this.around.write(before + after, "latin1");
    return instantOf(hour.reading + sinceHour, hour.offset);
  }

  private readWhole(text: ByteText): number {
    const { reading, offset } = this.known.get(text) ?? this.remember(text, this.parse(text));
    return instantOf(reading, offset);
  }

  private parse(text: ByteText): WrittenTime {
    return this.reader.read(decode(text).trim());
  }

  private remember(key: ByteText, time: WrittenTime): WrittenTime {
    if (this.known.size >= MOST_REMEMBERED) this.known.clear();
    this.known.set(key, time);
    return time;
  }
}
