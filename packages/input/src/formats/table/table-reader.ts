import type { Passage } from "../../text/passages";
import type { FormatReader, RowSink } from "../format-reader";
import type { Source } from "../source";
import { type Dialect, inferDialect } from "./dialect";
import { SAMPLE_LINES } from "./sample";
import { Table } from "./table";

/** Reads CSV and its kin. */
export class TableReader implements FormatReader {
  private readonly source: Source;
  private readonly sink: RowSink;
  private table: Table;

  constructor(source: Source, sink: RowSink, dialect: Dialect) {
    this.source = source;
    this.sink = sink;
    this.table = new Table(source, sink, dialect, 0);
  }

  get line(): number {
    return this.table.line + 1;
  }

  read({ bytes, followsMark }: Passage): void {
    if (followsMark && this.table.line > 0 && this.table.unfinished.length === 0) this.startJoinedFile(bytes);
    this.table.read(bytes);
  }

  finish(): void {
    this.table.finish();
  }

  /** Some programs put a byte order mark before rows that they append, so only one before a header starts a new table. */
  private startJoinedFile(bytes: Buffer): void {
    const lines = bytes.toString("latin1").split("\n", SAMPLE_LINES);
    const dialect = inferDialect(lines, this.source);
    if (!dialect.isNamed && !(dialect.hasColumns && dialect.isHeaderDistinct)) return;
    this.table.finish();
    this.table = new Table(this.source, this.sink, dialect, this.table.line);
  }
}
