import { formatTable } from "../printing/terminal";
import { formatCount, formatMemory, formatMilliseconds, formatRate } from "../printing/units";
import { FILTER_METHOD, SET_METHOD } from "../sizing/estimates";
import { fewMistakesOf, groupBySize, QUERIES, type Row, SET } from "./rows";

export const HEADINGS = ["structure", "memory", "saved", "answer", "error", "time"];

/** A filter's rate of false positives, or the error of another structure's count. */
export function describeError(row: Row): string {
  const { falsePositiveRate, countError, computed } = row;
  const mistakes = fewMistakesOf(row);
  if (mistakes !== undefined) return `${mistakes} in ${QUERIES / 1000}k`;
  if (falsePositiveRate !== undefined) return formatRate(falsePositiveRate);
  if (countError === undefined) return computed ? "±0.81%" : "unknown";
  return countError === 0 ? "none" : `${countError > 0 ? "+" : ""}${(100 * countError).toFixed(2)}%`;
}

export function cellsOf(row: Row, error = describeError(row)): string[] {
  const { structure, memoryBytes = 0, savedBytes = 0, answer = 0, milliseconds = 0 } = row;
  if (row.note) return [structure, "-", "-", "-", "-", "-"];
  const memory = formatMemory(memoryBytes);
  if (row.computed) return [structure, memory, "-", "-", error, "computed"];
  return [structure, memory, formatMemory(savedBytes), formatCount(answer), error, formatMilliseconds(milliseconds)];
}

function methodsOf(rows: readonly Row[]): string[] {
  const computed = rows.filter((row) => row.computed);
  const hasFewMistakes = rows.some((row) => fewMistakesOf(row) !== undefined);
  const measured = [
    "Memory is measured after garbage collection. A Bloom filter's answer is the count it estimates from its bits.",
    `False positives are counted among ${formatCount(QUERIES)} items that were never added.`,
  ];
  return [
    ...(computed.length < rows.length ? measured : []),
    ...(hasFewMistakes ? ["Where they are too few to give a rate, their number is shown."] : []),
    ...(computed.length > 0 ? ["A row that says computed is too large to measure quickly.", SET_METHOD] : []),
    ...(computed.some(({ structure }) => structure !== SET) ? [FILTER_METHOD] : []),
  ];
}

export function notesOf(rows: readonly Row[]): string[] {
  const refusals = rows.flatMap(({ structure, note }) => (note ? `No ${structure}: ${note.replace(/\.$/, "")}.` : []));
  return [
    ...new Set(refusals),
    ...methodsOf(rows),
    "A cuckoo filter can delete. It is given each distinct item once, since it would keep a count of the repeats.",
    "A ribbon filter cannot change once built. Building it takes more memory for a while, which is not shown.",
  ];
}

function labelledError(row: Row): string {
  return describeError(row) + (row.falsePositiveRate === undefined ? "" : " false pos.");
}

/** Wide enough for any generated size, so that each can be printed before the next is known. */
const COLUMN_WIDTHS = [10, 0, 7, 7, 10, 20, 9];

/** The rows of one size. The first size has the headings above it. */
export function formatRows(group: readonly Row[], isFirst: boolean): string {
  const distinct = `${group[0].distinctIsExact ? "" : "about "}${formatCount(group[0].distinct)}`;
  const lines = group.map((row, i) => [i === 0 ? distinct : "", ...cellsOf(row, labelledError(row))]);
  return formatTable(isFirst ? [["distinct", ...HEADINGS], [], ...lines] : lines, 2, COLUMN_WIDTHS);
}

export function formatComparison(rows: readonly Row[]): string {
  const sizes = groupBySize(rows).map((group, i) => formatRows(group, i === 0));
  return [...sizes, notesOf(rows).join("\n")].join("\n\n");
}
