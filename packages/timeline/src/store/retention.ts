import type { Period, Periods } from "@pds/calendar";

/** How long after its end a period is kept. */
export class Retention {
  readonly milliseconds: number;

  constructor(milliseconds: number) {
    this.milliseconds = milliseconds;
  }

  get isEndless(): boolean {
    return this.milliseconds === Infinity;
  }

  keeps(period: Period, now: number): boolean {
    return now < period.end + this.milliseconds;
  }

  /** Only if it is not endless. */
  oldestOf(periods: Periods, now: number): Period {
    return periods.at(now - this.milliseconds);
  }

  /** Undefined if the period is kept for ever. */
  ttlOf(period: Period, now: number): number | undefined {
    return this.isEndless ? undefined : period.end + this.milliseconds - now;
  }
}
