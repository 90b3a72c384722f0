// Chooses a file's reader from what the user says and, for the rest, from its first lines.

import { type Format, statedFormat } from "../options";
import type { ByteText } from "../text/byte-text";
import type { FormatReader, RowSink } from "./format-reader";
import { JsonLinesReader } from "./json/json-lines";
import { AccessLogReader, isAccessLogLine } from "./log/access-log";
import { FormattedLogReader } from "./log/formatted-log";
import { isW3cLog, W3cLogReader } from "./log/w3c-log";
import { PlainReader } from "./plain-reader";
import type { Source } from "./source";
import { inferDialect } from "./table/dialect";
import { SAMPLE_LINES } from "./table/sample";
import { TableReader } from "./table/table-reader";

/** Whether more lines are on their way, are slow in coming, or will never come. */
export type Evidence = "growing" | "paused" | "whole";

/** No more than this is held back to judge by. */
export const SAMPLE_BYTES = 2 ** 24;

/** Enough to see past a table's title rows. */
const ENOUGH_LINES = 40;

function inferFormat(source: Source, lines: readonly ByteText[], filled: readonly ByteText[]): Format {
  const [first = ""] = filled;
  const top = filled.slice(0, 10);
  const mostly = (test: (line: ByteText) => boolean): boolean => 2 * top.filter(test).length > top.length;
  if (/^\s*(\{\s*("|\}|$)|\[\s*(\{|$))/.test(first)) return "jsonl";
  if (isAccessLogLine(first) || isW3cLog(filled)) return "log";
  const other = mostly((line) => line.startsWith('{"')) ? "jsonl" : mostly(isAccessLogLine) ? "log" : undefined;
  // A table's cells may hold lines of a log.
  return other && !source.options.header && !startsWithNames(source, lines) ? other : "csv";
}

function startsWithNames(source: Source, lines: readonly ByteText[]): boolean {
  const { isNamed, titles } = inferDialect(lines, source);
  return isNamed && titles.every((line) => line.trim() === "");
}

/** Undefined if it takes more lines to tell. `sample` starts the file. */
export function openReader(
  source: Source,
  sink: RowSink,
  sample: ByteText,
  evidence: Evidence,
): FormatReader | undefined {
  const { options, wanted } = source;
  const stated = statedFormat(options, wanted);
  if (stated === "lines") return new PlainReader(sink, options.header === true);
  if (options.logFormat !== undefined) return new FormattedLogReader(source, sink, options.logFormat);

  const lines = sample.split("\n", SAMPLE_LINES);
  const filled = lines.map((line) => line.replace(/^\0+/, "")).filter((line) => line.trim() !== "");
  const isEnough = evidence === "whole" || lines.length >= ENOUGH_LINES || sample.length >= SAMPLE_BYTES;
  // What follows a W3C log's first directives may yet be its #Fields.
  const isPreamble = filled.every((line) => /^#(Software|Version|Date|Start-Date|Remark):/.test(line));
  if (isPreamble && !isEnough) return undefined;

  const format = stated ?? inferFormat(source, lines, filled);
  if (format === "jsonl") return new JsonLinesReader(source, sink);
  if (format === "log") return isW3cLog(filled) ? new W3cLogReader(source, sink) : new AccessLogReader(source, sink);
  if (!isEnough && evidence === "growing") return undefined;
  const dialect = inferDialect(lines, source);
  return isEnough || dialect.hasColumns ? new TableReader(source, sink, dialect) : undefined;
}
