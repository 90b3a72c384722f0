// A "local" time here is a wall-clock reading written as if it were UTC, so that Date's UTC methods do the calendar.
import { describe } from "@pds/checks";
import { firstInstant, type TimeZone } from "./time-zone";

/** How long a period is. */
export type Per = "hour" | "day" | "month";

export interface Period {
  readonly label: string;
  readonly start: number;
  /** The first instant after it. */
  readonly end: number;
}

export const HOUR = 3_600_000;
export const DAY = 86_400_000;
export const LABEL_LENGTH: Record<Per, number> = { hour: 19, day: 10, month: 7 };
const MAX_REMEMBERED = 50_000;

/** The local start of the period that holds `local`, or of the one `steps` later. */
export function localStart(per: Per, local: number, steps = 0): number {
  if (per !== "month") {
    const length = per === "hour" ? HOUR : DAY;
    return (Math.floor(local / length) + steps) * length;
  }
  const date = new Date(localStart("day", local));
  return date.setUTCMonth(date.getUTCMonth() + steps, 1);
}

/** Finds the period of an instant. Each is worked out once, since asking for a zone's offset takes microseconds. */
export class Periods {
  readonly per: Per;
  readonly zone: TimeZone;
  /** In order of time. */
  private known: Period[] = [];

  constructor(per: Per, zone: TimeZone) {
    if (per !== "hour" && per !== "day" && per !== "month") {
      throw new (typeof per === "string" ? RangeError : TypeError)(
        `per must be "hour", "day" or "month", got ${describe(per)}.`,
      );
    }
    this.per = per;
    this.zone = zone;
  }

  at(time: number): Period {
    const { known } = this;
    let low = 0;
    for (let high = known.length; low < high; ) {
      const middle = (low + high) >> 1;
      if (known[middle].end <= time) low = middle + 1;
      else high = middle;
    }
    if (low < known.length && known[low].start <= time) return known[low];
    const label = this.labelAt(time);
    const period = { label, start: this.leave(time, label, -1) + 1, end: this.leave(time, label, 1) };
    if (known.length < MAX_REMEMBERED) known.splice(low, 0, period);
    else this.known = [period];
    return period;
  }

  private labelAt(time: number): string {
    const offset = this.zone.offsetAt(time);
    const local = new Date(time + offset).toISOString();
    if (this.per !== "hour") return local.slice(0, LABEL_LENGTH[this.per]);
    return `${local.slice(0, 13)}${offset < 0 ? "-" : "+"}${new Date(Math.abs(offset)).toISOString().slice(11, 16)}`;
  }

  /** The nearest instant with another label, going forward (1) or back (-1), across any change of offset. */
  private leave(time: number, label: string, direction: 1 | -1): number {
    const { per, zone } = this;
    let inside = time;
    for (;;) {
      const offset = zone.offsetAt(inside);
      const hasShifted = (instant: number): boolean => zone.offsetAt(instant) !== offset;
      const edge =
        (direction > 0 ? localStart(per, inside + offset, 1) : localStart(per, inside + offset) - 1) - offset;
      inside = hasShifted(edge) ? firstInstant(inside, edge, hasShifted) : edge;
      if (this.labelAt(inside) !== label) return inside;
    }
  }
}
