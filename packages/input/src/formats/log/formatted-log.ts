// Reads a log by the --log-format that the user gives. Each field ends at the text that follows it, with no backtracking.

import { UsageError } from "../../errors";
import { type ByteText, decode, quoted } from "../../text/byte-text";
import type { RowSink } from "../format-reader";
import type { Source } from "../source";
import { closingQuote } from "./fields";
import { KNOWN_LOGS, type KnownLog } from "./known-logs";
import { isClientField, logColumn } from "./log-columns";
import { type LogFormat, parseLogFormat, type Variable } from "./log-format";
import { LogReader } from "./log-reader";

/** Where a field that starts at `start` ends, or -1 if the line does not fit. */
type EndFinder = (line: ByteText, start: number) => number;

/** What the value of a variable starts with, where that parts it from one right before it. */
const OPENERS = new Map([
  ["query_string", /\?| |"|$/g],
  ["is_args", /\?| |"|$/g],
  ["request_uri", /\/|$/g],
  ["uri", /\/|$/g],
  ["captured_headers", / |$/g],
]);

/** The first space that is not inside a list, such as `a, b` or nginx's `a : b` for upstreams. */
const WORD_END = /(?<!,| :) (?!: )|$/g;

function search(pattern: RegExp, line: ByteText, start: number): number {
  pattern.lastIndex = start;
  return pattern.exec(line)?.index ?? -1;
}

function afterRepeats(separator: ByteText, repeats: number): EndFinder {
  return (line, start) => {
    let at = start;
    for (let left = repeats; left > 0 && at >= 0; left--) {
      at = line.indexOf(separator, at);
      if (at >= 0) at += separator.length;
    }
    return at < 0 ? -1 : line.indexOf(separator, at);
  };
}

/** An unquoted request has two spaces of its own, unless it is a dash. */
function requestEnd(line: ByteText, start: number): number {
  return line.startsWith("- ", start) ? start + 1 : afterRepeats(" ", 2)(line, start);
}

/** For a field whose own quotes may not be escaped. */
function quoteBefore(following: RegExp): EndFinder {
  return (line, start) => {
    const end = search(following, line, start);
    return end < 0 ? closingQuote(line, start) : end;
  };
}

function clientEnd(after: ByteText): EndFinder {
  return (line, start) => {
    const wordEnd = search(WORD_END, line, start);
    // An IPv6 address has colons of its own.
    const end =
      after === ":" ? line.lastIndexOf(":", wordEnd) : line.indexOf(after, after[0] === " " ? wordEnd : start);
    return end >= start && end <= wordEnd ? end : -1;
  };
}

/** Undefined if nothing parts the variable from the next. */
function endFinder(variable: Variable, before: ByteText, next: Variable | undefined): EndFinder | undefined {
  const { name, example, after } = variable;
  if (before.endsWith('"') && after.startsWith('"')) return closingQuote;
  if (after === "" && !next) {
    const hasSpaces = example.includes(" ") || /^(request$|http_|sent_http_)/.test(name);
    return hasSpaces ? (line) => line.length : (line, start) => search(WORD_END, line, start);
  }
  if (after === "") {
    if (name === "is_args") return (line, start) => (line[start] === "?" ? start + 1 : start);
    const opener = OPENERS.get(next?.name ?? "");
    return opener && ((line, start) => search(opener, line, start));
  }
  if (isClientField(name)) return clientEnd(after);
  if (after === " " && name === "request") return requestEnd;
  if (after === " " && name.startsWith("upstream_")) return (line, start) => search(WORD_END, line, start);
  if (name === "remote_user" && after === " [") return userEnd;
  return afterRepeats(after, example.split(after).length - 1);
}

const TIME_START = / \[(?=\d\d\/\w{3}\/\d{4}:|\d{4}-\d\d-\d\d)/g;

/** A user's name may hold spaces and brackets. One that ends in the next field's dash shows a field too many. */
function userEnd(line: ByteText, start: number): number {
  const beforeTime = search(TIME_START, line, start);
  const end = beforeTime < 0 ? line.indexOf(" [", start) : beforeTime;
  return end - 2 > start && line.startsWith(" -", end - 2) ? -1 : end;
}

export class FormattedLogReader extends LogReader {
  readonly advice =
    "Check that --log-format is the one that wrote this log, with a variable for each word of any prefix";
  private readonly known: KnownLog | undefined;
  private readonly format: LogFormat;
  private readonly finders: EndFinder[];
  /** A line that fits up to here is a row, whatever follows. */
  private readonly fewestFields: number;
  /** The last line, how many values it has, and where each is. */
  private row = "";
  private found = 0;
  private readonly starts: number[] = [];
  private readonly ends: number[] = [];

  constructor(source: Source, sink: RowSink, logFormat: string) {
    super(source, sink);
    this.known = KNOWN_LOGS.get(logFormat.toLowerCase());
    this.format = parseLogFormat(this.known?.format ?? logFormat);
    sink.fields.isNumber.fill(this.known !== undefined);
    const { before, variables } = this.format;
    const afterAgent = this.known?.afterAgent;
    const finders = variables.map((variable, i) =>
      afterAgent && /user_agent$|^agent$/.test(variable.name)
        ? quoteBefore(afterAgent)
        : endFinder(variable, variables[i - 1]?.after ?? before, variables[i + 1]),
    );
    const names = variables.map(({ name }) => name);
    this.setNames(
      names,
      variables.map(({ spelling }) => spelling),
    );
    const joined = this.columns.find(
      (column) => column && finders.slice(Math.max(0, column.index - 1), column.index + 1).includes(undefined),
    );
    if (joined) throw new UsageError(`nothing in --log-format parts ${quoted(joined.name)} from its neighbour`);
    // Of variables that run together, the last takes all their text.
    this.finders = finders.map((finder) => finder ?? ((_, start) => start));
    this.fewestFields = (logColumn("time", names)?.index ?? names.length - 1) + 1;
  }

  protected readLine(start: number, end: number): boolean {
    this.row = this.formattedPart(this.lineAt(start, end));
    const found = this.split(this.row);
    this.found = found >= this.fewestFields ? found : 0;
    this.sink.fields.isMisfit = this.known !== undefined && this.found === 0;
    return this.setFields();
  }

  protected valueAt(index: number): ByteText {
    const value = index < this.found ? this.row.slice(this.starts[index], this.ends[index]) : "";
    // This is what a load balancer writes for a step that did not take place.
    return this.known && value === "-1" ? "-" : value;
  }

  /** A known log's line may end after any field, so it gets the space that would come before the next. */
  private formattedPart(line: ByteText): ByteText {
    if (!this.known) return line;
    const start = line.search(this.known.start);
    if (start < 0) return "";
    let part = `${line.slice(start)} `;
    for (const [pattern, replacement] of this.known.repairs ?? []) part = part.replace(pattern, replacement);
    return part;
  }

  /** Finds the values, and returns how many the line has. */
  private split(line: ByteText): number {
    const { before, variables } = this.format;
    if (!line.startsWith(before)) return this.misfit(line, 0, 0);
    let at = before.length;
    for (let index = 0; index < variables.length; index++) {
      const { after } = variables[index];
      const end = this.finders[index](line, at);
      // The line may have been cut off inside a quoted field.
      const isCutOff = end === line.length && after.startsWith('"');
      if (end < 0) return this.misfit(line, at, index);
      this.starts[index] = at;
      this.ends[index] = end;
      if (isCutOff && index === variables.length - 1) return index + 1;
      if (!line.startsWith(after, end)) {
        const isQuoted = after.startsWith('"');
        const hasStrayQuote = isQuoted && end + 1 < line.length && line[end + 1] !== " ";
        return this.misfit(line, end, isQuoted ? index + 1 : index, hasStrayQuote);
      }
      at = end + after.length;
      // Syslog pads a day of one digit with a second space.
      if (after === " " && line[at] === " " && /^ \d \d\d:/.test(line.slice(at, at + 6))) at++;
    }
    return at === line.length || line.slice(at).trim() === ""
      ? variables.length
      : this.misfit(line, at, variables.length);
  }

  /** A known log's line may have fewer fields or more, so only a stray quote is warned of there. */
  private misfit(line: ByteText, at: number, found: number, hasStrayQuote = false): number {
    if ((!this.known || hasStrayQuote) && !this.source.hasWarned("misfit")) {
      const where = at < line.length ? `from ${quoted(decode(line.slice(at, at + 200)))} on` : "at its end";
      this.source.warn("misfit", this.line, `the line does not fit --log-format ${where}`);
    }
    return found;
  }
}
