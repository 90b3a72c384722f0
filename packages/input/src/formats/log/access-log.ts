// Apache's and nginx's common and combined formats, after any prefix, for when no --log-format is given.

import { CLOSING_BRACKET, COMMA, hasAt, isDigit, QUESTION_MARK, QUOTE, SPACE } from "../../bytes/ascii";
import { RowError, UsageError } from "../../errors";
import type { Wanted } from "../../options";
import { type ByteText, decode, quoted } from "../../text/byte-text";
import { findColumn } from "../columns";
import { LineReader } from "../line-reader";
import { type Origin, originOf } from "./client";
import { clientDoubt } from "./client-doubts";
import { closingQuote, isRequestPart, LOG_FORMAT_ADVICE, requestPart, withoutColours } from "./fields";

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
] as const;
type Column = (typeof COLUMNS)[number];

function isOriginColumn(column: Column): column is "ip" | "identity" | "user" | "host" {
  return column === "ip" || column === "identity" || column === "user" || column === "host";
}

/** How many lines are looked at for signs that the client is misread. */
const SAMPLE_LINES = 200;

/** A user's name may hold brackets but no bare quote, so the time is the bracket before the request. */
const TIME_BEFORE_REQUEST = / \[(\d[^[\]]{1,80})\] "/;
/** For a line that has no request there. */
const TIME_ALONE = / \[((?:\d\d?\/\w+\/\d{4}|\d{4}[-/]\d\d|\d{10})[^[\]]{0,80})\]/;

export function isAccessLogLine(text: ByteText): boolean {
  const found = TIME_BEFORE_REQUEST.exec(text);
  if (!found || !/\d[-/:]\w+[-/:]\d|^\d{10}/.test(found[1])) return false;
  // In a quoted cell of a table, the request's quote is doubled.
  return !/^"[^ ]/.test(text.slice(found.index + found[0].length));
}

// What follows the client in nearly every line.
const USUAL_GAP = Buffer.from(" - - [");
const USUAL_TIME_LENGTH = "08/Oct/2026:10:00:00 +0000".length;
const USUAL_METHOD = Buffer.from("GET /");
const USUAL_PROTOCOL = Buffer.from(' HTTP/1.1"');

/** The fields after the request, as far as the line has them. */
function fieldAfterRequest(line: ByteText, requestEnd: number, column: Column): ByteText {
  let end = requestEnd + 1;
  for (const name of ["status", "bytes", "referer", "agent"]) {
    const isQuoted = name === "referer" || name === "agent";
    if (!line.startsWith(isQuoted ? ' "' : " ", end)) break;
    const start = end + (isQuoted ? 2 : 1);
    const stop = isQuoted ? closingQuote(line, start) : line.indexOf(" ", start);
    end = stop < 0 ? line.length : stop;
    if (name === column) return line.slice(start, end);
    if (isQuoted) end++;
  }
  return "";
}

/** A column of the request or after it. `start` is just after the time's bracket. */
function fieldAfterTime(line: ByteText, start: number, column: Column): ByteText {
  if (!line.startsWith(' "', start)) return "";
  const requestEnd = closingQuote(line, start + 2);
  if (isRequestPart(column)) return requestPart(line.slice(start + 2, requestEnd), column);
  return fieldAfterRequest(line, requestEnd, column);
}

export class AccessLogReader extends LineReader {
  readonly advice = "If the log is in neither the common nor the combined format, pass --log-format";
  hasUnclearLines = false;
  private readonly columns = this.source.wanted.map((column) => COLUMNS[this.indexOf(column)]);
  private readonly needsOrigin = this.columns.some(isOriginColumn);
  private readonly needsClient = this.columns.includes("ip");

  protected readLine(start: number, end: number): boolean {
    if (!this.readUsualLine(start, end)) this.readAnyLine(withoutColours(this.text.slice(start, end)));
    if (this.line <= SAMPLE_LINES && this.needsClient) this.doubtClient(withoutColours(this.text.slice(start, end)));
    return true;
  }

  private indexOf(column: Wanted): number {
    try {
      return findColumn(this.source.path, column, COLUMNS);
    } catch (error) {
      throw new UsageError(`${(error as Error).message}. --log-format names others`);
    }
  }

  /** Reads `CLIENT - - [TIME] "` in place, which is several times as fast as `readAnyLine`. False for any other line. */
  private readUsualLine(start: number, end: number): boolean {
    const { bytes, columns } = this;
    let clientEnd = start;
    // Up to the comma, ASCII has the space, the quote and the escape that starts a colour code.
    while (bytes[clientEnd] > COMMA) clientEnd++;
    const timeStart = clientEnd + USUAL_GAP.length;
    const timeEnd = timeStart + USUAL_TIME_LENGTH;
    if (timeEnd + 2 >= end) return false;
    // A client of one character may be the dash.
    if (clientEnd - start < 2) return false;
    if (!hasAt(bytes, clientEnd, USUAL_GAP)) return false;
    const endsTime = bytes[timeEnd] === CLOSING_BRACKET && bytes[timeEnd + 1] === SPACE && bytes[timeEnd + 2] === QUOTE;
    if (!endsTime || !isDigit(bytes[timeStart])) return false;

    const { fields } = this.sink;
    for (let field = 0; field < columns.length; field++) {
      const column = columns[field];
      if (column === "ip") fields.set(field, bytes, start, clientEnd);
      else if (column === "time") fields.set(field, bytes, timeStart, timeEnd);
      else if (column === "identity" || column === "user") fields.setLogText(field, "-");
      else if (column !== "path" || !this.readUsualPath(field, timeEnd + '] "'.length)) {
        fields.setLogText(field, fieldAfterTime(this.text.slice(timeEnd + 1, end), 0, column));
      }
    }
    return true;
  }

  /** Reads in place the path of a GET that is followed by a query or by HTTP/1.1. False for any other request. */
  private readUsualPath(field: number, requestStart: number): boolean {
    const { bytes } = this;
    if (!hasAt(bytes, requestStart, USUAL_METHOD)) return false;
    const start = requestStart + USUAL_METHOD.length - 1;
    let end = start;
    while (bytes[end] > QUOTE && bytes[end] !== QUESTION_MARK) end++;
    if (bytes[end] !== QUESTION_MARK && !hasAt(bytes, end, USUAL_PROTOCOL)) return false;
    this.sink.fields.set(field, bytes, start, end);
    return true;
  }

  private readAnyLine(line: ByteText): void {
    const time = TIME_BEFORE_REQUEST.exec(line) ?? TIME_ALONE.exec(line);
    const origin = time && this.needsOrigin ? originOf(line.slice(0, time.index)) : undefined;
    if (origin && this.needsClient) this.checkClient(origin);
    for (let field = 0; field < this.columns.length; field++) {
      const column = this.columns[field];
      let value: ByteText | undefined;
      if (column === "time") value = time?.[1];
      else if (isOriginColumn(column)) value = origin?.[column];
      else if (time) value = fieldAfterTime(line, time.index + time[1].length + " []".length, column);
      this.sink.fields.setLogText(field, value);
    }
  }

  private doubtClient(line: ByteText): void {
    const time = TIME_BEFORE_REQUEST.exec(line);
    if (!time) return;
    const prefix = line.slice(0, time.index);
    const { ip } = originOf(prefix);
    const doubt = ip && clientDoubt(ip, prefix, line.slice(time.index));
    if (doubt) this.source.warn("proxy", this.line, `${doubt}. ${LOG_FORMAT_ADVICE}`);
  }

  private checkClient({ ip, rival, isCommon }: Origin): void {
    if (ip === undefined) this.hasUnclearLines = true;
    if (ip === undefined || rival === undefined) return;
    const both = `both ${quoted(decode(ip))} and ${quoted(decode(rival))} could be the client`;
    if (!isCommon) throw new RowError(`${both}. ${LOG_FORMAT_ADVICE}`);
    this.source.warn("client", this.line, `${both}, and the first was taken. ${LOG_FORMAT_ADVICE}`);
  }
}
