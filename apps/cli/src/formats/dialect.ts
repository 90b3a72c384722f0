// Works out from a file's first lines how its table is written, and where in it the table starts.
import { type ByteText, decode } from "../text";
import { isUnclosedQuote, parseText, type Style } from "./csv";
import { looseName, type Wanted } from "./reader";

export interface Dialect extends Style {
  /** The lines above the table: titles, notes and `sep=`. */
  skippedLines: number;
  hasHeader: boolean;
  /** The most cells that a row of the sample has. */
  width: number;
}

interface SampleRow {
  cells: string[];
  /** The lines before it. */
  line: number;
}

const DELIMITERS = [",", "\t", ";", "|"];
const MOST_TITLE_LINES = 30;

/** Enough to see past a few title rows; a live pipe waits for no more than this. */
export const FEWEST_SAMPLE_LINES = 40;

function sampleRows(lines: readonly ByteText[], first: number, style: Style): SampleRow[] {
  const rows: SampleRow[] = [];
  let line = first;
  const keep = (cells: string[]): null => {
    const trimmed = cells.map((cell) => decode(cell).trim());
    // Spreadsheets pad short rows with empty cells.
    const used = trimmed.slice(0, trimmed.findLastIndex((cell) => cell !== "") + 1);
    if (used.length > 0) rows.push({ cells: used, line });
    line += cells.join("").split("\n").length;
    return null;
  };
  try {
    parseText(`${lines.slice(first).join("\n")}\n`, style, { on_record: keep });
  } catch (error) {
    if (!isUnclosedQuote(error)) throw error;
  }
  return rows;
}

/** The commonest number of cells, and the share of rows that have it. */
function usualWidth(rows: readonly SampleRow[]): { width: number; share: number } {
  const counts = new Map<number, number>();
  for (const { cells } of rows) counts.set(cells.length, (counts.get(cells.length) ?? 0) + 1);
  const [[width, count] = [0, 0]] = [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0]);
  return { width, share: count / (rows.length || 1) };
}

/** A header differs from what is below it. A row is data if half its cells recur below, digits aside. */
function looksLikeData([first, ...rest]: readonly SampleRow[]): boolean {
  // Joined files repeat their header.
  const others = rest.filter(({ cells }) => cells.length === 1 || cells.join() !== first.cells.join());
  const shape = (cell = ""): string => cell.replace(/\d+/g, "0");
  const alike = first.cells.filter(
    (cell, i) => cell !== "" && others.some(({ cells }) => shape(cells[i]) === shape(cell)),
  );
  return 2 * alike.length >= first.cells.length;
}

/** The first row that has all the names, or else the first that is as wide as the table and is not set apart as a title. */
function findStart(
  rows: readonly SampleRow[],
  width: number,
  names: readonly string[],
): { start?: SampleRow; isNamed: boolean } {
  const top = rows.filter(({ line }) => line <= MOST_TITLE_LINES);
  const isFull = ({ cells }: SampleRow): boolean =>
    cells.length >= width && 2 * cells.filter(Boolean).length >= cells.length;
  const isTitle = (row: SampleRow): boolean => {
    const below = rows.slice(rows.indexOf(row) + 1);
    return (
      below.length > 1 && below[0].line > row.line + 1 && below[1].line === below[0].line + 1 && !looksLikeData(below)
    );
  };
  const named = top.filter(
    ({ cells }) => names.length > 0 && names.every((name) => cells.some((cell) => looseName(cell) === name)),
  );
  const start = named.find(isFull) ?? named[0] ?? top.find((row) => isFull(row) && !isTitle(row)) ?? rows[0];
  return { start, isNamed: named.length > 0 };
}

/** Spreadsheets quote tab-separated fields and programs mostly do not. Quotes count if they make sense all through the sample. */
function usesQuotes(lines: readonly ByteText[], first: number, delimiter: string): boolean {
  if (delimiter !== "\t") return true;
  try {
    parseText(`${lines.slice(first).join("\n")}\n`, { delimiter, isQuoted: true }, { relax_quotes: false });
    return true;
  } catch (error) {
    // A sample that is not the whole file may end inside a quoted field.
    return isUnclosedQuote(error) && lines.length >= FEWEST_SAMPLE_LINES;
  }
}

function tryDelimiter(
  lines: readonly ByteText[],
  first: number,
  delimiter: string,
  names: readonly string[],
): Dialect & { score: number } {
  const isQuoted = usesQuotes(lines, first, delimiter);
  const rows = sampleRows(lines, first, { delimiter, isQuoted });
  const { width, share } = usualWidth(rows);
  const { start, isNamed } = findStart(rows, width, names);
  // Finding the names counts most. Then rows of one width that start at the top, and last the width itself.
  const regularity = share + (start === rows[0] ? 0.5 : 0) + Math.min(width, 50) / 1000;
  const widest = Math.max(0, ...rows.map(({ cells }) => cells.length));
  // Under a header of one name, the right delimiter is one that splits no row.
  const fit = isNamed && start?.cells.length === 1 ? 0.1 / widest : width > 1 ? regularity : 0;
  return {
    delimiter,
    isQuoted,
    skippedLines: start?.line ?? first,
    hasHeader: names.length > 0 || (start !== undefined && !looksLikeData(rows.slice(rows.indexOf(start)))),
    width: widest,
    score: (isNamed ? 4 : 0) + fit,
  };
}

export function detectDialect(lines: readonly ByteText[], wanted: readonly Wanted[], isTabbed: boolean): Dialect {
  const declared = /^"?sep=(.)"?[,;\t]*\r?$/i.exec(lines[0])?.[1];
  const names = wanted.filter(({ name }) => !/^\d+$/.test(name)).map(({ name }) => looseName(name));
  const candidates = declared ? [declared] : isTabbed ? ["\t"] : DELIMITERS;
  const dialects = candidates.map((delimiter) => tryDelimiter(lines, declared ? 1 : 0, delimiter, names));
  return dialects.reduce((best, dialect) => (dialect.score > best.score ? dialect : best));
}
