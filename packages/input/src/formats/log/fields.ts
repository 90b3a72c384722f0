// What all kinds of log have in common: addresses, requests and quoted fields.

import { stripVTControlCharacters } from "node:util";
import { BACKSLASH, ESCAPE } from "../../bytes/ascii";
import type { ByteText } from "../../text/byte-text";

export const LOG_FORMAT_ADVICE = "Pass --log-format with the line from the server's configuration";

/** A log captured from a terminal may have colour codes in it. */
export function withoutColours(line: ByteText): ByteText {
  return line.charCodeAt(0) === ESCAPE ? stripVTControlCharacters(line) : line;
}

/** Each proxy appends to a list such as X-Forwarded-For, so the client is its first address. */
export function clientIn(list: ByteText): ByteText {
  if (!list.includes(",")) return list;
  const members = list.split(",").map((member) => member.replace(/^[ +]+/, "").trimEnd());
  // Some proxies write "unknown". An address, with a port or without, and a host's name have a dot or a colon.
  return members.find((member) => /[.:]/.test(member)) ?? members[0];
}

const ADDRESS_WITH_PORT = /^(?:(\d+\.\d+\.\d+\.\d+)|\[([^\]]+)\]):\d+$/;

/** Azure's gateways, among others, forward a client with its port, which differs for each connection. */
export function withoutPort(client: ByteText): ByteText {
  const found = client.includes(":") ? ADDRESS_WITH_PORT.exec(client) : null;
  return found ? (found[1] ?? found[2]) : client;
}

/** The first quote from `start` on that no backslash escapes, or the line's length if it was cut off before one. */
export function closingQuote(line: ByteText, start: number): number {
  for (let at = line.indexOf('"', start); at >= 0; at = line.indexOf('"', at + 1)) {
    let before = at;
    while (before > start && line.charCodeAt(before - 1) === BACKSLASH) before--;
    if ((at - before) % 2 === 0) return at;
  }
  return line.length;
}

const REQUEST_PARTS = ["method", "url", "path", "query", "protocol"] as const;
export type RequestPart = (typeof REQUEST_PARTS)[number];

export function isRequestPart(name: string): name is RequestPart {
  return (REQUEST_PARTS as readonly string[]).includes(name);
}

export function urlPart(url: ByteText, part: RequestPart): ByteText {
  const mark = part === "url" ? -1 : url.indexOf("?");
  if (part === "query") return mark < 0 ? "" : url.slice(mark + 1);
  return mark < 0 ? url : url.slice(0, mark);
}

const METHOD = /^[A-Z]+ /;
const PROTOCOL = / HTTP\/[\d.]+$/;

/** A part of a request such as `GET /a?b=1 HTTP/1.1`. Empty if it is no request. */
export function requestPart(request: ByteText, part: RequestPart): ByteText {
  if (!METHOD.test(request)) return "";
  const urlStart = request.indexOf(" ") + 1;
  if (part === "method") return request.slice(0, urlStart - 1);
  const hasUsualEnd = request.endsWith(" HTTP/1.1");
  const found = hasUsualEnd ? request.length - " HTTP/1.1".length : request.search(PROTOCOL);
  const urlEnd = found < urlStart ? request.length : found;
  return part === "protocol" ? request.slice(urlEnd + 1) : urlPart(request.slice(urlStart, urlEnd), part);
}
