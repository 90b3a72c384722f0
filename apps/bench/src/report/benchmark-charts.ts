import * as Plot from "@observablehq/plot";
import type { CountError, FalsePositives, Overfill } from "../measuring/accuracy";
import { formatPercent } from "../printing/units";
import type { Timing } from "../speed/race";
import { logAxis, PALETTE, STANDARD_ERROR, series, short, withFewTicks } from "./plot";
import { type Chart, chart } from "./static-chart";

const LIBRARIES = [
  "pds",
  "pds without WebAssembly",
  "bloomfilter",
  "hyperloglog-lite",
  "mnemonist",
  "bloom-filters",
  "Set",
];

function libraryColours(data: readonly { library: string }[]): Plot.ScaleOptions {
  const domain = LIBRARIES.filter((name) => data.some(({ library }) => library === name));
  return { domain, range: domain.map((name) => PALETTE[LIBRARIES.indexOf(name)]), legend: true };
}

export function countErrorChart(data: readonly CountError[]): Chart {
  const y = logAxis("RMS error", [0.001, 0.01, ...data.map(({ error }) => error)], formatPercent);
  return chart({
    x: logAxis(
      "Distinct items",
      data.map(({ count }) => count),
      short,
    ),
    y,
    color: libraryColours(data),
    marks: [
      Plot.rect([0], { y1: (y.domain as number[])[0], y2: STANDARD_ERROR, fill: PALETTE[0], fillOpacity: 0.12 }),
      series(data, "count", "error", "library"),
    ],
  });
}

export function falsePositiveChart(data: readonly FalsePositives[]): Chart {
  return chart({
    x: logAxis(
      "Capacity",
      data.map(({ capacity }) => capacity),
      short,
    ),
    y: logAxis(
      "Measured false positives",
      data.map(({ measured }) => measured),
      formatPercent,
    ),
    color: libraryColours(data),
    marks: [
      Plot.ruleY([data[0].promised], { strokeDasharray: "5 4" }),
      series(data, "capacity", "measured", "library"),
    ],
  });
}

export function overfillChart(all: readonly Overfill[]): Chart {
  const data = all.map((point) => ({ ...point, rate: `planned for ${formatPercent(point.promised)}` }));
  return chart({
    x: {
      label: "Items, as a multiple of capacity",
      grid: true,
      ticks: [1, 2, 3, 4],
      tickFormat: (load: number) => `${load}x`,
    },
    y: logAxis(
      "False positives",
      data.map(({ predicted }) => predicted),
      formatPercent,
    ),
    color: { range: [PALETTE[0], PALETTE[3], PALETTE[2]], legend: true },
    marks: [
      Plot.line(data, { x: "load", y: "predicted", stroke: "rate" }),
      Plot.dot(data, { x: "load", y: "measured", fill: "rate" }),
    ],
  });
}

export function throughputChart(timings: readonly Timing[]): Chart {
  const data = timings.map((timing) => ({
    ...timing,
    rate: 1e9 / timing.median,
    low: 1e9 / timing.slowest,
    high: 1e9 / timing.fastest,
  }));
  return chart({
    height: 80 + 26 * new Set(timings.map(({ operation }) => operation)).size,
    marginLeft: 128,
    x: withFewTicks(
      logAxis(
        "Items a second",
        data.flatMap(({ low, high }) => [low, high]),
        short,
      ),
    ),
    y: { label: null, grid: true, tickFormat: (operation: string) => operation.replace(", U", ",\nU") },
    color: libraryColours(data),
    marks: [
      Plot.ruleY(data, { y: "operation", x1: "low", x2: "high", stroke: "library", strokeWidth: 2 }),
      // Ours comes first in each row, and would lie hidden under a dot of the same speed.
      Plot.dot(data.toReversed(), { y: "operation", x: "rate", fill: "library", r: 4.5 }),
    ],
  });
}
