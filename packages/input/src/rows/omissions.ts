import { UsageError } from "../errors";
import type { Fields } from "../formats/format-reader";
import type { Wanted } from "../options";
import { quoted } from "../text/byte-text";

/** A row that lacks one of these is left out. */
const NEEDED: readonly Wanted["option"][] = ["--column", "--by", "--time"];

/** What the rows of all the files lacked. One file may well be without a column that the others have. */
export class Omissions {
  /** For each wanted column, 1 if some row has had it. */
  readonly found: Uint8Array;
  count = 0;
  /** Where the first row that lacked a column is, and which it was. */
  first = "";
  /** Where the first row of all is, and whether any has met the conditions. */
  firstRow: string | undefined;
  hasMatches = false;
  private readonly wanted: readonly Wanted[];
  /** A log has had a dash in these, so they were in their place and the format is not at fault. */
  private readonly dashed = new Set<Wanted>();
  private advice: string | undefined;
  /** The lines that failed a condition because they do not fit their log's format, and where the first is. */
  private misfits = 0;
  private firstMisfit: string | undefined;

  constructor(wanted: readonly Wanted[]) {
    this.wanted = wanted;
    this.found = new Uint8Array(wanted.length);
  }

  addLog(advice: string, { hasHadDash }: Fields): void {
    this.advice ??= advice;
    for (const [index, column] of this.wanted.entries()) if (hasHadDash[index]) this.dashed.add(column);
  }

  addMisfit(place: string): void {
    this.misfits++;
    this.firstMisfit ??= place;
  }

  /** `verb` says what became of the rows that lacked a column, and `scope` where. */
  report(warn: (message: string) => void, verb: string, scope = ""): void {
    const { count, firstRow, dashed } = this;
    const absent = this.wanted.find(
      (column, i) => !this.found[i] && (NEEDED.includes(column.option) || !dashed.has(column)),
    );
    if (firstRow && this.advice && absent) {
      const advice = dashed.has(absent) ? "The log has a dash there, which is no value" : this.advice;
      throw new UsageError(`${firstRow}: ${absent.option}: no row has ${quoted(absent.name)}. ${advice}`);
    }
    if (count > 0)
      warn(`${verb} ${count} ${count === 1 ? "row" : "rows"} without a needed column (${this.first})${scope}`);
    if (this.misfits > 0) {
      const lines = this.misfits === 1 ? "1 line that does" : `${this.misfits} lines that do`;
      warn(`skipped ${lines} not fit the log's format, so that --where found no value (${this.firstMisfit})`);
    }
    if (firstRow && !this.hasMatches) warn("no row meets --where");
  }
}
