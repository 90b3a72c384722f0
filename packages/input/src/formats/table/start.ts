// Finds the row at which a table starts, below any titles and notes.

import { looseName } from "../columns";
import { isSurelyData, judgeRow, repeats } from "./header";
import { commonest, type SampleRow } from "./sample";

const MOST_TITLE_LINES = 30;

export interface Start {
  /** The first row's index in the sample. */
  index: number;
  /** False if the rows above it may be data. */
  isSure: boolean;
}

function filledCells({ cells }: SampleRow): number {
  return cells.filter(Boolean).length;
}

/** The indexes of the rows near the top that pass a test. */
function topRows(rows: readonly SampleRow[], test: (row: SampleRow, index: number) => boolean): number[] {
  return [...rows.keys()].filter((index) => rows[index].line <= MOST_TITLE_LINES && test(rows[index], index));
}

/** Whether a row is as wide as most, and at least half filled. */
function fullnessTest(rows: readonly SampleRow[]): (row: SampleRow) => boolean {
  const { width } = commonest(rows.map(({ cells }) => cells.length));
  return (row) => row.cells.length >= width && 2 * filledCells(row) >= row.cells.length;
}

/** The row that has all the names. A note above it may have them too, but is not as full. */
export function startByNames(rows: readonly SampleRow[], names: readonly string[]): Start | undefined {
  const named = topRows(rows, ({ cells }) => names.every((name) => cells.some((cell) => looseName(cell) === name)));
  if (names.length === 0 || named.length === 0) return undefined;
  const isFull = fullnessTest(rows);
  const first = rows[named[0]];
  const isBetter = (i: number): boolean =>
    isFull(rows[i]) && !repeats(rows[i], first.cells) && !isSurelyData(rows[i], rows.slice(i + 1));
  const index = isFull(first) && !isSetApartTitle(rows, named[0]) ? named[0] : (named.find(isBetter) ?? named[0]);
  const above = rows[index - 1];
  if (above?.nextLine !== rows[index].line || rows[index].cells.length === 1) return { index, isSure: true };
  const isBelowData = isFull(above) && isSurelyData(above, rows.slice(index + 1));
  const isBelowTable = index > named[0] + 1 && first.cells.length > 1;
  return { index, isSure: !isBelowData && !isBelowTable };
}

/** A full row is still a title if a blank line parts it from a header. */
function isSetApartTitle(rows: readonly SampleRow[], index: number): boolean {
  const [row, next, third] = rows.slice(index, index + 3);
  if (!third || next.line === row.nextLine || third.line > next.nextLine) return false;
  return judgeRow(next, rows.slice(index + 2)).isHeader;
}

/** The first full row, if what is above it can be told from data. `hasHeader` is what the user says. */
export function startByShape(rows: readonly SampleRow[], hasHeader: boolean | undefined): Start {
  const top = { index: 0, isSure: true };
  const isFull = fullnessTest(rows);
  const [index = 0] = topRows(rows, (row, i) => isFull(row) && !isSetApartTitle(rows, i));
  if (index === 0) return top;
  const [above, body] = [rows.slice(0, index), rows.slice(index)];
  const { isHeader, isSure } = judgeRow(body[0], body.slice(1));
  if (isHeader && isSure) return { index, isSure };
  if (above.some((row) => isSurelyData(row, body)) || (hasHeader && !isHeader)) return top;

  const areLoneCells = above.every((row) => filledCells(row) === 1);
  const isSetApart = above[index - 1].nextLine < body[0].line;
  if (isSetApart && (areLoneCells || isHeader))
    return { index, isSure: areLoneCells || above.some((row) => !isFull(row)) };
  if (hasHeader) return areLoneCells && above[0].width === 1 ? { index, isSure: true } : top;
  const areShort = above.every((row) => row.width < body[0].cells.length);
  return (isHeader ? areLoneCells || areShort : areLoneCells && areShort) ? { index, isSure: false } : top;
}
