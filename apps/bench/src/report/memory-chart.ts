import * as Plot from "@observablehq/plot";
import { isAtOtherRate, type Row } from "../compare/rows";
import { formatMemory } from "../printing/units";
import { HALO, logAxis, marginFor, PALETTE, short, withFewTicks } from "./plot";
import { type Chart, chart } from "./static-chart";

const HEIGHT = 500;
/** The share of the axis that a label of two lines needs. */
const LABEL_SHARE = 0.066;

/** The filters' lines nearly coincide. So the Bloom filter's is a wide band, and the others are drawn thin on top of it. */
const LINE_STYLES = [
  { kind: "Bloom", colour: PALETTE[2], width: 7, radius: 5.5 },
  { kind: "cuckoo", colour: "#222", width: 1.5, radius: 2, dashes: "5 4" },
  { kind: "ribbon", colour: PALETTE[3], width: 1.5, radius: 2.5 },
  { kind: "Set", colour: PALETTE[6], width: 2, radius: 3 },
  { kind: "bitmap", colour: PALETTE[4], width: 2, radius: 3 },
  { kind: "HyperLogLog", colour: PALETTE[0], width: 2, radius: 3 },
];

function memoryText({ memoryBytes = 0, computed }: Row): string {
  return formatMemory(memoryBytes) + (computed ? ", computed" : "");
}

/** Moves ascending positions at least `gap` apart. Those that crowd each other spread evenly around their middle. */
export function spreadApart(positions: readonly number[], gap: number): number[] {
  const clusters: { first: number; count: number }[] = [];
  for (const position of positions) {
    let cluster = { first: position, count: 1 };
    for (let last = clusters.at(-1); last && last.first + last.count * gap > cluster.first; last = clusters.at(-1)) {
      clusters.pop();
      const count = last.count + cluster.count;
      const first = (last.first * last.count + (cluster.first - last.count * gap) * cluster.count) / count;
      cluster = { first, count };
    }
    clusters.push(cluster);
  }
  return clusters.flatMap(({ first, count }) => Array.from({ length: count }, (_, i) => first + i * gap));
}

function dotChart(rows: readonly Row[], memory: Plot.ScaleOptions): Chart {
  const place = { x: "memoryBytes", y: "structure" };
  return chart({
    height: 300,
    marginLeft: marginFor(rows.map(({ structure }) => structure)),
    marginRight: 60,
    x: withFewTicks(memory),
    y: { label: null, grid: true },
    marks: [
      Plot.dot(rows, { ...place, fill: PALETTE[0], r: 6, sort: { y: "-x" } }),
      Plot.text(rows, {
        ...place,
        text: (row) => memoryText(row).replace(", ", "\n"),
        dx: 10,
        textAnchor: "start",
        ...HALO,
      }),
    ],
  });
}

/** A leader in the line's own style joins its end to its label. */
function lineChart(rows: readonly Row[], memory: Plot.ScaleOptions): Chart {
  const lines = LINE_STYLES.flatMap((style) => {
    const points = rows.filter(({ structure }) => structure.includes(style.kind));
    return points.length === 0 ? [] : { ...style, points, end: points[points.length - 1] };
  });
  const ends = lines.map(({ end }) => end).sort((a, b) => (a.memoryBytes ?? 0) - (b.memoryBytes ?? 0));
  const [lowest, highest] = memory.domain as number[];
  const logHeights = spreadApart(
    ends.map(({ memoryBytes = 0 }) => Math.log(memoryBytes)),
    LABEL_SHARE * Math.log(highest / lowest),
  );
  const labelHeight = (end: Row): number => Math.exp(logHeights[ends.indexOf(end)]);
  const visitors = logAxis(
    "Distinct visitors",
    rows.map(({ distinct }) => distinct),
    short,
  );
  const [fewest, most] = visitors.domain as number[];
  // In the right margin, a tenth of the axis past its end.
  const labelX = most * (most / fewest) ** 0.1;
  const marks = lines.flatMap(({ points, end, colour, width, radius, dashes }) => {
    const stroke = { stroke: colour, strokeDasharray: dashes };
    const labelAt: [number, number] = [labelX, labelHeight(end)];
    return [
      Plot.line(points, { x: "distinct", y: "memoryBytes", strokeWidth: width, ...stroke }),
      Plot.line([[end.distinct, end.memoryBytes], labelAt], { strokeWidth: Math.min(width, 4), ...stroke }),
      Plot.dot(points, { x: "distinct", y: "memoryBytes", fill: colour, r: radius }),
      Plot.text([labelAt], { text: () => `${end.structure}\n${memoryText(end)}`, dx: 5, textAnchor: "start" }),
    ];
  });
  const labelsWidth = marginFor(ends.flatMap((end) => [end.structure, memoryText(end)]));
  return (width) =>
    chart({
      height: HEIGHT,
      marginRight: labelsWidth + 0.1 * (width - labelsWidth - 56),
      x: { ...(width < 400 ? withFewTicks(visitors) : visitors), clamp: false },
      y: { ...memory, clamp: false },
      marks,
    })(width);
}

export function memoryChart(all: readonly Row[]): Chart {
  const rows = all.filter(({ memoryBytes }) => memoryBytes);
  const memory = logAxis(
    "Memory",
    rows.map(({ memoryBytes = 0 }) => memoryBytes),
    (bytes) => formatMemory(bytes).replace(/\.0+/, ""),
  );
  if (rows.every(({ distinct }) => distinct === rows[0].distinct)) return dotChart(rows, memory);
  // The other two Bloom filters would only crowd the one between them.
  return lineChart(
    rows.filter((row) => !isAtOtherRate(row, all)),
    memory,
  );
}
