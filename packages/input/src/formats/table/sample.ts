import { RowError } from "../../errors";
import { type ByteText, decode } from "../../text/byte-text";
import { isRule } from "./rule";
import { RecordScanner, type Style, UNFINISHED } from "./scanner";

export const SAMPLE_LINES = 200;

export interface SampleRow {
  /** Trimmed, and without the empty cells that spreadsheets pad short rows with. */
  cells: string[];
  /** How many cells it has with those. */
  width: number;
  /** The lines before it. */
  line: number;
  /** The lines up to its end. */
  nextLine: number;
}

/** A file's first rows, as one style reads them. Blank rows and rules are left out. */
export interface Sample {
  rows: SampleRow[];
  /** A quote stands where it is no more than text. */
  hasLooseQuote: boolean;
  endsInQuotes: boolean;
}

/** The start of a cell tells enough about it. */
const LONGEST_CELL = 1000;

function hasLooseQuote(scanner: RecordScanner, cells: readonly ByteText[]): boolean {
  const { quote } = scanner.style;
  const isLoose = (cell: ByteText, i: number): boolean =>
    quote !== undefined && scanner.isVerbatim(i) && cell.includes(quote);
  return scanner.hasStrayQuote || cells.some(isLoose);
}

export function sampleRows(lines: readonly ByteText[], firstLine: number, style: Style): Sample {
  const bytes = Buffer.from(`${lines.slice(firstLine).join("\n")}\n`, "latin1");
  const scanner = new RecordScanner(style);
  const sample: Sample = { rows: [], hasLooseQuote: false, endsInQuotes: false };
  try {
    for (let start = 0, line = firstLine; start < bytes.length; line += 1 + scanner.innerLines) {
      start = scanner.scan(bytes, start, true);
      sample.endsInQuotes = start === UNFINISHED;
      if (sample.endsInQuotes) break;
      const texts = Array.from({ length: scanner.count }, (_, cell) => scanner.text(bytes, cell));
      sample.hasLooseQuote ||= hasLooseQuote(scanner, texts);
      const trimmed = texts.map((text) => decode(text.slice(0, LONGEST_CELL)).trim());
      const cells = trimmed.slice(0, trimmed.findLastIndex((cell) => cell !== "") + 1);
      if (cells.length > 0 && !isRule(cells, sample.rows.length === 1))
        sample.rows.push({ cells, width: texts.length, line, nextLine: line + 1 + scanner.innerLines });
    }
  } catch (error) {
    // The reader reports the row, if this is the style that it gets.
    if (!(error instanceof RowError)) throw error;
  }
  return sample;
}

/** The commonest of some widths, the greater of a tie, and the share that have it. */
export function commonest(widths: readonly number[]): { width: number; share: number } {
  const counts = new Map<number, number>();
  for (const width of widths) counts.set(width, (counts.get(width) ?? 0) + 1);
  const [[width, count] = [0, 0]] = [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0]);
  return { width, share: count / (widths.length || 1) };
}
