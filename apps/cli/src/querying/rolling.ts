import { type DateRange, type Per, Periods, periodsIn } from "@pds/calendar";
import type { Counter } from "../stores/counter";

/**
 * The stored range, without the first rows whose rolling windows reach past `retain`. If every row's does, it is left as
 * it is, for the counter to refuse.
 */
export function rollingWithin(
  range: DateRange,
  stored: Counter,
  { per = stored.per, rolling = 1, retain = Infinity }: { per?: Per; rolling?: number; retain?: number },
): DateRange {
  if (rolling === 1 || retain === Infinity) return range;
  const now = Date.now();
  const periods = new Periods(stored.per, stored.zone);
  const [first, last] = [range.from, range.to].map((end) => periodsIn({ from: end, to: end }, periods, now)[0]);
  const rows = new Periods(per, stored.zone);
  // The latest row that is not kept whole. A window that starts just after it ends `rolling` rows on.
  let row = rows.at(periods.at(now - retain).start - 1);
  for (let i = 0; i < rolling; i++) {
    row = rows.at(row.end);
    if (row.start >= last.end) return range;
  }
  return row.start > first.start ? { from: row.start, to: range.to } : range;
}
