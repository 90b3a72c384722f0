import type { Source } from "../formats/source";
import type { ByteText } from "../text/byte-text";
import { ByteList } from "./byte-list";
import type { Entries } from "./entries";

/** Text between the rows: a header, which says how to read them, or a row that has no key. */
export interface Aside {
  isHeader: boolean;
  /** The first row of the batch that comes after it. */
  row: number;
  text: ByteText;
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
