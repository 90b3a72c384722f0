import { beforeLineEnd, CARRIAGE_RETURN, LINE_FEED, NUL, SPACE, TAB } from "../bytes/ascii";
import type { ByteText } from "../text/byte-text";
import { HOLE } from "../text/decode";
import type { Passage } from "../text/passages";
import type { FormatReader, RowSink } from "./format-reader";
import type { Source } from "./source";

function isBlank(bytes: Buffer, start: number, end: number): boolean {
  for (let at = start; at < end; at++) {
    if (bytes[at] !== SPACE && bytes[at] !== TAB && bytes[at] !== CARRIAGE_RETURN) return false;
  }
  return true;
}

/** The base of formats that have a row on each line that is not blank. */
export abstract class LineReader implements FormatReader {
  line = 0;
  protected readonly source: Source;
  protected readonly sink: RowSink;
  /** The present passage, in two forms with the same offsets: searching a string costs a third of searching a Buffer. */
  protected bytes: Buffer = Buffer.alloc(0);
  protected text: ByteText = "";

  constructor(source: Source, sink: RowSink) {
    this.source = source;
    this.sink = sink;
  }

  /** Fills the sink's fields from a line without its line end. False if the line is no row. */
  protected abstract readLine(start: number, end: number): boolean;

  read({ bytes }: Passage): void {
    const text = bytes.toString("latin1");
    this.bytes = bytes;
    this.text = text;
    this.sink.begin(bytes);
    let hole = text.indexOf(HOLE);
    for (let start = 0, next = 0, lineEnd = 0; start < bytes.length; start = next) {
      if (start === lineEnd) {
        lineEnd = text.indexOf("\n", start) + 1;
        this.line++;
      }
      // Rotation and crashes leave runs of NULs in logs. One within a line has cut it off, and another row follows.
      while (bytes[start] === NUL) start++;
      if (hole >= 0 && hole < start) hole = text.indexOf(HOLE, start);
      next = hole >= 0 && hole < lineEnd ? hole + 1 : lineEnd;
      if (next < lineEnd) bytes[hole] = LINE_FEED;
      const end = beforeLineEnd(bytes, next);
      if (!isBlank(bytes, start, end) && this.readLine(start, end)) this.sink.addRow(start, next, this.line);
    }
  }

  finish(): void {}
}
