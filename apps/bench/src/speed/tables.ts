import { formatCount } from "../printing/units";
import type { Timing } from "./race";
import { ratiosOf } from "./ratios";

const distinct = <T>(values: T[]): T[] => [...new Set(values)];
const figure = (value: number): string => (value >= 100 ? formatCount(value) : value.toPrecision(3));

export const medianOnly = ({ median }: Timing): string => figure(median);
const withSpread = ({ median, fastest, slowest }: Timing): string =>
  `${figure(median)} (${figure(fastest)}-${figure(slowest)})`;

/** Headings, then for each operation and library the nanoseconds an item. */
export function timingTable(timings: readonly Timing[], describe = withSpread): string[][] {
  const kinds = distinct(timings.map(({ keys }) => keys));
  // Some operations run on one kind of key only, so the rows are gathered from all the kinds.
  const entries = new Map(timings.map((timing) => [`${timing.operation}/${timing.library}`, timing]));
  const rows = [...entries.values()]
    .sort((a, b) => a.operation.localeCompare(b.operation))
    .map(({ operation, library, items }) => [
      operation,
      library,
      formatCount(items),
      ...kinds.map((kind) => {
        const timing = timings.find((t) => t.operation === operation && t.library === library && t.keys === kind);
        return timing ? describe(timing) : "-";
      }),
    ]);
  return [["ns an item", "library", "items", ...kinds], ...rows];
}

export function ratioTable(timings: readonly Timing[]): string[][] {
  const kinds = distinct(timings.map(({ keys }) => keys));
  const times = (ratio?: number): string => (ratio ? `${figure(ratio)}x` : "-");
  const rows = ratiosOf(timings).map(({ operation, against, byKeys, mean }) => [
    operation,
    against,
    ...kinds.map((kind) => times(byKeys[kind])),
    times(mean),
  ]);
  return [["pds", "is faster than", ...kinds, "mean"], ...rows];
}
