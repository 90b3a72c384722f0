// From a reader's batches to rows that stand alone, with their numbers read.
import {
  type ByteText,
  type Entries,
  InputError,
  type NumberOptions,
  NumberReader,
  quoted,
  type RowBatch,
  type Wanted,
} from "@pds/input";
import { BatchHasher } from "../aggregating/hashes";
import { warn } from "../printing/output";

export interface Row {
  readonly hash: number;
  /** Equal for rows that differ only in their time. */
  readonly gist: number;
  readonly time: number;
  /** The values of --by. Empty if it lacks one. */
  readonly group: ByteText;
  /** For each column: its number, its text if it is for --top, or undefined if it has none. */
  readonly cells: (number | ByteText | undefined)[];
}

const NO_CELLS: Row["cells"] = [];

/** Rows wait while a number such as 1,234 does, for another that shows the file's decimal mark. */
const MOST_WAITING = 100_000;

/** A column with this many words and no number is the wrong one. That is found before anything of it is written. */
const MOST_WORDS = 10_000;

export class RowMaker {
  private readonly hasher = new BatchHasher();
  /** Undefined for a column of text. */
  private readonly readers: (NumberReader | undefined)[];
  private waiting: Row[] = [];
  private source: RowBatch["source"] | undefined = undefined;

  constructor(columns: readonly Wanted[], options: NumberOptions) {
    this.readers = columns.map((column, i) => {
      if (column.option === "--top") return undefined;
      const take = (row: number, value: number, line: number): void => {
        if (column.option === "--sum") this.checkAmount(column, value, line);
        this.waiting[row].cells[i] = value;
      };
      return new NumberReader({ ...options, column: [column.name], isWhole: column.option === "--sum" }, take, warn);
    });
  }

  /** The rows that are ready, in order. */
  add(batch: RowBatch): Row[] {
    const { count, identities, gists, times, groups, columns } = batch.entries as Entries;
    const { readers, waiting } = this;
    this.source = batch.source;
    const hashes = this.hasher.hash(identities);
    const places = new Int32Array(count);
    const textsAt = (row: number): Row["cells"] =>
      columns.map(({ keys }, i) => (readers[i] ? undefined : keys.textAt(row) || undefined));
    for (let row = 0; row < count; row++) {
      const cells = columns.length > 0 ? textsAt(row) : NO_CELLS;
      const group = groups.length > 0 ? groups.textAt(row) : "";
      places[row] = waiting.push({ hash: hashes[2 * row], gist: gists[row], time: times[row], group, cells }) - 1;
    }
    for (const [i, reader] of readers.entries()) {
      reader?.read(columns[i], places);
      reader?.refuseIfNone(MOST_WORDS);
    }
    return waiting.length < MOST_WAITING && readers.some((reader) => reader?.isWaiting) ? [] : this.release();
  }

  /** All that wait, at the end of a file. */
  release(): Row[] {
    for (const reader of this.readers) reader?.stopWaiting();
    const ready = this.waiting;
    this.waiting = [];
    return ready;
  }

  /** At the end of a file: a column that has had only words is refused before the file's last rows are written. */
  refuseWords(): void {
    for (const reader of this.readers) reader?.refuseIfNone(1);
  }

  /** Warns of the cells that were skipped. */
  finish(): void {
    for (const reader of this.readers) reader?.finish();
  }

  private checkAmount({ name }: Wanted, value: number, line: number): void {
    if (Number.isSafeInteger(value) && value >= 0) return;
    const advice = value > 0 && value < Number.MAX_SAFE_INTEGER ? ". Use a smaller unit, such as cents" : "";
    const fault = `--sum adds whole numbers from 0 to 2^53 - 1, and ${quoted(name)} is ${value}`;
    throw new InputError(`${this.source?.place(line)}: ${fault}${advice}`);
  }
}
