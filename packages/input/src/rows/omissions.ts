import { UsageError } from "../errors";
import type { FormatReader } from "../formats/format-reader";
import type { Wanted } from "../options";
import { quoted } from "../text/byte-text";
import type { RowCollector } from "./row-collector";

/** What the rows of all the files lacked. One file may well be without a column that the others have. */
export class Omissions {
  private readonly neverFound: Set<Wanted>;
  /** A log has had a dash in these, so they were in their place and the format is not at fault. */
  private readonly dashed = new Set<Wanted>();
  private skipped = 0;
  private firstSkipped = "";
  private remedy = "";
  /** The first rows of a format that gives advice. */
  private suspect: { place: string; advice: string } | undefined;

  constructor(wanted: readonly Wanted[]) {
    this.neverFound = new Set(wanted);
  }

  addFile({ source, fields, found, skipped, firstSkipped, firstLine }: RowCollector, reader: FormatReader): void {
    const { advice, hasUnclearLines } = reader;
    if (hasUnclearLines) this.remedy = `. ${advice}`;
    for (const [index, column] of source.wanted.entries()) {
      if (found[index]) this.neverFound.delete(column);
      if (fields.hasHadDash[index]) this.dashed.add(column);
    }
    if (advice && firstLine > 0) this.suspect ??= { place: source.place(firstLine), advice };
    this.skipped += skipped;
    this.firstSkipped ||= firstSkipped;
  }

  report(warn: (message: string) => void): void {
    const { skipped, suspect } = this;
    const [absent] = this.neverFound;
    if (suspect && absent) {
      const advice = this.dashed.has(absent) ? "The log has a dash there, which is no value" : suspect.advice;
      throw new UsageError(`${suspect.place}: ${absent.option}: no row has ${quoted(absent.name)}. ${advice}`);
    }
    if (skipped > 0) {
      warn(
        `skipped ${skipped} ${skipped === 1 ? "row" : "rows"} without a needed column (${this.firstSkipped})${this.remedy}`,
      );
    }
  }
}
