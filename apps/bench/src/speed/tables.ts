import { formatCount } from "../units";
import type { Timing } from "./race";
import { ratiosOf } from "./ratios";

const distinct = <T>(values: T[]): T[] => [...new Set(values)];
const figure = (value: number): string => (value >= 100 ? formatCount(value) : value.toPrecision(3));

/** Headings, then for each operation and library the median nanoseconds an item, with the fastest and slowest repeat. */
export function timingTable(timings: readonly Timing[]): string[][] {
  const kinds = distinct(timings.map(({ keys }) => keys));
  const rows = timings
    .filter(({ keys }) => keys === kinds[0])
    .map(({ operation, library, items }) => [
      operation,
      library,
      formatCount(items),
      ...kinds.map((kind) => {
        const timing = timings.find((t) => t.operation === operation && t.library === library && t.keys === kind);
        return timing ? `${figure(timing.median)} (${figure(timing.fastest)}-${figure(timing.slowest)})` : "-";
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
