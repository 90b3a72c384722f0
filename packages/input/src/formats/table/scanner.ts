import { CARRIAGE_RETURN, hasAt, LINE_FEED, SPACE } from "../../bytes/ascii";
import { doubled } from "../../bytes/doubled";
import { RowError } from "../../errors";
import type { ByteText } from "../../text/byte-text";

/** How a table separates its cells. The delimiter may take several bytes, and the others take one. */
export interface Style {
  delimiter: ByteText;
  /** Undefined if quotes are ordinary characters. */
  quote: ByteText | undefined;
  /** Makes a following quote, delimiter, line end or escape into text. A doubled quote needs none. */
  escape: ByteText | undefined;
}

/** What `scan` returns when the record goes on past the bytes. */
export const UNFINISHED = -1;

const MOST_CELLS = 1_000_000;
const NO_BYTE = -1;

// How a cell's value follows from its span.
/** The span is the value. */
const VERBATIM = 0;
/** The span is unquoted, and may hold escapes. */
const ESCAPED = 1;
/** The span is what lies between the quotes, and holds doubled quotes or escapes. */
const QUOTED = 2;
/** Text follows the closing quote, as in `"a"b`, so the quotes are part of the value. */
const STRAY = 3;

/**
 * Finds the cells of one record after another, as spans of bytes. It reads RFC 4180, lets spaces stand around a quoted
 * cell, and takes a quote that does not start a cell as text. The tests hold it equal to csv-parse.
 */
export class RecordScanner {
  readonly style: Style;
  /** The last record's cells. */
  count = 0;
  starts = new Int32Array(16);
  ends = new Int32Array(16);
  /** The line ends within it. */
  innerLines = 0;
  hasQuotedCell = false;
  /** One of its quoted cells has text after the closing quote. */
  hasStrayQuote = false;
  /** Such a cell spans lines, and so has most likely swallowed rows. */
  isBroken = false;
  /** After UNFINISHED: whether an open quote is the cause, and not an escaped line end. */
  endsInQuotes = false;
  private kinds = new Int32Array(16);
  private readonly delimiter: Buffer;
  private readonly quote: number;
  private readonly escape: number;
  private readonly padding: number;
  /** False if a cell without quotes cannot simply run to the next byte that starts the delimiter. */
  private readonly isSimple: boolean;
  /** Set by `findClosingQuote`. */
  private quotedLines = 0;
  private quotedKind = VERBATIM;

  constructor(style: Style) {
    this.style = style;
    this.delimiter = Buffer.from(style.delimiter, "latin1");
    this.quote = style.quote?.charCodeAt(0) ?? NO_BYTE;
    this.escape = style.escape === style.quote ? NO_BYTE : (style.escape?.charCodeAt(0) ?? NO_BYTE);
    this.padding = this.delimiter[0] === SPACE ? NO_BYTE : SPACE;
    this.isSimple = this.delimiter.length === 1 && this.escape === NO_BYTE;
  }

  /** Scans the record at `start` of bytes that end in LF, and returns where the next starts. `isLast` says that no more follow. */
  scan(bytes: Buffer, start: number, isLast: boolean): number {
    const { quote, padding, isSimple } = this;
    const delimiter = this.delimiter[0];
    const delimiterLength = this.delimiter.length;
    this.innerLines = 0;
    this.hasQuotedCell = this.hasStrayQuote = this.isBroken = false;
    for (let at = start, cell = 0; ; cell++, at += delimiterLength) {
      if (cell === this.kinds.length) this.grow();
      let byte = bytes[at];
      if (isSimple && byte !== quote && byte !== padding) {
        const first = at;
        while (byte !== delimiter && byte !== LINE_FEED) byte = bytes[++at];
        const hasCr = byte === LINE_FEED && at > first && bytes[at - 1] === CARRIAGE_RETURN;
        this.setCell(cell, first, hasCr ? at - 1 : at, VERBATIM);
      } else {
        at = this.scanCell(bytes, at, cell, isLast);
        if (at === UNFINISHED) return UNFINISHED;
        byte = bytes[at];
      }
      if (byte === LINE_FEED) {
        this.count = cell + 1;
        return at + 1;
      }
    }
  }

  /** True if the cell's span is its value, so that it needs no `text`. */
  isVerbatim(cell: number): boolean {
    return this.kinds[cell] === VERBATIM;
  }

  isQuoted(bytes: Buffer, cell: number): boolean {
    return bytes[this.starts[cell] - 1] === this.quote;
  }

  /** A cell's value, with any spaces around it. */
  text(bytes: Buffer, cell: number): ByteText {
    const [start, end, kind] = [this.starts[cell], this.ends[cell], this.kinds[cell]];
    if (kind === VERBATIM) return bytes.toString("latin1", start, end);
    if (kind !== STRAY) return this.unescape(bytes, start, end, kind === QUOTED);
    const close = this.findClosingQuote(bytes, start + 1);
    return this.style.quote + this.unescape(bytes, start + 1, close, true) + this.unescape(bytes, close, end, false);
  }

  /** Any cell at all. Returns the offset of the delimiter or LF after it. */
  private scanCell(bytes: Buffer, start: number, cell: number, isLast: boolean): number {
    let open = start;
    while (bytes[open] === this.padding) open++;
    if (bytes[open] === this.quote) {
      const close = this.findClosingQuote(bytes, open + 1);
      // After spaces, a quote opens the cell only if it is closed properly.
      const isCertain = open === start;
      if (close === UNFINISHED && (isCertain || !isLast)) {
        this.endsInQuotes = true;
        return UNFINISHED;
      }
      const end = close === UNFINISHED ? UNFINISHED : this.endAfterQuote(bytes, close + 1);
      if (end !== UNFINISHED || isCertain) {
        this.hasQuotedCell = true;
        this.innerLines += this.quotedLines;
      }
      if (end !== UNFINISHED) {
        this.setCell(cell, open + 1, close, this.quotedKind);
        return end;
      }
      if (isCertain) {
        this.hasStrayQuote = true;
        this.isBroken ||= this.quotedLines > 0;
        return this.scanUnquoted(bytes, start, close + 1, cell, STRAY);
      }
    }
    return this.scanUnquoted(bytes, start, start, cell, VERBATIM);
  }

  /** The delimiter or LF that follows a closing quote, or UNFINISHED if text does. */
  private endAfterQuote(bytes: Buffer, from: number): number {
    let at = from;
    while (bytes[at] === this.padding) at++;
    if (bytes[at] === CARRIAGE_RETURN && bytes[at + 1] === LINE_FEED) at++;
    return bytes[at] === LINE_FEED || hasAt(bytes, at, this.delimiter) ? at : UNFINISHED;
  }

  private findClosingQuote(bytes: Buffer, from: number): number {
    const { quote, escape: escapeByte } = this;
    this.quotedLines = 0;
    this.quotedKind = VERBATIM;
    for (let at = from; at < bytes.length; at++) {
      const byte = bytes[at];
      if (byte === quote && bytes[at + 1] !== quote) return at;
      if (byte === quote || byte === escapeByte) {
        this.quotedKind = QUOTED;
        if (bytes[++at] === LINE_FEED) this.quotedLines++;
      } else if (byte === LINE_FEED) {
        this.quotedLines++;
      }
    }
    return UNFINISHED;
  }

  /** Ends the cell that began at `start`, looking from `from` on. */
  private scanUnquoted(bytes: Buffer, start: number, from: number, cell: number, kind: number): number {
    let hasEscape = false;
    let at = from;
    for (; bytes[at] !== LINE_FEED && !hasAt(bytes, at, this.delimiter); at++) {
      if (bytes[at] !== this.escape) continue;
      hasEscape = true;
      if (bytes[++at] === LINE_FEED) this.innerLines++;
      if (at + 1 === bytes.length) {
        this.endsInQuotes = false;
        return UNFINISHED;
      }
    }
    const hasCr = bytes[at] === LINE_FEED && at > from && bytes[at - 1] === CARRIAGE_RETURN;
    this.setCell(cell, start, hasCr ? at - 1 : at, hasEscape && kind === VERBATIM ? ESCAPED : kind);
    return at;
  }

  /** An escape before any other byte stays, so that `a\nb` and `anb` are two values. */
  private unescape(bytes: Buffer, start: number, end: number, isQuoted: boolean): ByteText {
    const { quote, escape: escapeByte, delimiter } = this;
    const value = Buffer.allocUnsafe(end - start);
    let length = 0;
    for (let at = start; at < end; at++) {
      const next = at + 1 < end ? bytes[at + 1] : undefined;
      const isEscapable = next === quote || next === escapeByte || next === delimiter[0] || next === LINE_FEED;
      if ((bytes[at] === escapeByte && isEscapable) || (isQuoted && bytes[at] === quote)) at++;
      value[length++] = bytes[at];
    }
    return value.toString("latin1", 0, length);
  }

  private setCell(cell: number, start: number, end: number, kind: number): void {
    this.starts[cell] = start;
    this.ends[cell] = end;
    this.kinds[cell] = kind;
  }

  private grow(): void {
    if (this.kinds.length >= MOST_CELLS) throw new RowError("the row has more than the limit of 1,000,000 cells");
    [this.starts, this.ends, this.kinds] = [this.starts, this.ends, this.kinds].map((old) =>
      doubled(old).subarray(0, MOST_CELLS),
    );
  }
}
