import { formatOffset, HOUR, MINUTE, type TimeZone, timeZoneNamed } from "@pds/calendar";
import { RowError } from "../../errors";
import type { DateOrder } from "../../options";
import { quoted } from "../../text/byte-text";
import { epochOf, isAmbiguous, spellsDate, withoutExponent, withSeparator } from "./digits";
import { monthNumber, partsOf, readingOf, type TimeParts } from "./forms";
import { LocalClock, offsetOfAbbreviation, UTC_NAME } from "./zones";

/** A time as it was written. */
export interface WrittenTime {
  /** What the clocks showed, written as if it were UTC. */
  reading: number;
  /** Their offset in milliseconds, or the local clock that knows it. */
  offset: number | LocalClock;
}

export function instantOf(reading: number, offset: WrittenTime["offset"]): number {
  return reading - (typeof offset === "number" ? offset : offset.offsetOf(reading));
}

function unreadable(text: string): RowError {
  const advice = /^\d{5}(\.\d+)?$/.test(text)
    ? "it is a spreadsheet's number; format the column as a date and save it again"
    : "write it as 2026-10-08 13:00:00, or in epoch seconds or milliseconds";
  return new RowError(`cannot read the time ${quoted(text)}; ${advice}`);
}

function unknownZone(text: string): RowError {
  return new RowError(`the zone in ${quoted(text)} is unknown; write an offset such as +02:00`);
}

/** Reads one file's times, to the second. One without an offset is local to `zone`. */
export class TimeReader {
  private readonly clock: LocalClock;
  private readonly regions = new Map<string, LocalClock>();
  private readonly statedOrder: DateOrder | undefined;
  private readonly warn: (topic: string, message: string) => void;
  /** The file's first date that could be read in only one order. */
  private shownOrder: { order: DateOrder; text: string } | undefined;
  /** Whether the file's first time that could be an epoch or a date was a date. */
  private areDigitsDates: boolean | undefined;

  constructor(zone: TimeZone, order: DateOrder | undefined, warn: (topic: string, message: string) => void) {
    this.clock = new LocalClock(zone);
    this.statedOrder = order;
    this.warn = warn;
  }

  read(text: string): WrittenTime {
    const epoch = this.readEpoch(text);
    if (epoch !== undefined) return { reading: epoch, offset: 0 };
    const parts = partsOf(withSeparator(text));
    if (!parts) throw unreadable(text);
    const reading = readingOf(parts, ...this.dayAndMonth(parts, text));
    if (reading === undefined || Number(parts.offsetHours) > 23 || Number(parts.offsetMinutes) > 59) {
      throw new RowError(`there is no such time as ${quoted(text)}`);
    }
    return { reading, offset: this.offsetOf(parts, reading, text) };
  }

  private readEpoch(text: string): number | undefined {
    const epoch = epochOf(withoutExponent(text));
    if (epoch === undefined) return undefined;
    const isDate = isAmbiguous(text) && spellsDate(text);
    if (isAmbiguous(text)) {
      this.areDigitsDates ??= isDate;
      if (this.areDigitsDates) return undefined;
    }
    // Windows' and .NET's ticks have 18 digits, and a mistyped minute has 12.
    if (isDate || (isAmbiguous(text) && text.length === 12) || /^\d{18}$/.test(text)) {
      const date = new Date(epoch).toISOString().slice(0, 10);
      this.warn(
        "epoch",
        `the time ${quoted(text)} was taken as an epoch, on ${date}. If it is not, write it as 2026-10-08T13:00`,
      );
    }
    return epoch;
  }

  private dayAndMonth(parts: TimeParts, text: string): [day: number, month: number] {
    if (parts.month !== undefined) return [Number(parts.day), monthNumber(parts.month)];
    const [first, middle] = [Number(parts.first), Number(parts.middle)];
    const order = this.statedOrder ?? this.inferOrder(first, middle, text);
    return order === "dmy" ? [first, middle] : [middle, first];
  }

  private inferOrder(first: number, middle: number, text: string): DateOrder {
    const advice = "Pass --date-order dmy or --date-order mdy";
    if (first === middle || (first > 12 && middle > 12)) return "dmy";
    if (first > 12 || middle > 12) {
      const order = first > 12 ? "dmy" : "mdy";
      this.shownOrder ??= { order, text };
      if (this.shownOrder.order !== order) {
        const dates = `${quoted(text)} and the earlier ${quoted(this.shownOrder.text)}`;
        throw new RowError(
          `the dates ${dates} put day and month in opposite orders. One --date-order must fit a whole file`,
        );
      }
    }
    if (!this.shownOrder) throw new RowError(`the date ${quoted(text)} is ambiguous: day or month first? ${advice}`);
    return this.shownOrder.order;
  }

  private offsetOf(parts: TimeParts, reading: number, text: string): WrittenTime["offset"] {
    const { zone, sign, offsetHours, offsetMinutes = 0, region } = parts;
    // In EST+5 the sign may mean either direction.
    if (sign && zone && !UTC_NAME.test(zone)) throw unknownZone(text);
    if (sign) return (sign === "-" ? -1 : 1) * (Number(offsetHours) * HOUR + Number(offsetMinutes) * MINUTE);
    if (!zone) return region ? this.clockOf(region, text) : this.clock;
    if (UTC_NAME.test(zone)) return 0;
    const offset = offsetOfAbbreviation(zone, this.clock.offsetOf(reading));
    if (offset === undefined) throw unknownZone(text);
    const advice = "Where it has other meanings, --input-time-zone or else --time-zone chooses among them";
    this.warn(`zone ${zone}`, `the zone ${zone} was taken as UTC${formatOffset(offset)}. ${advice}`);
    return offset;
  }

  private clockOf(region: string, text: string): LocalClock {
    try {
      const clock = this.regions.get(region) ?? new LocalClock(timeZoneNamed(region));
      this.regions.set(region, clock);
      return clock;
    } catch {
      throw unknownZone(text);
    }
  }
}
