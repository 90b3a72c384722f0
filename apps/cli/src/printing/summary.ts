import type { QuantileSketch } from "@pds/quantiles";

const QUANTILES = { p50: 0.5, p90: 0.9, p95: 0.95, p99: 0.99 };

export const SUMMARY_HEADINGS = ["count", "min", ...Object.keys(QUANTILES), "max"];

/** An estimate's later digits say nothing. With fewer than these, rounding could carry it past its promised 1%. */
export const SHOWN_DIGITS = 8;

/** The figures under `SUMMARY_HEADINGS`. An empty sketch has only a count, and null for the others. */
export function summaryOf(sketch: QuantileSketch): Record<string, number | null> {
  const estimates = Object.entries(QUANTILES).map(([name, q]) => [name, sketch.quantile(q) ?? null]);
  return { count: sketch.count, min: sketch.min ?? null, ...Object.fromEntries(estimates), max: sketch.max ?? null };
}

/** The same figures, between tabs. */
export function summaryCellsOf(sketch: QuantileSketch): string {
  const { count, min = 0, max = 0 } = sketch;
  const shorten = (value: number): number => Math.min(max, Math.max(min, Number(value.toPrecision(SHOWN_DIGITS))));
  const [, ...values] = Object.values(summaryOf(sketch));
  return [
    count,
    ...values.map((value) => (value === null || value === min || value === max ? value : shorten(value))),
  ].join("\t");
}
