import { checkPer, fitsWithin, MAX_PERIODS, type Per, type Period, Periods, periodsIn } from "@pds/calendar";
import { checkInteger, checkOptions } from "@pds/core";

/** Options for `series`. */
export interface SeriesOptions {
  /**
   * Each row counts this many periods, ending in its own: 30 on a daily counter gives monthly actives. Default: 1.
   *
   * The first rows reach before the range, which is refused if that is past `retain`. Memory holds a sketch for each
   * period of the window.
   */
  rolling?: number;
  /**
   * A row for each period of this length, coarser than the counter's, that counts the range's part of it.
   *
   * Weeks do not fit into months, so a counter of weeks cannot be asked by month.
   */
  per?: Per;
}

/** The counter's periods that make up one row, or that come before the first and roll into it. */
export interface Step {
  readonly label: string;
  readonly periods: Period[];
}

function groupedBy(rows: Periods, periods: readonly Period[]): Step[] {
  const steps = new Map<string, Step>();
  for (const period of periods) {
    const { label } = rows.at(period.start);
    const step = steps.get(label) ?? { label, periods: [] };
    step.periods.push(period);
    steps.set(label, step);
  }
  return [...steps.values()];
}

/** The stored periods of `count` rows before the range, and those of its first row that it leaves out. */
function periodsBefore(wanted: readonly Period[], stored: Periods, rows: Periods, count: number): Period[] {
  const { start } = wanted[0];
  const firstRow = rows.at(start);
  const before = rows.before(firstRow, count);
  // Ranges by label, so that the calendar finds every piece of a day that a change of the clocks has split.
  const wholeRows = periodsIn({ from: before[0].label, to: before[count - 1].label }, stored, 0);
  const upToStart = periodsIn({ from: firstRow.label, to: start }, stored, 0);
  const leftOut = upToStart.filter((period) => rows.at(period.start).label === firstRow.label);
  const wantedLabels = new Set(wanted.map(({ label }) => label));
  return [...wholeRows, ...leftOut].filter(({ label }) => !wantedLabels.has(label));
}

/** What a series over `wanted` reads. Its first `rolling - 1` steps come before the range, and get no row. */
export function planSeries(
  wanted: Period[],
  stored: Periods,
  options: SeriesOptions,
): { steps: Step[]; rolling: number } {
  checkOptions(options, ["rolling", "per"]);
  const { rolling = 1, per = stored.per } = options;
  checkInteger("rolling", rolling, 1, MAX_PERIODS);
  if (!fitsWithin(stored.per, checkPer(per))) {
    throw new RangeError(
      `The counter's ${stored.per}s do not fit whole into ${per}s. That takes a counter of a shorter period.`,
    );
  }
  const rows = per === stored.per ? stored : new Periods(per, stored.zone);
  if (rolling === 1) return { steps: groupedBy(rows, wanted), rolling };
  const steps = groupedBy(rows, [...periodsBefore(wanted, stored, rows, rolling - 1), ...wanted]);
  return { steps, rolling };
}
