// What each format implements. It finds rows and their wanted fields; keys, groups and times are made of those elsewhere.

import { SPACE } from "../bytes/ascii";
import type { ByteText } from "../text/byte-text";
import type { Passage } from "../text/passages";

const NO_BYTES = Buffer.alloc(0);

/** One row's wanted fields, as spans of bytes. An empty span is a field that the row lacks. */
export class Fields {
  readonly buffers: Buffer[];
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  /** For each field, set by a format that tells numbers from text. */
  readonly isNumber: boolean[];
  /** For each field, 1 if a row of a log has had a dash there. */
  readonly hasHadDash: Uint8Array;
  /** The line is not in its log's format, so a field that it lacks may be there all the same. */
  isMisfit = false;
  /** For each field, room for a value that is not in the input as it stands. */
  private readonly scratch: Buffer[];

  constructor(count: number) {
    this.buffers = new Array<Buffer>(count).fill(NO_BYTES);
    this.scratch = this.buffers.map(() => Buffer.alloc(256));
    this.starts = new Int32Array(count);
    this.ends = new Int32Array(count);
    this.isNumber = new Array<boolean>(count).fill(false);
    this.hasHadDash = new Uint8Array(count);
  }

  has(index: number): boolean {
    return this.ends[index] > this.starts[index];
  }

  set(index: number, buffer: Buffer, start: number, end: number): void {
    // Storing an object costs more than comparing it, and it is nearly always the same.
    if (this.buffers[index] !== buffer) this.buffers[index] = buffer;
    this.starts[index] = start;
    this.ends[index] = end;
  }

  clear(index: number): void {
    this.ends[index] = this.starts[index];
  }

  setText(index: number, text: ByteText): void {
    const { length } = text;
    if (this.scratch[index].length < length) this.scratch[index] = Buffer.allocUnsafeSlow(2 * length);
    const buffer = this.scratch[index];
    for (let i = 0; i < length; i++) buffer[i] = text.charCodeAt(i);
    this.set(index, buffer, 0, length);
  }

  /** A log writes a dash where it has no value. */
  setLogText(index: number, text: ByteText = ""): void {
    const isDash = text === "-";
    if (isDash) this.hasHadDash[index] = 1;
    this.setText(index, isDash ? "" : text);
  }

  /** Without the spaces at either end. */
  setTrimmed(index: number, buffer: Buffer, from: number, to: number): void {
    let start = from;
    let end = to;
    while (start < end && buffer[start] === SPACE) start++;
    while (start < end && buffer[end - 1] === SPACE) end--;
    this.set(index, buffer, start, end);
  }

  setTrimmedText(index: number, text: ByteText): void {
    this.setText(index, text);
    this.setTrimmed(index, this.buffers[index], 0, text.length);
  }
}

export interface RowSink {
  /** Filled before each call of `addRow`. */
  readonly fields: Fields;
  /** Names the bytes in which the rows lie, at most once in each call of a reader, before its first row. */
  begin(text: Buffer): void;
  /** `end` is just after the row's LF. False if the row was skipped for want of a field. */
  addRow(start: number, end: number, line: number): boolean;
  /** Lines, with their line ends, that say how to read the rows that follow. */
  addHeader(text: ByteText): void;
}

export interface FormatReader {
  /** Set by a format in which a column that no row has shows that it was misread: what the user should do then. */
  readonly advice?: string;
  /** The line that it is at, to which a RowError belongs. */
  readonly line: number;
  read(passage: Passage): void;
  /** Gives any last rows, and throws any error that only the end of the file shows. */
  finish(): void;
}

export const DOCKER_ADVICE = "it is Docker's JSON around the lines of a log. Pipe it through jq -j .log";
