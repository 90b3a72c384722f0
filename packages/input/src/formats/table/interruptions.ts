// What stands among a table's rows and is none of them.

import { BACKSLASH, DOT, MINUS } from "../../bytes/ascii";
import { RowError } from "../../errors";
import { quoted } from "../../text/byte-text";
import type { Dialect } from "./dialect";
import { judgeRow } from "./header";
import { isRule } from "./rule";

const COMMENT = /^#(\s|[#=-]{2}|$)/;
/** What databases print after the last row: a count, psql's timing, or the `\.` that ends PostgreSQL's COPY. */
const ROW_COUNT = /^\(\d+ rows?( affected)?\)$|^\d+ rows? (in set|selected)|^Time: [\d.,]+ ms\b|^\\\.$/;
/** Under a rule it may be in any language. */
const ANY_ROW_COUNT = /^\(\d+ \p{L}[\p{L} ]*\)$/u;

const FIRST_BYTES = Buffer.from("#(+");

/** Judging a row takes about as long as reading a thousand. A file with more gaps than this has them by habit. */
const MOST_GAPS_JUDGED = 100;

/** Skips rules, row counts and comments, and stops the run where another table starts. */
export class Interruptions {
  /** What parts the next row from the last. After a "note", the table goes on only if that is beyond doubt. */
  gap: "header" | "blank" | "note" | undefined;
  private readonly dialect: Dialect;
  private readonly hasComments: boolean;
  private hasRule = false;
  private judged = 0;

  constructor(dialect: Dialect) {
    this.dialect = dialect;
    // In a single column, "# 1" may be a value.
    this.hasComments = dialect.usualWidth > 1 || dialect.titles.some((line) => COMMENT.test(line));
  }

  /** False for nearly every row of the usual width, at a cost that each can bear. */
  mayConcern(bytes: Buffer, start: number): boolean {
    const first = bytes[start];
    if (this.gap !== undefined || (first === BACKSLASH && bytes[start + 1] === DOT)) return true;
    return first <= MINUS && (FIRST_BYTES.includes(first) || bytes[start + 1] === MINUS);
  }

  /** Whether a record that is not the header is to be skipped. */
  skips(all: readonly string[]): boolean {
    const cells = all.slice(0, all.findLastIndex(Boolean) + 1);
    const { gap } = this;
    if (isRule(cells, gap === "header")) {
      this.hasRule = true;
      return true;
    }
    const [first = ""] = cells;
    const isCount = cells.length === 1 && (ROW_COUNT.test(first) || (this.hasRule && ANY_ROW_COUNT.test(first)));
    const isComment =
      this.hasComments && COMMENT.test(first) && (cells.length === 1 || all.length !== this.dialect.usualWidth);
    if (isCount || isComment) {
      if (gap !== "header" || isCount) this.gap = "note";
      return true;
    }
    // A title may stand between a gap and the header below it.
    if (gap === "blank" && cells.length === 1 && this.dialect.usualWidth > 1) return false;
    this.gap = undefined;
    if (gap === "note" || (gap === "blank" && this.judged++ < MOST_GAPS_JUDGED)) this.refuseHeader(cells, gap);
    return false;
  }

  private refuseHeader(cells: string[], gap: "blank" | "note"): void {
    const { isHeader, isSure } = judgeRow({ cells }, this.dialect.firstRows);
    if (gap === "blank" ? !(isHeader && isSure && cells.length > 1) : isSure && !isHeader) return;
    const advice = "Save each table in a file of its own";
    throw new RowError(`another table seems to start here, with ${quoted(cells.join())}. ${advice}`);
  }
}
