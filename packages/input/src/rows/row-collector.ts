import { beforeLineEnd } from "../bytes/ascii";
import { Fields, type RowSink } from "../formats/format-reader";
import type { Source } from "../formats/source";
import type { Needs } from "../options";
import { type ByteText, quoted } from "../text/byte-text";
import { appendValues, foldCase } from "./keys";
import { RowBatch } from "./row-batch";

/** Reads the time in a span of bytes, on a line. */
export interface TimeParser {
  read(bytes: Buffer, start: number, end: number, line: number): number;
}

/** Makes keys, groups and times of the fields that one file's reader finds, and counts the rows that lack one. */
export class RowCollector implements RowSink {
  readonly fields: Fields;
  readonly batch: RowBatch;
  readonly source: Source;
  skipped = 0;
  /** Where the first skipped row is, and what it lacks. */
  firstSkipped = "";
  /** For each wanted column, 1 if some row has had it. */
  readonly found: Uint8Array;
  /** The first row's line, or 0 before there is one. */
  firstLine = 0;
  private readonly keyCount: number;
  private readonly groupCount: number;
  private readonly ignoresCase: boolean;
  private readonly marksNumbers: boolean;
  private readonly times: TimeParser | undefined;

  constructor(source: Source, { by = [], numbers = false }: Needs, times?: TimeParser) {
    this.source = source;
    this.batch = new RowBatch(source);
    this.fields = new Fields(source.wanted.length);
    this.found = new Uint8Array(source.wanted.length);
    this.keyCount = source.options.column?.length ?? 0;
    this.groupCount = by.length;
    this.ignoresCase = source.options.ignoreCase === true;
    this.marksNumbers = numbers;
    this.times = times;
  }

  begin(text: Buffer): void {
    this.batch.text = text;
  }

  addHeader(text: ByteText): void {
    this.batch.headers.push({ row: this.batch.count, text });
  }

  addRow(start: number, end: number, line: number): boolean {
    const { batch, fields, keyCount, groupCount } = this;
    if (this.firstLine === 0) this.firstLine = line;
    const lacking = this.firstLacking();
    if (lacking >= 0) {
      if (this.skipped++ === 0) {
        this.firstSkipped = `${this.source.place(line)} lacks ${quoted(this.source.wanted[lacking].name)}`;
      }
      return false;
    }
    const row = batch.count;
    batch.starts[row] = start;
    batch.ends[row] = end;
    batch.lines[row] = line;
    if (this.marksNumbers) batch.isNumber[row] = fields.firstIsNumber;
    if (this.times) {
      const index = keyCount + groupCount;
      batch.times[row] = this.times.read(fields.buffers[index], fields.starts[index], fields.ends[index], line);
    }
    if (groupCount > 0) {
      appendValues(batch.groups, fields, keyCount, groupCount);
      batch.groups.close();
    }
    if (keyCount > 0) appendValues(batch.keys, fields, 0, keyCount);
    else batch.keys.append(batch.text, start, beforeLineEnd(batch.text, end));
    if (this.ignoresCase && !foldCase(batch.keys)) {
      this.source.warn("case", line, "--ignore-case leaves text that is not UTF-8 as it is. Pass --encoding");
    }
    batch.keys.close();
    return true;
  }

  /** The wanted field for want of which the row is skipped, or -1. A key of several columns needs only one of them. */
  private firstLacking(): number {
    const { fields, found, keyCount } = this;
    let lacking = -1;
    let hasKey = keyCount === 0;
    for (let index = found.length - 1; index >= 0; index--) {
      if (fields.has(index)) {
        found[index] = 1;
        if (index < keyCount) hasKey = true;
      } else if (index >= keyCount) {
        lacking = index;
      }
    }
    return hasKey ? lacking : 0;
  }
}
