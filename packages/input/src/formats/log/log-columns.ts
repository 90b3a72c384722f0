// The columns of a log whose fields have names: each field by its own, and the usual ones by whichever field holds them.

import type { Wanted } from "../../options";
import type { ByteText } from "../../text/byte-text";
import { isNumber, looseName, unknownColumn } from "../columns";
import { clientIn, isRequestPart, requestPart, urlPart, withoutPort } from "./fields";

export interface LogColumn {
  /** The field's place in the line. */
  index: number;
  /** The column's value, from the field's. */
  extract(value: ByteText): ByteText;
}

/** nginx's variables and W3C's fields that can stand for each usual column, the best first. */
const HOLDERS = new Map([
  [
    "ip",
    [
      "remote_addr",
      "c_ip",
      "realip_remote_addr",
      "http_x_forwarded_for",
      "proxy_add_x_forwarded_for",
      "http_x_real_ip",
    ],
  ],
  ["user", ["remote_user", "cs_username"]],
  ["time", ["time_local", "time_iso8601", "msec", "time_formatted"]],
  ["method", ["request_method", "cs_method", "request"]],
  ["path", ["request", "request_uri", "uri", "document_uri", "cs_uri_stem", "cs_uri"]],
  ["protocol", ["server_protocol", "cs_version", "cs_protocol_version", "request"]],
  ["status", ["sc_status"]],
  ["bytes", ["body_bytes_sent", "bytes_sent", "sc_bytes"]],
  ["referer", ["http_referer", "cs(referer)", "cs(referrer)"]],
  ["agent", ["http_user_agent", "cs(user_agent)"]],
  ["url", ["request", "request_uri", "cs_uri"]],
  ["query", ["args", "query_string", "cs_uri_query", "request", "request_uri", "cs_uri"]],
  ["host", ["http_host", "server_name", "x_host_header", "cs_host", "cs(host)"]],
]);

/** Servers and people write one name with `$` or without, and with dashes or underscores. */
function plainName(name: string): string {
  return looseName(name).replace(/^\$/, "").replaceAll("-", "_");
}

export function isClientField(name: string): boolean {
  return /^(remote_addr|c_ip|realip_remote_addr)$|x_forwarded_for\)?$|x_real_ip\)?$/.test(plainName(name));
}

function extractor(field: string, column: string): LogColumn["extract"] {
  if (isClientField(field)) return (value) => withoutPort(clientIn(value));
  // Apache's %q has the question mark.
  if (field === "query_string") return (value) => value.replace(/^\?/, "");
  if (!isRequestPart(column)) return (value) => value;
  if (field === "request") return (value) => requestPart(value, column);
  return field === "request_uri" || field === "cs_uri" ? (value) => urlPart(value, column) : (value) => value;
}

/** Undefined if the log has no such column. A header goes by its own name too, without `http_` or `cs()`. */
export function logColumn({ name }: Wanted, names: readonly string[], spellings = names): LogColumn | undefined {
  const plain = plainName(name);
  const fields = names.map(plainName);
  const candidates = [plain, ...(HOLDERS.get(plain) ?? []), `http_${plain}`, `cs(${plain})`];
  const places = [
    ...candidates.map((candidate) => fields.indexOf(candidate)),
    spellings.indexOf(name),
    spellings.map(plainName).indexOf(plain),
    isNumber(name) && Number(name) <= names.length ? Number(name) - 1 : -1,
  ];
  // %b and %B, like %d and %D, differ only in case.
  const index = name.startsWith("%") ? spellings.indexOf(name) : (places.find((place) => place >= 0) ?? -1);
  return index < 0 ? undefined : { index, extract: extractor(fields[index], plain) };
}

export function unknownLogColumn(path: string, wanted: Wanted, names: readonly string[]): Error {
  const usual = [...HOLDERS.keys()].filter((name) => logColumn({ ...wanted, name }, names));
  return unknownColumn(path, wanted, [...new Set([...usual, ...names])]);
}
