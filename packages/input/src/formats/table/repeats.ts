// Recognises the header and titles of a table when they come again, as they do in files that were joined end to end.
import { SPACE } from "../../bytes/ascii";
import type { ByteText } from "../../text/byte-text";
import { looseName } from "../columns";

/** The bit in which an ASCII letter's cases differ. */
const CASE_BIT = 32;
const OUTLINES = 2 ** 14;

/** A number that is the same for a name in any case, and that few other cells have. */
function outlineOf(bytes: Buffer, from: number, to: number): number {
  let start = from;
  let end = to;
  while (start < end && bytes[start] === SPACE) start++;
  while (start < end && bytes[end - 1] === SPACE) end--;
  if (start === end) return 0;
  const firstAndLast = 131 * (bytes[start] | CASE_BIT) + (bytes[end - 1] | CASE_BIT);
  return (31 * firstAndLast + end - start) & (OUTLINES - 1);
}

export class HeaderRepeats {
  private readonly names: readonly string[];
  private readonly spellings: readonly string[];
  private readonly hasOutline = new Uint8Array(OUTLINES);

  /** `cells` are the header's spans as they stand in the file, and `names` their values. */
  constructor(cells: readonly Buffer[], names: readonly string[]) {
    this.spellings = names;
    this.names = names.map(looseName);
    for (const cell of cells) this.hasOutline[outlineOf(cell, 0, cell.length)] = 1;
  }

  /** False for nearly every cell that is not one of the names, at a cost that each row can bear. */
  mayBeName(bytes: Buffer, start: number, end: number): boolean {
    return this.hasOutline[outlineOf(bytes, start, end)] === 1;
  }

  isSpeltAs(cells: readonly string[]): boolean {
    return this.spellings.every((name, i) => name === (cells[i] ?? ""));
  }

  /**
   * "same" if the cells are the header's in its order, "rearranged" if they are in another or among more,
   * and "similar" if most of them are its names, as when a column was dropped or renamed.
   */
  compare(cells: readonly string[]): "same" | "rearranged" | "similar" | undefined {
    const { names } = this;
    const loose = cells.map(looseName);
    const isSame = loose.every((cell, i) => cell === (names[i] ?? "")) && !names.slice(loose.length).some(Boolean);
    if (isSame) return "same";
    const present = new Set(loose);
    const filled = names.filter(Boolean);
    const shared = filled.filter((name) => present.has(name)).length;
    if (shared < 2) return undefined;
    if (shared === filled.length) return "rearranged";
    return 2 * shared > loose.filter(Boolean).length ? "similar" : undefined;
  }
}

export class TitleRepeats {
  private readonly titles: ReadonlySet<ByteText>;
  private readonly lengths: ReadonlySet<number>;
  /** The titles that have come again since the last header. */
  private seen = 0;

  constructor(lines: readonly ByteText[]) {
    const filled = lines.filter((line) => /[^\s,;|"]/.test(line));
    this.titles = new Set(filled.map((line) => line.replace(/\r$/, "")));
    this.lengths = new Set([...this.titles].map(({ length }) => length));
  }

  mayBeTitle(length: number): boolean {
    return this.lengths.size > 0 && this.lengths.has(length);
  }

  isTitle(bytes: Buffer, start: number, end: number): boolean {
    if (!this.mayBeTitle(end - start)) return false;
    const isTitle = this.titles.has(bytes.toString("latin1", start, end));
    if (isTitle) this.seen++;
    return isTitle;
  }

  /** At a repeated header: true if it had the first one's titles above it, so that no other was taken for a row. */
  wereAllSeen(): boolean {
    const { seen } = this;
    this.seen = 0;
    return seen >= this.titles.size;
  }
}
