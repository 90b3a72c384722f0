// What the commands that print rows of names and figures have in common, as tab-separated text and as JSON.
import { type ByteText, decode, quoted, UsageError } from "@pds/input";
import { toCell, toJson } from "./escapes";

/** Several columns go under their own names, which must not be among the JSON's `taken` ones. */
export function ownHeadings(option: string, columns: readonly string[], taken: readonly string[]): readonly string[] {
  const clash = columns.find((name) => taken.includes(name));
  if (clash === undefined) return columns;
  throw new UsageError(
    `${option}: the JSON has a ${quoted(clash)} of its own. Write the column's name in another case, or its number`,
  );
}

export function headerOf(headings: readonly string[]): string {
  return `${headings.map(toCell).join("\t")}\n`;
}

/** The start of a row: each value, and a tab after it. */
export function cellsOf(values: readonly ByteText[]): string {
  let cells = "";
  for (const value of values) cells += `${toCell(decode(value))}\t`;
  return cells;
}

export function named(headings: readonly string[], values: readonly ByteText[]): Record<string, string> {
  return Object.fromEntries(values.map((value, i) => [headings[i], decode(value)]));
}

/** Piece by piece, so that a million rows are never in memory together. */
export function* jsonArrayOf<Row>(rows: Iterable<Row>, toObject: (row: Row) => object): Iterable<string> {
  let separator = "";
  yield "[";
  for (const row of rows) {
    yield separator + toJson(toObject(row));
    separator = ",";
  }
  yield "]\n";
}
