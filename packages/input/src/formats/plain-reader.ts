import { beforeLineEnd } from "../bytes/ascii";
import type { ByteText } from "../text/byte-text";
import type { Passage } from "../text/passages";
import type { FormatReader, RowSink } from "./format-reader";

/** Lines that have no columns. Each that is not empty is a row, unless it is the header. */
export class PlainReader implements FormatReader {
  line = 0;
  private readonly sink: RowSink;
  private readonly hasHeader: boolean;
  private header: ByteText | undefined;

  constructor(sink: RowSink, hasHeader: boolean) {
    this.sink = sink;
    this.hasHeader = hasHeader;
  }

  read({ bytes }: Passage): void {
    const text = bytes.toString("latin1");
    this.sink.begin(bytes);
    for (let start = 0, next = 0; start < bytes.length; start = next) {
      next = text.indexOf("\n", start) + 1;
      this.line++;
      const end = beforeLineEnd(bytes, next);
      if (end === start) continue;
      if (this.hasHeader && this.header === undefined) {
        this.header = text.slice(start, end);
        this.sink.addHeader(text.slice(start, next));
      }
      const isHeader = end - start === this.header?.length && text.startsWith(this.header, start);
      if (!isHeader) this.sink.addRow(start, next, this.line);
    }
  }

  finish(): void {}
}
