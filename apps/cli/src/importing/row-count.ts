import type { Periods } from "@pds/calendar";

/** The figures for an import's closing lines. */
export class RowCount {
  imported = 0;
  /** Those that a counter no longer keeps the period of. */
  tooOld = 0;
  /** Those with a name that is not UTF-8. */
  renamed = 0;
  private earliest = Infinity;
  private latest = -Infinity;

  add(time: number): void {
    this.imported++;
    this.earliest = Math.min(this.earliest, time);
    this.latest = Math.max(this.latest, time);
  }

  /** To follow the number of rows. Empty if there are none. */
  describeRange(periods: Periods): string {
    return this.imported > 0 ? `, from ${periods.at(this.earliest).label} to ${periods.at(this.latest).label}` : "";
  }
}
