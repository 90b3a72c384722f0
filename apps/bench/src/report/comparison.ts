import { conclusionsOf } from "../compare/conclusions";
import {
  commonRateOf,
  describeItems,
  fewMistakesOf,
  groupBySize,
  QUERIES,
  type Row,
  rowsOfLargest,
  SET,
  SKETCH,
} from "../compare/rows";
import { cellsOf, HEADINGS, notesOf } from "../compare/table";
import { countOf, formatCount } from "../printing/units";
import type { Size } from "../sizing/size";
import { calculatorParts } from "./calculator";
import { choice } from "./choice";
import { filterErrorChart, sketchErrorChart } from "./error-charts";
import { memoryChart } from "./memory-chart";
import { facts, figure, heading, list, note, numberTable, page, paragraph, subheading } from "./page";

export const PROJECT = "pds, probabilistic data structures for TypeScript";

interface Setting {
  /** The name of the user's file. Without one, the visits were generated. */
  input?: string;
  hasher: string;
  machine: string;
}

export function describeGenerated(rows: readonly Row[]): string {
  const [fewest, most] = [rows[0].distinct, rows[rows.length - 1].distinct];
  const visitors = (fewest === most ? "" : `${formatCount(fewest)} to `) + countOf(most, "visitor");
  const source = rows.every(({ computed }) => computed) ? "none; the figures are computed for" : "generated visits by";
  return `${source} ${visitors}, whose ids are the integers from 0 up: the best case for a bitmap`;
}

export function memoryParts(rows: readonly Row[]): string[] {
  return [
    paragraph(
      "What each structure holds in memory, on a logarithmic scale. HyperLogLog only counts, and the others can also tell whether an item was seen. The bitmap needs dense integer ids: a single id as high as 100 million costs it 12.5 MB.",
    ),
    figure(memoryChart(rows)),
  ];
}

function countingParts(rows: readonly Row[]): string[] {
  const sketches = rows.filter(({ structure, countError }) => structure === SKETCH && countError !== undefined);
  if (sketches.length === 0) {
    return [paragraph("Nothing exact could hold these items, so the error is unknown. Its standard error is 0.81%.")];
  }
  return [
    paragraph(
      "How far the count is from the true number of distinct items, which is on the left. The band is the standard error, 0.81%: about two large counts in three fall within it.",
    ),
    figure(sketchErrorChart(sketches)),
  ];
}

function filterParts(rows: readonly Row[]): string[] {
  const filters = rowsOfLargest(rows).filter(({ falsePositiveRate }) => falsePositiveRate !== undefined);
  if (filters.length === 0) return [paragraph("No filter could hold these items.")];
  if (filters.every((row) => fewMistakesOf(row) !== undefined)) {
    return [paragraph(`There were too few in ${formatCount(QUERIES)} queries to chart. The table has their number.`)];
  }
  return [
    paragraph(
      `How often a filter of ${describeItems(filters[0])} says that it saw an item that was never added. The dashed line is the rate that it was planned for. A single small filter can fall well to either side.`,
    ),
    figure(filterErrorChart(filters)),
  ];
}

export function tableParts(rows: readonly Row[]): string[] {
  const groups = groupBySize(rows)
    .toReversed()
    .map((group) => ({
      title: describeItems(group[0]),
      rows: group.map((row) => cellsOf(row)),
    }));
  return [
    numberTable(HEADINGS, groups),
    note(
      "Saved is the size when stored, and answer is the structure's own count. A filter's error is its rate of false positives, and another's is that of its count. Time is for adding every line.",
    ),
    ...notesOf(rows).map(note),
  ];
}

/** Nothing is measured at a size whose rows are all computed. */
function accuracyParts(rows: readonly Row[]): string[] {
  if (rows.every(({ computed }) => computed)) return [];
  return [
    heading("Accuracy"),
    subheading("HyperLogLog's count"),
    ...countingParts(rows),
    subheading("The filters' false positives"),
    ...filterParts(rows),
  ];
}

/** The run's own size, with the mean length of its keys: a Set is saved as lines. */
function sizeOf(rows: readonly Row[]): Size {
  const items = rows[rows.length - 1].distinct;
  const set = rowsOfLargest(rows).find(({ structure }) => structure === SET);
  const keyLength = set?.savedBytes ? Math.round(set.savedBytes / set.distinct) - 1 : `${items - 1}`.length;
  return { items, errorRate: commonRateOf(rows), keyLength };
}

export function comparisonReport(rows: readonly Row[], { input, hasher, machine }: Setting): string {
  return page("pds: HyperLogLog and filters against an exact Set and a bitmap", [
    choice(),
    heading("At your size"),
    ...calculatorParts(sizeOf(rows)),
    heading("This run"),
    facts({
      Project: PROJECT,
      Input: input === undefined ? describeGenerated(rows) : `${input}, ${describeItems(rows[0])}`,
      Machine: machine,
      Hasher: hasher,
    }),
    list(conclusionsOf(rows)),
    heading("Memory"),
    ...memoryParts(rows),
    ...accuracyParts(rows),
    heading("Every figure"),
    ...tableParts(rows),
  ]);
}
