import type { Fields } from "../formats/format-reader";
import type { Source } from "../formats/source";
import type { ByteText } from "../text/byte-text";
import { ByteList } from "./byte-list";

/** Text between the rows: a header, which says how to read them, or a row that has no key. */
export interface Aside {
  isHeader: boolean;
  /** The first row of the batch that comes after it. */
  row: number;
  text: ByteText;
}

/**
 * A batch's rows for a command that remembers them by their positions. Every row that meets the conditions and has a time
 * is here, whatever else it lacks, so that asking for other columns moves none of them.
 */
export interface Entries {
  /** Names the file, from its first row on, by what outlasts its growth, renaming and compression. */
  readonly origin: string;
  readonly count: number;
  /** What tells each row from others: its text without its line end, or in Parquet its number. */
  readonly identities: ByteList;
  /** False for Parquet, whose rows have no gists. */
  readonly hasText: boolean;
  /** A weak hash of each row's text without its time. Rows that a machine repeats, such as health checks, share one. */
  readonly gists: number[];
  readonly times: number[];
  readonly lines: number[];
  /** The values of `by`, joined. Empty if the row lacks one. */
  readonly groups: ByteList;
  /** For each column, the same rows with its cells as their keys. An empty one is no value. */
  readonly columns: RowBatch[];
  /** Of the rows that it is shown, only the first counts. */
  noteFirstRow(text: Buffer, start: number, end: number): void;
  /** Parquet has no text to know a row by, and never grows. */
  noteWholeFile(): Promise<void>;
  add(batch: RowBatch, fields: Fields, start: number, end: number, line: number, time: number): void;
  clear(): void;
}

/** Rows as a command sees them, whatever their format. Entry i of each list is row i's. The next batch overwrites it. */
export class RowBatch {
  readonly keys = new ByteList();
  /** With `by`: each row's values, joined as a key's are. `splitValues` parts them. */
  readonly groups = new ByteList();
  /** With `time`: milliseconds since 1970, to the second. */
  readonly times: number[] = [];
  /** With `numbers`: true where the format itself says that the key is a number, and so has a decimal point. */
  readonly isNumber: boolean[] = [];
  readonly lines: number[] = [];
  /** Row i as it came, with its line end, is `text` from `starts[i]` to `ends[i]`. */
  text: Buffer = Buffer.alloc(0);
  readonly starts: number[] = [];
  readonly ends: number[] = [];
  asides: Aside[] = [];
  /** With `entries`. They are numbered apart from the rows above. */
  entries: Entries | undefined = undefined;
  /** The file that the rows are from. */
  readonly source: Source;

  constructor(source: Source) {
    this.source = source;
  }

  /** The lists of numbers may be longer than this. */
  get count(): number {
    return this.keys.count;
  }

  clear(): void {
    this.keys.clear();
    this.groups.clear();
    this.asides = [];
    this.entries?.clear();
  }
}
