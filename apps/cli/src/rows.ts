import { accessSync, constants } from "node:fs";
import { explainSystemError, nameOf, readLines } from "@pds/input";
import { UsageError } from "./errors";
import { accessLogReader, isAccessLogLine } from "./formats/access-log";
import { detectDialect, FEWEST_SAMPLE_LINES } from "./formats/dialect";
import { jsonLinesReader } from "./formats/json-lines";
import type { Row, RowReader, Wanted } from "./formats/reader";
import { TableReader } from "./formats/table";
import { advanceProgress, tell } from "./output";
import type { ByteText } from "./text";

export const FORMATS = ["lines", "csv", "tsv", "jsonl", "log"] as const;

export interface FormatOptions {
  format?: (typeof FORMATS)[number];
  /** Whether a table's first row names its columns. Detected if not given. */
  header?: boolean;
}

export interface RowBatch {
  path: string;
  header: ByteText | undefined;
  rows: Row[];
}

const SAMPLE_LINES = 200;
/** Rows die young if they come in small batches, which keeps the heap small. */
const BATCH_BYTES = 2 ** 16;

/** The files to read. A misspelt last one is reported before hours go into the first. */
export function inputsOf(files: readonly string[]): readonly string[] {
  for (const path of files) {
    try {
      if (path !== "-") accessSync(path, constants.R_OK);
    } catch (error) {
      throw explainSystemError(error, path);
    }
  }
  return files.length > 0 ? files : ["-"];
}

export async function* chunksOf(path: string): AsyncIterable<Buffer> {
  for await (const chunk of readLines(path)) {
    advanceProgress(chunk.length);
    yield chunk;
  }
}

/** True if each line is an item, with no need to parse it. */
export function isWholeLines(wanted: readonly Wanted[], { format }: FormatOptions): boolean {
  if (format === "lines" && wanted.length > 0)
    throw new UsageError(`${wanted[0].option} needs columns, which --format lines has not`);
  return wanted.length === 0 && (format === undefined || format === "lines");
}

/** Undefined if more lines are needed to tell. */
function readerFor(
  path: string,
  sample: ByteText,
  wanted: readonly Wanted[],
  options: FormatOptions,
  isAll: boolean,
): RowReader | undefined {
  const lines = sample.split("\n", SAMPLE_LINES);
  const filled = lines.filter((line) => line.trim() !== "").slice(0, 10);
  const mostly = (test: (line: ByteText) => boolean): boolean => 2 * filled.filter(test).length > filled.length;
  const isJson = /^\s*(\{\s*("|\}|$)|\[\s*(\{|$))/.test(filled[0] ?? "") || mostly((line) => line.startsWith('{"'));
  const isLog = isAccessLogLine(filled[0] ?? "") || mostly(isAccessLogLine);
  const format = options.format ?? (isJson ? "jsonl" : isLog ? "log" : "csv");
  if (format === "jsonl") return jsonLinesReader(path, wanted);
  if (format === "log") return accessLogReader(path, wanted);
  if (!isAll && lines.length < FEWEST_SAMPLE_LINES && sample.length < 2 ** 24) return undefined;
  const dialect = detectDialect(lines, wanted, format === "tsv");
  return new TableReader(path, wanted, { ...dialect, hasHeader: options.header ?? dialect.hasHeader });
}

async function* rowsOf(path: string, wanted: readonly Wanted[], options: FormatOptions): AsyncIterable<RowBatch> {
  let reader: RowReader | undefined;
  let text = "";
  for await (const chunk of chunksOf(path)) {
    for (let start = 0, end = 0; start < chunk.length; start = end) {
      end = chunk.indexOf(10, Math.min(start + BATCH_BYTES, chunk.length - 1)) + 1;
      text += chunk.toString("latin1", start, end);
      reader ??= readerFor(path, text, wanted, options, false);
      if (!reader) continue;
      yield { path, rows: reader.read(text), header: reader.header };
      text = "";
    }
  }
  reader ??= readerFor(path, text, wanted, options, true) as RowReader;
  yield { path, rows: reader.read(text), header: reader.header };
  reader.finish();
}

/** The rows that have every wanted column. The others are counted in one warning at the end. */
export async function* readRows(
  paths: readonly string[],
  wanted: readonly Wanted[],
  options: FormatOptions,
): AsyncIterable<RowBatch> {
  let skipped = 0;
  let firstSkipped = "";
  for (const path of paths) {
    for await (const batch of rowsOf(path, wanted, options)) {
      const rows = batch.rows.filter(({ values, line }) => {
        const lacking = values.indexOf("");
        if (lacking >= 0 && skipped++ === 0) firstSkipped = `${nameOf(path)}:${line} lacks "${wanted[lacking].name}"`;
        return lacking < 0;
      });
      yield { ...batch, rows };
    }
  }
  if (skipped > 0)
    tell(`warning: skipped ${skipped} ${skipped === 1 ? "row" : "rows"} without a needed column (${firstSkipped})`);
}
