import * as Plot from "@observablehq/plot";
import { plannedRateOf, type Row } from "../compare/rows";
import { describeError } from "../compare/table";
import { formatCount, formatPercent } from "../printing/units";
import { marginFor, PALETTE, STANDARD_ERROR } from "./plot";
import { type Chart, chart } from "./static-chart";

/** A chart of one bar a line, with each bar's value in the right margin. */
function barChart(
  bars: { name: string; length: number; text: string }[],
  x: Plot.ScaleOptions,
  guide: Plot.Markish,
): Chart {
  return chart({
    height: 52 + 30 * bars.length,
    marginTop: 8,
    marginLeft: Math.max(116, marginFor(bars.map(({ name }) => name))),
    marginRight: 64,
    x: { ...x, labelAnchor: "center", labelArrow: "none" },
    y: { label: null, domain: bars.map(({ name }) => name), padding: 0.35, tickSize: 0 },
    marks: [
      Plot.barX(bars, { x: "length", y: "name", fill: PALETTE[0] }),
      guide,
      Plot.ruleX([0]),
      Plot.text(bars, { y: "name", text: "text", frameAnchor: "right", textAnchor: "end", dx: 60 }),
    ],
  });
}

/** The error of each sketch, against a band of one standard error. */
export function sketchErrorChart(sketches: readonly Row[]): Chart {
  const bars = sketches.map((row) => ({
    name: formatCount(row.distinct),
    length: row.countError ?? 0,
    text: describeError(row),
  }));
  const reach = Math.ceil(100 * Math.max(2 * STANDARD_ERROR, ...bars.map(({ length }) => Math.abs(length)))) / 100;
  return barChart(
    bars,
    { label: "Error of the count", domain: [-reach, reach], ticks: 4, tickFormat: formatPercent },
    Plot.rect([0], { x1: -STANDARD_ERROR, x2: STANDARD_ERROR, fill: PALETTE[0], fillOpacity: 0.12 }),
  );
}

/** The false positives of each filter, as a multiple of the rate that it was planned for. */
export function filterErrorChart(filters: readonly Row[]): Chart {
  const bars = filters.map((row) => {
    const { structure, falsePositiveRate = 0 } = row;
    return { name: structure, length: falsePositiveRate / plannedRateOf(row), text: describeError(row) };
  });
  const reach = Math.max(1.2, ...bars.map(({ length }) => length));
  return barChart(
    bars,
    {
      label: "Measured, as a multiple of planned",
      domain: [0, reach],
      ticks: 3,
      tickFormat: (multiple: number) => `${multiple}x`,
    },
    Plot.ruleX([1], { strokeDasharray: "5 4" }),
  );
}
