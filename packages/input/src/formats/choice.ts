// Chooses a file's reader from what the user says and, for the rest, from its first lines.

import { UsageError } from "../errors";
import { type Format, statedFormat } from "../options";
import type { ByteText } from "../text/byte-text";
import type { FormatReader, RowSink } from "./format-reader";
import { JsonLinesReader } from "./json/json-lines";
import { AccessLogReader, isAccessLogLine } from "./log/access-log";
import { LOG_FORMAT_ADVICE } from "./log/fields";
import { FormattedLogReader } from "./log/formatted-log";
import { KNOWN_LOGS } from "./log/known-logs";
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

/** A log is known by a time of day that words follow, or an epoch that fields do, before any of a table's delimiters. */
const LIKE_A_LOG =
  /^(?:\S+ +\| )?(?:[^,;|\t"]{0,200}?\d\d:\d\d:\d\d(?:[.,]\d+)?(?! GMT[+-]| [+-]\d{4} \w+ m=)[^\s,;|]{0,20}|\d{10}\.\d+)(?: +[^\s,;|]+){3}/;

function most(lines: readonly ByteText[], test: (line: ByteText) => boolean): boolean {
  return 2 * lines.filter(test).length > lines.length;
}

/** The name of the log that these lines are from. Others may stand among them, such as a server's notices. */
function knownLogOf(lines: readonly ByteText[]): string | undefined {
  for (const [name, { start }] of KNOWN_LOGS) {
    const fits = (line: ByteText): boolean => start.test(line);
    const isNotice = (line: ByteText): boolean => LIKE_A_LOG.test(line) && !isAccessLogLine(line);
    if (lines.some(fits) && most(lines, (line) => fits(line) || isNotice(line))) return name;
  }
  return undefined;
}

/** "unknown log" is text that is laid out neither as a table nor as a log that can be read without its format. */
function inferFormat(source: Source, lines: readonly ByteText[], filled: readonly ByteText[]): Format | "unknown log" {
  const [first = ""] = filled;
  const top = filled.slice(0, 10);
  if (/^\s*(\{\s*("|\}|$)|\[\s*(\{|$))/.test(first)) return "jsonl";
  if (isAccessLogLine(first) || isW3cLog(filled)) return "log";
  let other: Format | "unknown log" = "csv";
  if (most(top, (line) => line.startsWith('{"'))) other = "jsonl";
  else if (most(top, isAccessLogLine) || most(filled, isAccessLogLine) || knownLogOf(filled)) other = "log";
  else if (source.options.header === undefined && most(filled, (line) => LIKE_A_LOG.test(line))) other = "unknown log";
  // A table's cells may hold lines of a log.
  return other === "csv" || source.options.header || startsWithNames(source, lines) ? "csv" : other;
}

function openLog(source: Source, sink: RowSink, lines: readonly ByteText[]): FormatReader {
  if (isW3cLog(lines)) return new W3cLogReader(source, sink);
  const known = knownLogOf(lines);
  return known ? new FormattedLogReader(source, sink, known) : new AccessLogReader(source, sink);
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
  const filled = lines.filter((line) => line.trim() !== "");
  const isEnough = evidence === "whole" || lines.length >= ENOUGH_LINES || sample.length >= SAMPLE_BYTES;
  // What follows a W3C log's first directives may yet be its #Fields.
  const isPreamble = filled.every((line) =>
    /^#((Software|Version|Date|Start-Date|Remark):|\w*separator|\w+_field|path|open)/.test(line),
  );
  if (isPreamble && !isEnough) return undefined;

  const format = stated ?? inferFormat(source, lines, filled);
  if (format === "jsonl") return new JsonLinesReader(source, sink);
  if (format === "log") return openLog(source, sink, filled);
  if (!isEnough && evidence === "growing") return undefined;
  if (format === "unknown log") {
    const advice = `${LOG_FORMAT_ADVICE}. If it is a table, pass --delimiter`;
    throw new UsageError(`${source.place(1)}: it looks like a log, in a format that is not known. ${advice}`);
  }
  const dialect = inferDialect(lines, source);
  return isEnough || dialect.hasColumns ? new TableReader(source, sink, dialect) : undefined;
}
