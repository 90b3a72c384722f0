// Warns of rows that contradict how a table is being read.
import { beforeLineEnd, PLUS, SPACE } from "../../bytes/ascii";
import { RowError } from "../../errors";
import { type ByteText, decode, quoted } from "../../text/byte-text";
import type { Source } from "../source";
import { DELIMITERS, type Dialect } from "./dialect";
import { RecordScanner, UNFINISHED } from "./scanner";

const BACKSLASH = "\\";
const FOOTER = /^((grand |sub)?totals?\b|sum$|summe$|gesamt|合计|总计|合計|總計|итого)/i;

/** The cells that a table's rows should have. */
export interface Width {
  all: number;
  /** Up to the header's last name. */
  named: number;
}

function hasCells(line: ByteText, delimiter: ByteText, count: number): boolean {
  return line.split(delimiter, count + 1).length === count;
}

/** The bare word, and then only figures. */
function isLabelledSum([label = "", ...figures]: readonly string[]): boolean {
  const isBare = FOOTER.exec(label)?.[0] === label.replace(/:$/, "");
  return isBare && figures.length > 0 && figures.every((cell) => /\d/.test(cell));
}

/** The flag to try when quotes have gone wrong in this text. */
export function quoteAdvice(raw: ByteText, { quote, escape: escapeMark }: Dialect["style"]): string {
  if (escapeMark === undefined && raw.includes(BACKSLASH + quote))
    return "If backslashes escape quotes, pass --escape '\\'";
  return "If quotes are plain text, pass --quote none";
}

export class Misfits {
  width: Width;
  private readonly source: Source;
  private readonly dialect: Dialect;
  private readonly scanner: RecordScanner;
  /** Reads a row as if backslashes escaped its quotes. Undefined where that is no question. */
  private readonly backslashed: RecordScanner | undefined;
  /** Whether the present passage has a backslash before a quote. */
  private hasBackslashedQuote = false;
  /** The wanted columns. */
  private indexes: readonly number[] = [];
  /** False if a cell too many cannot change the answer. */
  private mindsWidth = true;

  constructor(source: Source, dialect: Dialect, scanner: RecordScanner) {
    const { style, usualWidth } = dialect;
    this.source = source;
    this.dialect = dialect;
    this.scanner = scanner;
    this.width = { all: usualWidth, named: usualWidth };
    const isOpen = style.quote !== undefined && style.escape === undefined;
    this.backslashed = isOpen ? new RecordScanner({ ...style, escape: BACKSLASH }) : undefined;
  }

  /** Without a header, rows may be uneven by design. That matters only if it can shift or cut a wanted cell. */
  setColumns(indexes: readonly number[]): void {
    this.indexes = indexes;
    const canShift = indexes.some((index) => index > 0) || (indexes.length > 0 && this.width.all === 1);
    this.mindsWidth = this.dialect.hasHeader || (canShift && this.source.options.delimiter === undefined);
  }

  begin(bytes: Buffer): void {
    const { quote } = this.dialect.style;
    this.hasBackslashedQuote = this.backslashed !== undefined && bytes.includes(BACKSLASH + quote);
  }

  /** Looks at the record that was just scanned. */
  check(bytes: Buffer, start: number, end: number, line: number): void {
    const { scanner, width } = this;
    if (this.dialect.rule !== "") this.checkDrawn(bytes, start, end);
    const isQuoteSuspect = scanner.hasQuotedCell && this.hasBackslashedQuote;
    if (scanner.count === width.all && scanner.innerLines === 0 && !isQuoteSuspect) return;
    const raw = bytes.toString("latin1", start, end - 1);
    if (isQuoteSuspect && this.readsBetterWithBackslashes(bytes.subarray(start, end))) {
      const message = "a backslash seems to escape a quote here, and was read as text. Pass --escape '\\'";
      this.source.warn("escape", line, message);
    } else if (scanner.count > width.all) {
      this.checkWide(bytes, raw, line);
    } else if (scanner.hasQuotedCell) {
      if (scanner.innerLines > 0 || scanner.count < width.all) this.checkSwallowed(raw, line);
    } else if (scanner.count === 1) {
      this.checkUnsplit(raw, line);
    }
  }

  /** The table's last row, if it was counted. */
  checkLast(cells: readonly string[], line: number): void {
    const [first = ""] = cells.filter(Boolean);
    const hasGaps = cells.length < this.width.named || cells.slice(0, this.width.named).includes("");
    const isNote = cells.length === 1 && (first.startsWith("```") || (this.dialect.hasHeader && hasGaps));
    if (this.source.hasWarned("unsplit")) return;
    if (isNote || (hasGaps && FOOTER.test(first)) || isLabelledSum(cells)) {
      this.source.warn("footer", line, `the last row, ${quoted(first)}, looks like a footer, and was read as data`);
    }
  }

  /** A database quotes nothing in a table that it draws. Where a value goes on below, psql puts a + in the margin. */
  private checkDrawn(bytes: Buffer, start: number, end: number): void {
    const { scanner, dialect, indexes } = this;
    const fillsRule = beforeLineEnd(bytes, end) - start >= dialect.rule.length;
    const goesOn = (cell: number): boolean =>
      bytes[scanner.ends[cell] - 1] === PLUS && (cell < scanner.count - 1 || fillsRule);
    const isSplit = scanner.count > this.width.all && dialect.rule.includes("-+");
    const isPadded = bytes[start] === SPACE || dialect.isBoxed;
    if (isSplit || (isPadded && indexes.some((cell) => cell < scanner.count && goesOn(cell)))) {
      throw new RowError(
        `a value holds ${isSplit ? "a |" : "a line break"}, which this layout loses. Export it as CSV`,
      );
    }
  }

  private readsBetterWithBackslashes(record: Buffer): boolean {
    const { backslashed, scanner, width } = this;
    if (!backslashed || !record.includes(BACKSLASH + this.dialect.style.quote)) return false;
    const isSound = !scanner.hasStrayQuote && scanner.count === width.all && scanner.innerLines === 0;
    if (isSound || backslashed.scan(record, 0, true) === UNFINISHED) return false;
    return !backslashed.hasStrayQuote && (backslashed.count === width.all || scanner.hasStrayQuote);
  }

  private checkWide(bytes: Buffer, raw: ByteText, line: number): void {
    const { scanner, width, source } = this;
    if (!this.mindsWidth || source.hasWarned("wide")) return;
    let filled = scanner.count;
    while (filled > width.named && scanner.text(bytes, filled - 1).trim() === "") filled--;
    if (filled <= width.named) return;
    const counts = `${filled} cells where ${this.dialect.hasHeader ? "the header has" : "most have"} ${width.named}`;
    const mayBeDecimal = this.dialect.style.delimiter === "," && /\d,\d/.test(raw);
    const advice = `Check --delimiter, --quote and --escape${mayBeDecimal ? ", and put quotes around any decimal comma" : ""}`;
    source.warn("wide", line, `the row has ${counts}, so values may be in the wrong column. ${advice}`);
  }

  /** Two stray quotes make one cell of all that is between them. Then each line, read without quotes, is a whole row. */
  private checkSwallowed(raw: ByteText, line: number): void {
    const { source, width } = this;
    if (source.options.quote !== undefined || source.hasWarned("swallowed")) return;
    const { style } = this.dialect;
    const lines = raw.split("\n").filter((each) => each.trim() !== "");
    const rowLike = lines.filter((each) => hasCells(each, style.delimiter, width.all)).length;
    if (rowLike < 0.75 * lines.length) return;
    // An address of two lines has that shape by chance, but does not start both lines alike.
    const startsWithDigit = (each: ByteText): boolean => /^\W?\d/.test(each);
    if (lines.length === 2 && (width.all === 1 || startsWithDigit(lines[0]) !== startsWithDigit(lines[1]))) return;
    const taken = lines.length === 1 ? "the next cells" : `${lines.length} lines that look like rows`;
    source.warn("swallowed", line, `a quoted field takes in ${taken}. ${quoteAdvice(raw, style)}; if not, --quote '"'`);
  }

  private checkUnsplit(raw: ByteText, line: number): void {
    if (raw.startsWith("#") && this.indexes[0] === 0 && this.source.options.header !== false) {
      this.source.warn("comment", line, `${quoted(decode(raw))} may be a comment, and was read as data`);
    }
    if (this.source.options.delimiter !== undefined) return;
    const other = DELIMITERS.find((delimiter) => hasCells(raw, delimiter, this.width.all));
    if (other === undefined) return;
    const used = quoted(decode(this.dialect.style.delimiter));
    const message = `the row is separated by ${quoted(other)}, and the table by ${used}. Part the files, or pass --delimiter`;
    this.source.warn("unsplit", line, message);
  }
}
