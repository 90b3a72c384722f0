// Works out from a file's first lines whatever the user has not said about how its table is written.

import type { InputOptions } from "../../options";
import { type ByteText, decode, quoted, toByteText } from "../../text/byte-text";
import { isNumber, looseName } from "../columns";
import type { Source } from "../source";
import { judgeRow, repeats } from "./header";
import { isRule } from "./rule";
import { commonest, type SampleRow, sampleRows } from "./sample";
import type { Style } from "./scanner";
import { type Start, startByNames, startByShape } from "./start";

/** An inference that the evidence does not settle. */
export interface Doubt {
  line: number;
  message: string;
}

export interface Dialect {
  style: Style;
  /** The lines above the table: titles, notes and `sep=`. */
  titles: ByteText[];
  hasHeader: boolean;
  /** The header is unlike the rows below it, so a later row that spells it is surely a header too. */
  isHeaderDistinct: boolean;
  /** The columns were asked for by name, and a row has them all. */
  isNamed: boolean;
  /** The sample has every column that was asked for. */
  hasColumns: boolean;
  /** The line that a database or Markdown draws at the first row of a table that it lays out with `|`. Else empty. */
  rule: ByteText;
  /** Such a table has a `|` before its first column too. */
  isBoxed: boolean;
  /** Some of the rows below the header. */
  firstRows: SampleRow[];
  /** The commonest number of cells in the sample's rows, and the most. */
  usualWidth: number;
  width: number;
  doubt: Doubt | undefined;
}

export const DELIMITERS = [",", "\t", ";", "|"];

/** A sample of this many lines may have been cut off inside a quoted cell. */
const LONG_SAMPLE_LINES = 40;

/** How far below the header a second one is looked for, and how many rows it takes to tell. */
const MOST_HEADER_ROWS = 5;
const FEWEST_ROWS_BELOW = 3;
const MOST_FIRST_ROWS = 30;

/** The sample as one delimiter reads it. */
interface Reading {
  style: Style;
  rows: SampleRow[];
  start: Start;
  isNamed: boolean;
  /** Every row of the table has the same number of cells, and more than one. */
  isEven: boolean;
  score: number;
}

/** Spreadsheets quote tab-separated cells and programs mostly do not. There, quotes count if they make sense throughout. */
function styleFor(lines: readonly ByteText[], firstLine: number, delimiter: ByteText, options: InputOptions): Style {
  const { quote = '"' } = options;
  const style = { delimiter, quote: quote === "none" ? undefined : quote, escape: options.escape };
  if (delimiter !== "\t" || options.quote !== undefined) return style;
  const { hasLooseQuote, endsInQuotes } = sampleRows(lines, firstLine, style);
  return hasLooseQuote || (endsInQuotes && lines.length < LONG_SAMPLE_LINES) ? { ...style, quote: undefined } : style;
}

function readingOf(rows: SampleRow[], style: Style, names: readonly string[], { header }: InputOptions): Reading {
  const named = header === false ? undefined : startByNames(rows, names);
  const start = named ?? startByShape(rows, header);
  const body = rows.slice(start.index);
  const filled = commonest(rows.map(({ cells }) => cells.length));
  const padded = commonest(body.map(({ width }) => width));
  const isEven = padded.share === 1 && padded.width > 1 && body.some(({ cells }) => cells.length > 1);
  const splitsTop = start.index === 0 && (rows[0]?.width ?? 0) > 1;
  // Finding the names counts most. Then rows of one width that start at the top, and last the width itself.
  const regularity = (isEven ? 1 : filled.share) + (splitsTop ? 0.5 : 0) + Math.min(filled.width, 50) / 1000;
  const widest = Math.max(0, ...rows.map(({ cells }) => cells.length));
  // Under a header of one name, the right delimiter is one that splits no row.
  const fit = named && body[0].cells.length === 1 ? 0.1 / widest : isEven || filled.width > 1 ? regularity : 0;
  // Values seldom hold tabs, so tabs that split every row alike outweigh any width.
  const tabBonus = style.delimiter === "\t" && isEven ? 0.1 : 0;
  return { style, rows, start, isNamed: named !== undefined, isEven, score: (named ? 4 : 0) + fit + tabBonus };
}

function delimiterDoubt(best: Reading, readings: readonly Reading[]): Doubt | undefined {
  if (best.isNamed || (best.isEven && best.style.delimiter === "\t")) return undefined;
  const lineOf = ({ rows, start }: Reading): number => rows[start.index].line;
  const rival = readings.find((other) => other !== best && other.isEven && lineOf(other) <= lineOf(best));
  if (!rival) return undefined;
  const [taken, other] = [best, rival].map(({ style }) => quoted(decode(style.delimiter)));
  return {
    line: lineOf(best) + 1,
    message: `the rows were split at ${taken}, but ${other} splits them evenly too. Pass --delimiter`,
  };
}

function startDoubt({ rows, start }: Reading, { header }: InputOptions): Doubt | undefined {
  if (start.index === 0) return undefined;
  const { line } = rows[start.index];
  if (header === false) {
    const message = `--no-header makes this line data, though the table seems to start at line ${line + 1}`;
    return { line: rows[0].line + 1, message };
  }
  const message = `the lines before line ${line + 1} were skipped as titles. If they are data, pass --no-header`;
  return start.isSure ? undefined : { line: rows[0].line + 1, message };
}

function headerDoubt({ line, cells }: SampleRow, isHeader: boolean): Doubt {
  const taken = isHeader ? "a header, but may be data" : "data, but may be a header";
  return {
    line: line + 1,
    message: `the row that starts with ${quoted(cells[0])} was taken as ${taken}. Pass --header or --no-header`,
  };
}

/** A row of units, or the lower half of a header of two rows. */
function secondHeaderDoubt(body: readonly SampleRow[]): Doubt | undefined {
  for (let index = 1; index <= MOST_HEADER_ROWS && index + FEWEST_ROWS_BELOW < body.length; index++) {
    const row = body[index];
    if (repeats(row, body[0].cells)) continue;
    const { isHeader, isSure } = judgeRow(row, body.slice(index + 1));
    if (isSure && isHeader) {
      const message = `the row ${quoted(row.cells.join())} looks like a header too, and was read as data`;
      return { line: row.line + 1, message: `${message}. If it is the header, give --column a name from it` };
    }
    if (isSure) break;
  }
  return undefined;
}

/** Up to the first gap, below which another table may start. */
function firstRowsOf(rows: readonly SampleRow[]): SampleRow[] {
  const end = rows.findIndex((row, i) => i >= MOST_FIRST_ROWS || row.line > rows[i - 1]?.nextLine);
  return rows.slice(0, end < 0 ? undefined : end);
}

function ruleAt(lines: readonly ByteText[], first: SampleRow | undefined, { delimiter }: Style): ByteText {
  if (!first || (delimiter !== "|" && first.width > 1)) return "";
  const [above = "", below = ""] = [lines[first.line - 1], lines[first.nextLine]];
  return (above.startsWith("+-") ? above : isRule([below], true) ? below : "").trimEnd();
}

export function inferDialect(lines: readonly ByteText[], { wanted, options }: Source): Dialect {
  const declared = /^"?sep=(.)"?[,;\t]*\r?$/i.exec(lines[0])?.[1];
  const firstLine = declared ? 1 : 0;
  const stated = options.delimiter === undefined ? declared : toByteText(options.delimiter);
  const names = wanted.filter(({ name }) => !isNumber(name)).map(({ name }) => looseName(name));
  const readings = (stated ? [stated] : options.format === "tsv" ? ["\t"] : DELIMITERS).map((delimiter) => {
    const style = styleFor(lines, firstLine, delimiter, options);
    return readingOf(sampleRows(lines, firstLine, style).rows, style, names, options);
  });
  const best = readings.reduce((best, reading) => (reading.score > best.score ? reading : best));

  const body = best.rows.slice(options.header === false ? 0 : best.start.index);
  const verdict = body.length > 0 ? judgeRow(body[0], body.slice(1)) : { isHeader: false, isSure: true };
  const statedHeader = options.header ?? (names.length > 0 || undefined);
  const hasHeader = statedHeader ?? verdict.isHeader;
  const isHeaderOpen = statedHeader === undefined && !verdict.isSure;
  const width = Math.max(0, ...best.rows.map((row) => row.width));
  const rule = ruleAt(lines, body[0], best.style);
  return {
    style: best.style,
    titles: lines.slice(0, body[0]?.line ?? firstLine),
    hasHeader,
    isHeaderDistinct: verdict.isHeader && verdict.isSure,
    isNamed: best.isNamed,
    hasColumns:
      names.length > 0
        ? best.isNamed
        : wanted.every(({ name }) => Number(name) <= width || body[0]?.cells.includes(name)),
    rule,
    isBoxed: /^[+|]/.test(rule) && lines[body[0].line].startsWith("|"),
    firstRows: firstRowsOf(body.slice(hasHeader ? 1 : 0)),
    usualWidth: commonest(body.map((row) => row.width)).width,
    width,
    doubt:
      (body.length > 0 ? delimiterDoubt(best, readings) : undefined) ??
      startDoubt(best, options) ??
      (isHeaderOpen ? headerDoubt(body[0], verdict.isHeader) : undefined) ??
      (hasHeader ? secondHeaderDoubt(body) : undefined),
  };
}
