// The W3C extended log format, which IIS and CloudFront write. A #Fields line names the columns, and may come again.

import { LINE_FEED } from "../../bytes/ascii";
import { type ByteText, decode, quoted } from "../../text/byte-text";
import { looseName } from "../columns";
import { LineReader } from "../line-reader";
import { isPrivate } from "./client-doubts";
import { isClientField, type LogColumn, logColumn, unknownLogColumn } from "./log-columns";

const FIELDS = "#Fields:";
const MOST_DIRECTIVES_KEPT = 20;

/** Exchange writes the same directives above a table with commas, which is read as one. */
export function isW3cLog(lines: readonly ByteText[]): boolean {
  const firstRow = lines.findIndex((line) => !line.startsWith("#"));
  return lines
    .slice(0, firstRow < 0 ? undefined : firstRow)
    .some((line) => line.startsWith(FIELDS) && !line.includes(","));
}

/** Where tabs part the fields, spaces are text. Elsewhere a field with spaces is quoted, and its own quotes are doubled. */
function fieldsOf(line: ByteText): ByteText[] {
  if (line.includes("\t")) return line.split("\t");
  const words = line.split(" ");
  const fields: ByteText[] = [];
  for (let first = 0, last = 0; first < words.length; first = ++last) {
    if (!words[first].startsWith('"')) {
      if (words[first] !== "") fields.push(words[first]);
      continue;
    }
    const quotesIn = (word: ByteText): number => word.split('"').length - 1;
    for (let quotes = quotesIn(words[first]); quotes % 2 === 1 && last + 1 < words.length; )
      quotes += quotesIn(words[++last]);
    fields.push(
      words
        .slice(first, last + 1)
        .join(" ")
        .replace(/^"|"$/g, "")
        .replaceAll('""', '"'),
    );
  }
  return fields;
}

/** The column `ip`, and the place of a field such as X-Forwarded-For that may hold the client instead. */
interface Proxied {
  ip: LogColumn;
  forwarded: number;
}

export class W3cLogReader extends LineReader {
  readonly advice = "Its #Fields line names the columns";
  private names: string[] = [];
  /** Undefined for a column that the present #Fields line lacks. */
  private columns: (LogColumn | undefined)[] = [];
  private proxied: Proxied | undefined;
  private dateIndex = -1;
  /** From #Date, for a log whose rows have only a time of day. */
  private date = "";
  /** The directives since the last row. */
  private directives: ByteText[] = [];

  protected readLine(start: number, end: number): boolean {
    const line = this.text.slice(start, end);
    if (line.startsWith("#")) {
      this.readDirective(line, this.bytes.toString("latin1", start, this.bytes.indexOf(LINE_FEED, end) + 1));
      return false;
    }
    if (this.directives.length > 0) this.directives = [];
    const values = fieldsOf(line);
    if (values.length > this.names.length || (values.length < this.names.length && !line.includes("\t"))) {
      const counts = `the row has ${values.length} fields where #Fields has ${this.names.length}`;
      this.source.warn(
        "width",
        this.line,
        `${counts}, so values may be in the wrong column. --log-format overrides it`,
      );
    }
    for (const [field, column] of this.columns.entries()) {
      const value = column ? column.extract(values[column.index] ?? "") : "";
      const isTime = this.source.wanted[field].option === "--time";
      this.sink.fields.setLogText(field, isTime ? this.inUtc(value, values) : value);
    }
    if (this.proxied && !this.source.hasWarned("proxy")) this.checkForProxy(this.proxied, values);
    return true;
  }

  private checkForProxy({ ip, forwarded }: Proxied, values: readonly ByteText[]): void {
    const [peer, client] = [ip.index, forwarded].map((index) => ip.extract(values[index] ?? ""));
    if (client === "" || client === "-" || client === peer || !isPrivate(peer)) return;
    const doubt = `ip is ${quoted(decode(peer))}, which may be a proxy, and not the forwarded ${quoted(decode(client))}`;
    this.source.warn(
      "proxy",
      this.line,
      `${doubt}. Name the column ${this.names[forwarded]} or ${this.names[ip.index]}`,
    );
  }

  /** The format writes the date and the time of day apart, and both in UTC. */
  private inUtc(time: ByteText, values: readonly ByteText[]): ByteText {
    if (/^\d\d?:/.test(time)) return `${values[this.dateIndex] ?? this.date} ${time}Z`;
    return /^\d{4}-\d\d-\d\d$/.test(time) ? `${time}T00:00Z` : time;
  }

  private readDirective(line: ByteText, raw: ByteText): void {
    if (this.directives.length < MOST_DIRECTIVES_KEPT) this.directives.push(raw);
    if (line.startsWith("#Date:")) this.date = line.slice("#Date:".length).trim().split(" ")[0];
    if (!line.startsWith(FIELDS)) return;
    const names = decode(line.slice(FIELDS.length)).trim().split(/\s+/);
    if (names.join() === this.names.join()) return;
    const { wanted, path } = this.source;
    const isFirst = this.names.length === 0;
    this.names = names;
    this.dateIndex = names.indexOf("date");
    this.columns = wanted.map((column) => {
      const isTime = column.option === "--time" && column.name.toLowerCase() === "time";
      return logColumn(column, names) ?? (isTime ? logColumn({ ...column, name: "date" }, names) : undefined);
    });
    const unknown = this.columns.indexOf(undefined);
    if (isFirst && unknown >= 0) throw unknownLogColumn(path, wanted[unknown], names);
    const ip = this.columns.find((_, field) => looseName(wanted[field].name) === "ip");
    const forwarded = names.findIndex((name, index) => index !== ip?.index && isClientField(name));
    this.proxied = ip && forwarded >= 0 ? { ip, forwarded } : undefined;
    this.sink.addHeader(this.directives.splice(0).join(""));
  }
}
