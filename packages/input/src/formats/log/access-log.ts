// Apache's and nginx's common and combined formats, after any prefix, for when no --log-format is given.

import { COLON, COMMA, hasAt, isDigit, QUESTION_MARK, QUOTE } from "../../bytes/ascii";
import { RowError } from "../../errors";
import { type ByteText, decode, quoted } from "../../text/byte-text";
import type { RowSink } from "../format-reader";
import type { Source } from "../source";
import { forwardedIn } from "./addresses";
import { closingQuote, isRequestPart, LOG_FORMAT_ADVICE, requestPart } from "./fields";
import type { LogColumn } from "./log-columns";
import { LogReader } from "./log-reader";
import { type Origin, originOf } from "./origin";

/** In the order in which a user may number them. */
const NAMES =
  "remote_addr identity user time method path protocol status body_bytes_sent referer agent url query host http_x_forwarded_for".split(
    " ",
  );
const [CLIENT, TIME, PATH] = ["remote_addr", "time", "path"].map((name) => NAMES.indexOf(name));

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

// What follows the client in nearly every line. Comparing bytes takes half the time of a regular expression.
const USUAL_GAP = Buffer.from(" - - [");
const USUAL_TIME = "08/Oct/2026:10:00:00 +0000".length;
const AFTER_TIME = Buffer.from('] "');
const USUAL_METHOD = Buffer.from("GET /");
const USUAL_PROTOCOL = Buffer.from(' HTTP/1.1"');

/** Where the path of a GET ends, before a query or HTTP/1.1. -1 for any other request. */
function usualPathEnd(bytes: Buffer, request: number): number {
  if (!hasAt(bytes, request, USUAL_METHOD)) return -1;
  let end = request + USUAL_METHOD.length;
  while (bytes[end] > QUOTE && bytes[end] !== QUESTION_MARK) end++;
  return bytes[end] === QUESTION_MARK || hasAt(bytes, end, USUAL_PROTOCOL) ? end : -1;
}

/** The fields after the request, as far as the line has them. */
function fieldAfterRequest(line: ByteText, requestEnd: number, wanted: string): ByteText {
  let end = requestEnd + 1;
  if (wanted === "http_x_forwarded_for") return forwardedIn(line.slice(end)) ?? "";
  for (const name of ["status", "body_bytes_sent", "referer", "agent"]) {
    const isQuoted = name === "referer" || name === "agent";
    if (!line.startsWith(isQuoted ? ' "' : " ", end)) break;
    const start = end + (isQuoted ? 2 : 1);
    const stop = isQuoted ? closingQuote(line, start) : line.indexOf(" ", start);
    end = stop < 0 ? line.length : stop;
    if (name === wanted) return line.slice(start, end);
    if (isQuoted) end++;
  }
  return "";
}

export class AccessLogReader extends LogReader {
  readonly advice = "If the log is in neither the common nor the combined format, pass --log-format";
  /** The last line's time, and its text before and after that. */
  private time = "";
  private prefix = "";
  private rest = "";

  constructor(source: Source, sink: RowSink) {
    super(source, sink);
    this.setNames(NAMES);
  }

  protected readLine(start: number, end: number): boolean {
    this.sink.fields.isMisfit = false;
    return (!this.isSampled && this.readUsualLine(start, end)) || this.readAnyLine(this.lineAt(start, end));
  }

  private readAnyLine(line: ByteText): boolean {
    const time = TIME_BEFORE_REQUEST.exec(line) ?? TIME_ALONE.exec(line);
    if (time && line.startsWith('{"')) throw new RowError("it is JSON around a line of a log. Take that out with jq");
    this.sink.fields.isMisfit = !time;
    this.time = time?.[1] ?? "";
    this.prefix = line.slice(0, time?.index ?? 0);
    this.rest = time ? line.slice(time.index + time[1].length + " []".length) : "";
    return this.setFields();
  }

  protected valueAt(index: number): ByteText {
    const { rest } = this;
    const name = NAMES[index];
    if (index === TIME) return this.time;
    if (index === CLIENT) return this.clientOf(originOf(this.prefix));
    if (name === "identity" || name === "user" || name === "host") return originOf(this.prefix)[name] ?? "";
    const requestEnd = rest.startsWith(' "') ? closingQuote(rest, 2) : -1;
    if (requestEnd < 0 || rest[requestEnd + 1] !== " ") this.sink.fields.isMisfit = true;
    if (requestEnd < 0) return "";
    return isRequestPart(name)
      ? requestPart(rest.slice(2, requestEnd), name)
      : fieldAfterRequest(rest, requestEnd, name);
  }

  /** Reads `CLIENT - - [TIME] "` in place, which is several times as fast. False for any other line. */
  private readUsualLine(start: number, end: number): boolean {
    const { bytes, text, columns } = this;
    let clientEnd = start;
    let mayHavePort = false;
    // Up to the comma, ASCII has the space, the quote and what starts a colour code.
    for (; bytes[clientEnd] > COMMA; clientEnd++) if (bytes[clientEnd] === COLON) mayHavePort = true;
    const timeEnd = clientEnd + USUAL_GAP.length + USUAL_TIME;
    const request = timeEnd + AFTER_TIME.length;
    // A client of one character may be the dash.
    if (request > end || clientEnd - start < 2 || !isDigit(bytes[timeEnd - USUAL_TIME])) return false;
    if (!hasAt(bytes, clientEnd, USUAL_GAP) || !hasAt(bytes, timeEnd, AFTER_TIME)) return false;
    const { fields } = this.sink;
    for (let field = 0; field < columns.length; field++) {
      const { index, extract } = columns[field] as LogColumn;
      const pathEnd = index === PATH ? usualPathEnd(bytes, request) : -1;
      if (pathEnd >= 0) fields.set(field, bytes, request + "GET ".length, pathEnd);
      else if (index === TIME) fields.set(field, bytes, timeEnd - USUAL_TIME, timeEnd);
      else if (index === CLIENT && !mayHavePort) fields.set(field, bytes, start, clientEnd);
      else if (index === CLIENT) fields.setText(field, extract(text.slice(start, clientEnd)));
      else {
        this.prefix = text.slice(start, clientEnd + " - -".length);
        this.rest = text.slice(timeEnd + 1, end);
        fields.setLogText(field, extract(this.valueAt(index)));
      }
    }
    return true;
  }

  private clientOf({ ip = "", rival, isCommon }: Origin): ByteText {
    if (rival === undefined) return ip;
    const both = `both ${quoted(decode(ip))} and ${quoted(decode(rival))} could be the client`;
    if (!isCommon) throw new RowError(`${both}. ${LOG_FORMAT_ADVICE}`);
    this.source.warn("client", this.line, `${both}, and the first was taken. ${LOG_FORMAT_ADVICE}`);
    return ip;
  }
}
