import type { HyperLogLog } from "@pds/hyperloglog";
import type { Tally } from "../aggregating/tallies";
import { cellsOf, headerOf, jsonArrayOf, named, ownHeadings } from "./rows";

export function figuresOf(sketch: HyperLogLog): { count: number; lower: number; upper: number } {
  return { count: sketch.count(), ...sketch.bounds() };
}

/** What the --by columns are called in the output. */
export function groupHeadings(by: readonly string[], hasPeriods: boolean, isJson: boolean): readonly string[] {
  const figures = ["count", "lower", "upper", ...(hasPeriods ? ["period"] : [])];
  return by.length === 1 ? ["group"] : ownHeadings("--by", by, isJson ? figures : []);
}

/** The output piece by piece, so that a million rows are never in memory together. */
export function* tableOf(tallies: Iterable<Tally>, headings: readonly string[], hasPeriods: boolean): Iterable<string> {
  yield headerOf([...headings, ...(hasPeriods ? ["period"] : []), "count"]);
  for (const { values, period, sketch } of tallies) {
    yield `${cellsOf(values)}${period ? `${period.label}\t` : ""}${sketch.count()}\n`;
  }
}

export function jsonOf(tallies: Iterable<Tally>, headings: readonly string[]): Iterable<string> {
  return jsonArrayOf(tallies, ({ values, period, sketch }) => ({
    ...named(headings, values),
    ...(period && { period: period.label }),
    ...figuresOf(sketch),
  }));
}
