import { beforeLineEnd, LINE_FEED, SPACE } from "../../bytes/ascii";
import { RowError } from "../../errors";
import { decode, quoted } from "../../text/byte-text";
import { MAX_LINE_BYTES } from "../../text/lines";
import { findColumn } from "../columns";
import type { RowSink } from "../format-reader";
import type { Source } from "../source";
import type { Dialect } from "./dialect";
import { Interruptions } from "./interruptions";
import { Misfits, quoteAdvice } from "./misfits";
import { isNull } from "./nulls";
import { PlainRows } from "./plain-rows";
import { HeaderRepeats, TitleRepeats } from "./repeats";
import { RecordScanner, UNFINISHED } from "./scanner";
import { UnfinishedRecord } from "./unfinished";

const UNCLOSED_QUOTE = "a quoted field starts in this row and is not closed properly";

/** One table: a file's only one, or that of one of several joined files. */
export class Table {
  /** The file's lines that are used up. */
  line: number;
  readonly dialect: Dialect;
  readonly unfinished = new UnfinishedRecord();
  private readonly source: Source;
  private readonly sink: RowSink;
  private readonly scanner: RecordScanner;
  private readonly plainRows: PlainRows | undefined;
  private readonly misfits: Misfits;
  /** Undefined if the user says that every row is data. */
  private readonly interruptions: Interruptions | undefined;
  private readonly hasNulls: boolean;
  private readonly titles: TitleRepeats;
  private titlesLeft: number;
  private header: HeaderRepeats | undefined;
  /** The wanted columns, once the first row is known. */
  private indexes: number[] | undefined;
  /** The latest row, if it was counted. */
  private lastRow: { bytes: Buffer; line: number } | undefined;

  constructor(source: Source, sink: RowSink, dialect: Dialect, line: number) {
    this.source = source;
    this.sink = sink;
    this.dialect = dialect;
    this.line = line;
    this.scanner = new RecordScanner(dialect.style);
    this.plainRows = PlainRows.forStyle(dialect.style);
    this.misfits = new Misfits(source, dialect, this.scanner);
    this.interruptions = source.options.header === false ? undefined : new Interruptions(dialect);
    this.hasNulls = source.options.null === undefined;
    this.titles = new TitleRepeats(dialect.titles);
    this.titlesLeft = dialect.titles.length;
    // A missing column is an error, which says enough.
    if (dialect.doubt && dialect.hasColumns) source.warn("dialect", line + dialect.doubt.line, dialect.doubt.message);
  }

  read(passage: Buffer): void {
    const bytes = this.unfinished.continueWith(passage, this.scanner);
    if (bytes) this.readRecords(bytes, false);
    if (this.unfinished.length > MAX_LINE_BYTES) throw this.unclosed(this.unfinished.take(), " within 64 MiB");
  }

  finish(): void {
    if (this.unfinished.length > 0) this.readRecords(this.unfinished.take(), true);
    if (!this.lastRow) return;
    const { bytes, line } = this.lastRow;
    this.scanner.scan(bytes, 0, true);
    this.misfits.checkLast(this.cells(bytes), line);
  }

  private readRecords(bytes: Buffer, isLast: boolean): void {
    const { scanner } = this;
    this.sink.begin(bytes);
    this.misfits.begin(bytes);
    this.plainRows?.load(bytes);
    let start = this.skipTitles(bytes);
    let [lastStart, lastEnd, lastLine] = [0, 0, 0];
    while (start < bytes.length) {
      start = this.readPlainRows(bytes, start);
      const end = scanner.scan(bytes, start, isLast);
      if (end === UNFINISHED) break;
      if (scanner.isBroken) throw this.unclosed(bytes.subarray(start, end));
      if (!this.skipsBlank(bytes)) {
        lastStart = start;
        lastEnd = end;
        lastLine = this.readRecord(bytes, start, end) ? this.line + 1 : -1;
      }
      this.line += 1 + scanner.innerLines;
      start = end;
    }
    if (lastLine < 0) this.lastRow = undefined;
    if (lastLine > 0) this.lastRow = { bytes: Buffer.from(bytes.subarray(lastStart, lastEnd)), line: lastLine };
    if (start === bytes.length) return;
    if (isLast) throw this.unclosed(bytes.subarray(start));
    this.unfinished.keep(bytes.subarray(start), scanner);
  }

  /** Reads a run of plain rows, and returns where the scanner goes on. The last is left to it, as that may be a footer. */
  private readPlainRows(bytes: Buffer, first: number): number {
    const { plainRows, indexes, sink } = this;
    if (!plainRows || !indexes) return first;
    const { cellEnds } = plainRows;
    const { fields } = sink;
    const { width } = this.misfits;
    const cellsInRow = width.all;
    const lastRowsCell = (plainRows.find(first, cellsInRow) - 1) * cellsInRow;
    let start = first;
    // A joined file's header replaces the width, and with it the run.
    for (let cell = 0; cell < lastRowsCell && this.misfits.width === width; cell += cellsInRow) {
      const end = cellEnds[cell + cellsInRow - 1] + 1;
      const textEnd = beforeLineEnd(bytes, end);
      if (this.isOrdinary(bytes, start, Math.min(cellEnds[cell], textEnd), textEnd)) {
        for (let field = 0; field < indexes.length; field++) {
          const index = indexes[field];
          const from = index === 0 ? start : cellEnds[cell + index - 1] + 1;
          if (index >= cellsInRow) fields.clear(field);
          else this.setUnquoted(field, bytes, from, index === cellsInRow - 1 ? textEnd : cellEnds[cell + index]);
        }
        sink.addRow(start, end, this.line + 1);
      } else {
        this.scanner.scan(bytes, start, true);
        if (!this.skipsBlank(bytes)) this.readRecord(bytes, start, end);
      }
      this.line++;
      start = end;
    }
    return start;
  }

  /** True if a glance shows that the row is not blank, a header, a title or a note. */
  private isOrdinary(bytes: Buffer, start: number, firstCellEnd: number, end: number): boolean {
    if (firstCellEnd === start || bytes[start] === SPACE || this.interruptions?.mayConcern(bytes, start)) return false;
    return !this.header?.mayBeName(bytes, start, firstCellEnd) && !this.titles.mayBeTitle(end - start);
  }

  private skipTitles(bytes: Buffer): number {
    let start = 0;
    for (; this.titlesLeft > 0 && start < bytes.length; this.titlesLeft--, this.line++) {
      start = bytes.indexOf(LINE_FEED, start) + 1;
    }
    return start;
  }

  private unclosed(record: Buffer, limit = ""): RowError {
    if (!this.scanner.isBroken && !this.scanner.endsInQuotes)
      return new RowError(`--escape keeps this row from ending${limit}`);
    const firstLine = record.toString("latin1", 0, record.indexOf(LINE_FEED));
    return new RowError(`${UNCLOSED_QUOTE}${limit}. ${quoteAdvice(firstLine, this.dialect.style)}`);
  }

  private skipsBlank(bytes: Buffer): boolean {
    const { starts, ends, count } = this.scanner;
    for (let cell = 0; cell < count; cell++) {
      for (let at = starts[cell]; at < ends[cell]; at++) if (bytes[at] !== SPACE) return false;
    }
    if (this.interruptions && this.indexes) this.interruptions.gap ??= "blank";
    return true;
  }

  /** The scanned record's values, as text. */
  private cells(bytes: Buffer): string[] {
    return Array.from({ length: this.scanner.count }, (_, cell) => decode(this.scanner.text(bytes, cell)).trim());
  }

  /** True if the record was counted as a row. */
  private readRecord(bytes: Buffer, start: number, end: number): boolean {
    const { scanner, header, interruptions } = this;
    if (!this.indexes && this.dialect.hasHeader) return this.takeHeader(bytes, start, end);
    this.indexes ??= this.findColumns();
    if (header?.mayBeName(bytes, scanner.starts[0], scanner.ends[0]) && this.isHeaderAgain(header, bytes, start, end)) {
      return false;
    }
    if (header && this.titles.isTitle(bytes, start, beforeLineEnd(bytes, end))) return false;
    const isSuspect = scanner.count !== this.misfits.width.all || interruptions?.mayConcern(bytes, start);
    if (isSuspect && interruptions?.skips(this.cells(bytes))) return false;
    this.misfits.check(bytes, start, end, this.line + 1);
    const { indexes } = this;
    for (let field = 0; field < indexes.length; field++) this.setField(field, bytes, indexes[field]);
    return this.sink.addRow(start, end, this.line + 1);
  }

  private setField(field: number, bytes: Buffer, cell: number): void {
    const { scanner } = this;
    const { fields } = this.sink;
    const start = scanner.starts[cell];
    const end = scanner.ends[cell];
    if (cell >= scanner.count) fields.clear(field);
    else if (!scanner.isQuoted(bytes, cell) && (scanner.isVerbatim(cell) || isNull(bytes, start, end)))
      this.setUnquoted(field, bytes, start, end);
    else if (scanner.isVerbatim(cell)) fields.setTrimmed(field, bytes, start, end);
    else fields.setTrimmedText(field, scanner.text(bytes, cell));
  }

  private setUnquoted(field: number, bytes: Buffer, start: number, end: number): void {
    const { fields } = this.sink;
    fields.setTrimmed(field, bytes, start, end);
    if (this.hasNulls && isNull(bytes, fields.starts[field], fields.ends[field])) fields.clear(field);
  }

  private findColumns(header?: readonly string[]): number[] {
    const margin = this.dialect.isBoxed ? 1 : 0;
    const names = header?.slice(margin) ?? Array.from({ length: this.dialect.width - margin }, (_, i) => `${i + 1}`);
    const indexes = this.source.wanted.map((column) => margin + findColumn(this.source.path, column, names));
    this.misfits.setColumns(indexes);
    return indexes;
  }

  private takeHeader(bytes: Buffer, start: number, end: number): false {
    const { starts, ends } = this.scanner;
    const names = this.cells(bytes);
    const spans = names.map((_, cell) => bytes.subarray(starts[cell], ends[cell]));
    this.header = new HeaderRepeats(spans, names);
    this.misfits.width = { all: names.length, named: names.findLastIndex(Boolean) + 1 };
    this.indexes = this.findColumns(names);
    if (this.interruptions) this.interruptions.gap = "header";
    this.sink.addHeader(bytes.toString("latin1", start, end));
    return false;
  }

  /** Takes the record as the header of a joined file, if it is one. */
  private isHeaderAgain(header: HeaderRepeats, bytes: Buffer, start: number, end: number): boolean {
    const { source, line } = this;
    const cells = this.cells(bytes);
    const likeness = header.compare(cells);
    if (!likeness) return false;
    // Among words, a row may hold a few of the names by chance.
    const fewestNames = header.isSpeltAs(cells) ? 2 : 3;
    if (likeness === "similar" || (!this.dialect.isHeaderDistinct && this.misfits.width.named < fewestNames)) {
      const advice = "If files were joined here, name them one by one";
      source.warn(
        "repeat",
        line + 1,
        `the row ${quoted(cells.join())} is like the header, and was read as data. ${advice}`,
      );
      return false;
    }
    if (!this.titles.wereAllSeen()) {
      const advice = "Name the files one by one";
      source.warn(
        "titles",
        line + 1,
        `the header comes again, and any new titles above it were read as rows. ${advice}`,
      );
    }
    if (this.interruptions) this.interruptions.gap = "header";
    if (likeness === "rearranged") this.takeHeader(bytes, start, end);
    return true;
  }
}
