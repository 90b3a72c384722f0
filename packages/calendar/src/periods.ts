import { checkTime } from "@pds/core";
import { isEarlierLabel, labelOf } from "./labels";
import { firstInstant } from "./local-time";
import { checkPer, type Per, startReading } from "./per";
import type { TimeZone } from "./time-zone";

export interface Period {
  readonly label: string;
  readonly start: number;
  /** The first instant after it. */
  readonly end: number;
}

const MAX_REMEMBERED = 50_000;

/** Finds the period of an instant. Each is worked out once, since asking for a zone's offset takes microseconds. */
export class Periods {
  readonly per: Per;
  readonly zone: TimeZone;
  /** In order of time. */
  private known: Period[] = [];

  constructor(per: Per, zone: TimeZone) {
    this.per = checkPer(per);
    this.zone = zone;
  }

  at(time: number): Period {
    const { known } = this;
    const position = this.firstEndingAfter(time);
    if (position < known.length && known[position].start <= time) return known[position];
    const label = this.labelAt(time);
    const period = { label, start: this.leave(time, label, -1) + 1, end: this.leave(time, label, 1) };
    if (known.length < MAX_REMEMBERED) known.splice(position, 0, period);
    else this.known = [period];
    return period;
  }

  /** The `count` periods before one, in order. */
  before(period: Period, count: number): Period[] {
    // Keyed by label, because a clock set back across midnight visits two days twice.
    const found = new Map<string, Period>([[period.label, period]]);
    let earliest = period;
    while (found.size <= count) {
      earliest = this.at(checkTime("The first period's start", earliest.start - 1));
      const isLater = isEarlierLabel(this.per, period.label, earliest.label);
      if (!isLater && !found.has(earliest.label)) found.set(earliest.label, earliest);
    }
    return [...found.values()].slice(1).reverse();
  }

  private firstEndingAfter(time: number): number {
    let low = 0;
    let high = this.known.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.known[middle].end <= time) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  private labelAt(time: number): string {
    const offset = this.zone.offsetAt(time);
    return labelOf(this.per, time + offset, offset);
  }

  /** The nearest instant with another label, going forward (1) or back (-1), across any change of offset. */
  private leave(time: number, label: string, direction: 1 | -1): number {
    const { per, zone } = this;
    let inside = time;
    for (;;) {
      const offset = zone.offsetAt(inside);
      const hasShifted = (instant: number): boolean => zone.offsetAt(instant) !== offset;
      const reading = inside + offset;
      const edgeReading = direction > 0 ? startReading(per, reading, 1) : startReading(per, reading) - 1;
      const edge = edgeReading - offset;
      inside = hasShifted(edge) ? firstInstant(inside, edge, hasShifted) : edge;
      if (this.labelAt(inside) !== label) return inside;
    }
  }
}
