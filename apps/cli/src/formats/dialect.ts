// Works out from a file's first lines how its table is written, and where in it the table starts.
import type { Options } from "csv-parse";
import { parse } from "csv-parse/sync";
import { type ByteText, decode } from "../text";
import { looseName, type Wanted } from "./reader";

export interface Dialect {
  delimiter: string;
  /** False for tab-separated text in which a quote is an ordinary character. */
  isQuoted: boolean;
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

export function parserOptions(
  { delimiter, isQuoted }: Pick<Dialect, "delimiter" | "isQuoted">,
  isStrict = false,
): Options {
  return {
    delimiter,
    encoding: "latin1",
    record_delimiter: ["\r\n", "\n"],
    quote: isQuoted ? '"' : false,
    relax_quotes: !isStrict,
    relax_column_count: true,
  };
}

/**
 * Spaces around a quoted field would make its quotes plain text. The parser's own trimming is no use here:
 * it also strips A0, which ends many UTF-8 characters.
 */
export function tightened(text: ByteText, delimiter: string): ByteText {
  if (!text.includes(' "') && !text.includes('" ')) return text;
  const edge = `\\x${delimiter.charCodeAt(0).toString(16).padStart(2, "0")}`;
  return text.replace(new RegExp(`(?<=^|[\\n${edge}]) *("[^"]*(?:""[^"]*)*") *(?=[\\r\\n${edge}])`, "g"), "$1");
}

function sampleRows(
  lines: readonly ByteText[],
  first: number,
  style: Pick<Dialect, "delimiter" | "isQuoted">,
  isStrict = false,
): SampleRow[] {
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
    const text = tightened(`${lines.slice(first).join("\n")}\n`, style.delimiter);
    parse(Buffer.from(text, "latin1"), { ...parserOptions(style, isStrict), on_record: keep });
  } catch (error) {
    // The sample may end inside a quoted field.
    if (isStrict && (error as { code?: string }).code !== "CSV_QUOTE_NOT_CLOSED") return [];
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
  const last = sampleRows(lines, first, { delimiter, isQuoted: true }, true).at(-1);
  return last !== undefined && lines.length - last.line < lines.length / 2 + 2;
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
  return {
    delimiter,
    isQuoted,
    skippedLines: start?.line ?? first,
    hasHeader: names.length > 0 || (start !== undefined && !looksLikeData(rows.slice(rows.indexOf(start)))),
    width: Math.max(0, ...rows.map(({ cells }) => cells.length)),
    score: (isNamed ? 4 : 0) + (width > 1 ? regularity : 0),
  };
}

export function detectDialect(lines: readonly ByteText[], wanted: readonly Wanted[], isTabbed: boolean): Dialect {
  const declared = /^"?sep=(.)"?[,;\t]*\r?$/i.exec(lines[0])?.[1];
  const names = wanted.filter(({ name }) => !/^\d+$/.test(name)).map(({ name }) => looseName(name));
  const candidates = declared ? [declared] : isTabbed ? ["\t"] : DELIMITERS;
  const dialects = candidates.map((delimiter) => tryDelimiter(lines, declared ? 1 : 0, delimiter, names));
  return dialects.reduce((best, dialect) => (dialect.score > best.score ? dialect : best));
}
