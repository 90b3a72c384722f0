// Logs that name their own columns in a #Fields line, which may come again: W3C's, which IIS and CloudFront write, and Zeek's.

import { DAY, HOUR } from "@pds/calendar";
import { LINE_FEED } from "../../bytes/ascii";
import { type ByteText, decode } from "../../text/byte-text";
import { LogReader } from "./log-reader";

const FIELDS = /^#(Fields:|fields\t)/;
const MOST_DIRECTIVES_KEPT = 20;

/** Exchange writes the same directives above a table with commas, which is read as one. */
export function isW3cLog(lines: readonly ByteText[]): boolean {
  const firstRow = lines.findIndex((line) => !line.startsWith("#"));
  return lines.slice(0, firstRow < 0 ? undefined : firstRow).some((line) => FIELDS.test(line) && !line.includes(","));
}

/** Where tabs part the fields, spaces are text. Elsewhere a field with spaces is quoted, and its own quotes are doubled. */
function fieldsOf(line: ByteText): ByteText[] {
  if (line.includes("\t")) return line.split("\t");
  const fields = line.match(/(?:"[^"]*"?)+[^ ]*|[^ ]+/g) ?? [];
  return fields.map((field) => (field[0] === '"' ? field.replace(/^"|"$/g, "").replaceAll('""', '"') : field));
}

/** Milliseconds since midnight, to the minute. */
function sinceMidnight(time: ByteText): number {
  const [hours, minutes] = time.split(":", 2).map(Number);
  return (hours + minutes / 60) * HOUR;
}

/** The dates of rows that have only a time of day. They come in order, give or take an hour, from #Date on. */
class RunningDate {
  private midnight: number;
  private latest: number;
  private hasPassedMidnight = false;

  constructor(directive: ByteText) {
    const [date, time = "00:00"] = directive.trim().split(/\s+/);
    this.midnight = Date.parse(`${date} UTC`);
    // A log that was exported may be dated some hours after its first row.
    this.latest = sinceMidnight(time) - 11 * HOUR;
  }

  of(time: ByteText): ByteText {
    if (Number.isNaN(this.midnight)) return "";
    const now = sinceMidnight(time);
    const isLate = this.hasPassedMidnight && now > this.latest + DAY - HOUR;
    if (now < this.latest - HOUR) {
      this.midnight += DAY;
      this.hasPassedMidnight = true;
    }
    if (!isLate) this.latest = now;
    return new Date(this.midnight - (isLate ? DAY : 0)).toISOString().slice(0, 10);
  }
}

export class W3cLogReader extends LogReader {
  readonly advice = "Its #Fields line names the columns";
  private names: string[] = [];
  private values: ByteText[] = [];
  private dateIndex = -1;
  private date = new RunningDate("");
  /** What Zeek says that it writes for no value. */
  private readonly blanks = new Set<ByteText>();
  /** The directives since the last row. */
  private directives: ByteText[] = [];

  protected readLine(start: number, end: number): boolean {
    const line = this.lineAt(start, end);
    if (line.startsWith("#")) {
      this.readDirective(line, this.bytes.toString("latin1", start, this.bytes.indexOf(LINE_FEED, end) + 1));
      return false;
    }
    if (this.directives.length > 0) this.directives = [];
    const values = fieldsOf(line);
    this.values = values;
    if (values.length > this.names.length || (values.length < this.names.length && !line.includes("\t"))) {
      const counts = `the row has ${values.length} fields where #Fields has ${this.names.length}`;
      this.source.warn(
        "width",
        this.line,
        `${counts}, so values may be in the wrong column. --log-format overrides it`,
      );
    }
    return this.setFields();
  }

  protected valueAt(index: number): ByteText {
    const value = this.values[index] ?? "";
    return this.blanks.has(value) ? "-" : value;
  }

  /** The format writes the date and the time of day apart, and both in UTC. */
  private withDate(time: ByteText): ByteText {
    const zone = this.source.options.inputTimeZone ? "" : "Z";
    if (/^\d\d?:/.test(time)) return `${this.values[this.dateIndex] ?? this.date.of(time)} ${time}${zone}`;
    return /^\d{4}-\d\d-\d\d$/.test(time) ? `${time}T00:00${zone}` : time;
  }

  private readDirective(line: ByteText, raw: ByteText): void {
    if (this.directives.length < MOST_DIRECTIVES_KEPT) this.directives.push(raw);
    if (line.startsWith("#Date:")) this.date = new RunningDate(line.slice("#Date:".length));
    if (/^#(unset|empty)_field\t/.test(line)) this.blanks.add(line.split("\t")[1]);
    if (line.startsWith("#types\t")) this.sink.addHeader(raw);
    if (!FIELDS.test(line)) return;
    const names = decode(line.replace(FIELDS, "")).trim().split(/\s+/);
    if (names.join() === this.names.join()) return;
    this.names = names;
    this.dateIndex = names.indexOf("date");
    this.setNames(names);
    const time = this.columns[this.source.wanted.findIndex(({ option }) => option === "--time")];
    if (time) time.extract = (value) => this.withDate(value);
    this.sink.addHeader(this.directives.splice(0).join(""));
  }
}
