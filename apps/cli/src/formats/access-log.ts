import { stripVTControlCharacters } from "node:util";
import type { ByteText } from "../text";
import { findColumn, lineReader, type RowReader, type Wanted } from "./reader";

const COLUMNS = [
  "ip",
  "identity",
  "user",
  "time",
  "method",
  "path",
  "protocol",
  "status",
  "bytes",
  "referer",
  "agent",
  "url",
  "query",
  "host",
];

/** A quoted field whose closing quote may be missing, since logs get cut off. */
const field = (name: string): string => String.raw`"(?<${name}>[^"\\]*(?:\\.[^"\\]*)*)"?`;

/** Apache's and nginx's common and combined formats, with or without a virtual host first. */
const LINE = new RegExp(
  String.raw`^ *(?:(?<host>[^ ,]+) (?=[\da-f]*[.:][^ ]* [^ ]+ [^ ]+ \[))?(?<ip>[^ ,]+)(?:, ?[^ ,]+)* (?<identity>[^ ]+) (?<user>[^[]+) \[(?<time>\d[^\]]+)\]` +
    `(?: ${field("request")}(?: (?<status>[^ ]+)(?: (?<bytes>[^ ]+)(?: ${field("referer")}(?: ${field("agent")})?)?)?)?)?`,
);
const REQUEST = /^(?<method>[A-Z]+) (?<url>(?<path>[^?]*?)(?:\?(?<query>.*?))?)(?: (?<protocol>HTTP\/[\d.]+))?$/;

export function isAccessLogLine(text: ByteText): boolean {
  return LINE.exec(text)?.groups?.request !== undefined;
}

export function accessLogReader(path: string, wanted: readonly Wanted[]): RowReader {
  const names = wanted.map((column) => COLUMNS[findColumn(path, column, COLUMNS)]);
  return lineReader((text) => {
    // A log captured from a terminal may have colour codes around it.
    const fields = LINE.exec(text[0] === "\x1b" ? stripVTControlCharacters(text) : text)?.groups ?? {};
    return names.map(
      (name) => (name in fields ? fields[name] : REQUEST.exec(fields.request ?? "")?.groups?.[name]) ?? "",
    );
  });
}
