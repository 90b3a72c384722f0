// What each kind of counter reports. The command and the dashboard both take it from here, so they cannot disagree.
import type { TopK } from "@pds/frequency";
import type { QuantileSketch } from "@pds/quantiles";
import type { OpenedCounter } from "./any-kind";
import type { TopList } from "./top-list";

type Kind = OpenedCounter["kind"];

/** By name. A percentile of no values is null. */
export type Figures = Record<string, number | null>;

interface FigureNames {
  readonly names: readonly string[];
  /** Those that are not exact. */
  readonly estimates: readonly string[];
  /** The one that top keys are ranked by. */
  readonly rankedBy: string;
}

const PERCENTILES = { p50: 0.5, p95: 0.95, p99: 0.99 };

const DISTINCT: FigureNames = { names: ["count"], estimates: ["count"], rankedBy: "count" };

export const FIGURES: Record<Kind, FigureNames> = {
  visitors: DISTINCT,
  audiences: DISTINCT,
  sums: { names: ["sum"], estimates: [], rankedBy: "sum" },
  quantiles: { names: ["count", ...Object.keys(PERCENTILES)], estimates: Object.keys(PERCENTILES), rankedBy: "p95" },
  top: { names: ["count"], estimates: [], rankedBy: "count" },
};

/** `sketch` is from the timeline of a counter of this kind. */
export function figuresOf(kind: Kind, sketch: unknown): Figures {
  if (kind === "sums") return { sum: (sketch as { sum: number }).sum };
  if (kind === "top") return { count: (sketch as TopList).total };
  if (kind !== "quantiles") return { count: (sketch as { count(): number }).count() };
  const values = sketch as QuantileSketch;
  const figures: Figures = { count: values.count };
  for (const [name, share] of Object.entries(PERCENTILES)) figures[name] = values.quantile(share) ?? null;
  return figures;
}

/** The items of a sketch from a `TopCounter`'s timeline. */
export function topOf(sketch: unknown): TopK {
  return (sketch as TopList).toTopK();
}
