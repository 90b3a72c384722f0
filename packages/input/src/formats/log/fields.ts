// What all kinds of log have in common: requests and quoted fields.

import { BACKSLASH } from "../../bytes/ascii";
import type { ByteText } from "../../text/byte-text";
import { withoutPort } from "./addresses";

export const LOG_FORMAT_ADVICE = "Pass --log-format with the line from the server's configuration";

/** Apache and S3 write a dash where they sent no bytes. */
export function bytesIn(field: ByteText): ByteText {
  return field === "-" ? "0" : field;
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

const REQUEST_PARTS = ["method", "url", "path", "query", "protocol", "host"] as const;
export type RequestPart = (typeof REQUEST_PARTS)[number];

export function isRequestPart(name: string): name is RequestPart {
  return (REQUEST_PARTS as readonly string[]).includes(name);
}

/** Load balancers, proxies and HTTP/2 servers log a whole URL. */
const ORIGIN = /^[a-z]+:\/\/([^/?]*)/;

export function urlPart(url: ByteText, part: RequestPart): ByteText {
  if (part === "url") return url;
  const mark = url.indexOf("?");
  if (part === "query") return mark < 0 ? "" : url.slice(mark + 1);
  const origin = url[0] === "/" ? null : ORIGIN.exec(url);
  if (part === "host") return withoutPort(origin?.[1] ?? "");
  const path = mark < 0 ? url : url.slice(0, mark);
  return origin ? path.slice(origin[0].length) || "/" : path;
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
