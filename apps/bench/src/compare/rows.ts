import { countOf, formatPlannedRate } from "../printing/units";
import { FEWEST_TELLING } from "../sizing/size";

export interface Measurement {
  structure: string;
  /** True if the structure was too large to fill quickly, and its figures are worked out instead. */
  computed?: boolean;
  memoryBytes?: number;
  savedBytes?: number;
  /** The number of distinct items that the structure reports. */
  answer?: number;
  falsePositiveRate?: number;
  milliseconds?: number;
  /** Why the structure has no figures. */
  note?: string;
}

export interface Row extends Measurement {
  /** The true number of distinct items, or HyperLogLog's estimate where nothing exact could hold them. */
  distinct: number;
  distinctIsExact: boolean;
  countError?: number;
}

export const SET = "exact Set";
export const BITMAP = "exact bitmap";
export const SKETCH = "HyperLogLog";

/** How many absent items a filter is asked about. */
export const QUERIES = 500_000;

export function filterName(kind: "Bloom" | "cuckoo" | "ribbon", errorRate: number): string {
  return `${kind} filter ${formatPlannedRate(errorRate)}`;
}

/** The rows of each input, from the smallest input to the largest. */
export function groupBySize(rows: readonly Row[]): Row[][] {
  const sizes = new Set(rows.map(({ distinct }) => distinct));
  return [...sizes].map((size) => rows.filter(({ distinct }) => distinct === size));
}

export function rowsOfLargest(rows: readonly Row[]): Row[] {
  return groupBySize(rows).at(-1) ?? [];
}

export function describeItems({ distinct, distinctIsExact }: Row): string {
  return `${distinctIsExact ? "" : "about "}${countOf(distinct, "distinct item")}`;
}

/** The error rate that ends a filter's name, or NaN for another structure. */
export function plannedRateOf({ structure }: Row): number {
  return Number(/([\d.]+)%$/.exec(structure)?.[1]) / 100;
}

/** The rate that every kind of filter was run at. A size's last row is one of those. */
export function commonRateOf(rows: readonly Row[]): number {
  return plannedRateOf(rows[rows.length - 1]);
}

/** True for the extra Bloom filters, which show what another rate costs. */
export function isAtOtherRate(row: Row, rows: readonly Row[]): boolean {
  return plannedRateOf(row) > 0 && plannedRateOf(row) !== commonRateOf(rows);
}

/** The number of a filled filter's false positives, where they are too few to give a rate. */
export function fewMistakesOf({ falsePositiveRate, computed }: Row): number | undefined {
  if (falsePositiveRate === undefined || computed) return undefined;
  const mistakes = Math.round(falsePositiveRate * QUERIES);
  return mistakes < FEWEST_TELLING ? mistakes : undefined;
}
