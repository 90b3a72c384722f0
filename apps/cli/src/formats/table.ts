import { countLineFeeds, MAX_LINE_BYTES } from "@pds/input";
import { errorAt } from "../errors";
import { type ByteText, decode } from "../text";
import { isUnclosedQuote, parseText } from "./csv";
import type { Dialect } from "./dialect";
import { findColumn, type Row, type RowReader, type Wanted } from "./reader";

const UNCLOSED_QUOTE = "a quoted field starts in this row and is not closed properly";

function trimmed(cell: ByteText): ByteText {
  let [start, end] = [0, cell.length];
  while (cell[start] === " ") start++;
  while (end > start && cell[end - 1] === " ") end--;
  return cell.slice(start, end);
}

/** The offset just after `count` more lines, or the text's end. */
function afterLines(text: ByteText, start: number, count: number): number {
  let end = start;
  for (let left = count; left > 0 && end < text.length; left--) end = text.indexOf("\n", end) + 1;
  return end;
}

/** Reads CSV and its kin. */
export class TableReader implements RowReader {
  header: ByteText | undefined;
  private readonly path: string;
  private readonly wanted: readonly Wanted[];
  private readonly dialect: Dialect;
  private indexes: number[] | undefined;
  private headerCells: ByteText[] = [];
  /** Lines used up so far. */
  private line = 0;
  /** The start of a row whose quoted field goes on in the next chunk. */
  private unfinished = "";

  constructor(path: string, wanted: readonly Wanted[], dialect: Dialect) {
    this.path = path;
    this.wanted = wanted;
    this.dialect = dialect;
  }

  read(chunk: ByteText): Row[] {
    const text = this.unfinished + chunk;
    let start = afterLines(text, 0, this.dialect.skippedLines - this.line);
    this.line += countLineFeeds(text.slice(0, start));
    const rows: Row[] = [];
    // Without a quote an open field cannot end, and parsing it again for each chunk would take quadratic time.
    const records = this.unfinished && !chunk.includes('"') ? [] : this.parseWhole(text.slice(start));
    for (const cells of records) {
      const lines = cells.reduce((sum, cell) => sum + countLineFeeds(cell), 1);
      const raw = text.slice(start, afterLines(text, start, lines));
      if (lines > 1) this.checkQuotes(raw);
      const values = this.valuesOf(cells.map(trimmed), raw);
      if (values) rows.push({ values, raw, line: this.line + 1 });
      start += raw.length;
      this.line += lines;
    }
    this.unfinished = text.slice(start);
    if (this.unfinished.length > MAX_LINE_BYTES)
      throw errorAt(this.path, this.line + 1, `${UNCLOSED_QUOTE} within 64 MiB`);
    return rows;
  }

  finish(): void {
    if (this.unfinished) throw errorAt(this.path, this.line + 1, UNCLOSED_QUOTE);
  }

  /** The records that end within the text. */
  private parseWhole(text: ByteText): ByteText[][] {
    try {
      return parseText(text, this.dialect);
    } catch (error) {
      if (!isUnclosedQuote(error)) throw error;
      return error.records > 0 ? parseText(text, this.dialect, { to: error.records }) : [];
    }
  }

  /** Stray quotes are let pass within a line. One that swallows the following rows is not. */
  private checkQuotes(raw: ByteText): void {
    try {
      parseText(raw, this.dialect, { relax_quotes: false });
    } catch {
      throw errorAt(this.path, this.line + 1, UNCLOSED_QUOTE);
    }
  }

  /** Undefined for a blank row and for the header, which joined files repeat. */
  private valuesOf(cells: ByteText[], raw: ByteText): ByteText[] | undefined {
    if (cells.every((cell) => cell === "")) return undefined;
    if (!this.indexes) {
      const { hasHeader, width } = this.dialect;
      const names = hasHeader
        ? cells.map((cell) => decode(cell).trim())
        : Array.from({ length: width }, (_, i) => `${i + 1}`);
      this.indexes = this.wanted.map((column) => findColumn(this.path, column, names));
      if (hasHeader) [this.header, this.headerCells] = [raw, cells];
    }
    const { headerCells } = this;
    const mayBeHeader = cells === headerCells || (cells.length > 1 && cells.length === headerCells.length);
    if (mayBeHeader && cells.every((cell, i) => cell === headerCells[i])) return undefined;
    return this.indexes.map((index) => cells[index] ?? "");
  }
}
