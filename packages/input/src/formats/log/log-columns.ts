// The columns of a log whose fields have names: each field by its own, and the usual ones by whichever field holds them.

import { UsageError } from "../../errors";
import type { Wanted } from "../../options";
import type { ByteText } from "../../text/byte-text";
import { isNumber, looseName, unknownColumn } from "../columns";
import { addressIn, clientIn } from "./addresses";
import { bytesIn, isRequestPart, requestPart, urlPart } from "./fields";
import { FORWARDING } from "./proxy-check";

export interface LogColumn {
  /** What a user would ask for it by. */
  name: string;
  /** The field's place in the line. */
  index: number;
  /** The column's value, from the field's. */
  extract(value: ByteText): ByteText;
}

const PEERS = ["remote_addr", "c_ip", "id.orig_h", "realip_remote_addr"];

/** nginx's variables, and the fields of W3C, Zeek and the known logs, that can stand for each usual column, the best first. */
const HOLDERS = new Map([
  ["ip", [...PEERS, "http_x_forwarded_for", "proxy_add_x_forwarded_for", "http_x_real_ip"]],
  ["user", ["remote_user", "cs_username"]],
  ["time", ["time_local", "time_iso8601", "msec", "time_formatted", "ts", "date"]],
  ["method", ["request_method", "cs_method", "request"]],
  ["path", ["request", "request_uri", "uri", "document_uri", "cs_uri_stem", "cs_uri"]],
  ["protocol", ["server_protocol", "cs_version", "cs_protocol_version", "request"]],
  ["status", ["sc_status", "elb_status_code", "status_code"]],
  ["bytes", ["body_bytes_sent", "bytes_sent", "sc_bytes", "sent_bytes", "response_body_len"]],
  ["referer", ["http_referer", "cs(referer)", "cs(referrer)", "referrer"]],
  ["agent", ["http_user_agent", "cs(user_agent)", "user_agent"]],
  ["url", ["request", "request_uri", "cs_uri"]],
  ["query", ["args", "query_string", "cs_uri_query", "request", "request_uri", "cs_uri"]],
  ["host", ["http_host", "server_name", "x_host_header", "cs_host", "cs(host)", "request"]],
  ["duration", ["%d", "request_time", "time_taken", "target_processing_time", "backend_processing_time"]],
  ["x_forwarded_for", ["proxy_add_x_forwarded_for", "captured_headers"]],
]);

/** Servers and people write one name with `$` or without, and with dashes or underscores. */
function plainName(name: string): string {
  return looseName(name).replace(/^\$/, "").replaceAll("-", "_");
}

export function isClientField(name: string): boolean {
  const plain = plainName(name);
  return PEERS.includes(plain) || FORWARDING.some((header) => plain.includes(header));
}

function extractor(field: string, column: string): LogColumn["extract"] {
  if (isClientField(field)) return clientIn;
  if (field === "captured_headers" && column !== field)
    return (value) => value.split(/[{|}]/).map(addressIn).find(Boolean) ?? "";
  if (field === "body_bytes_sent" || field === "bytes_sent") return bytesIn;
  // Apache's %q has the question mark.
  if (field === "query_string") return (value) => value.replace(/^\?/, "");
  if (!isRequestPart(column)) return (value) => value;
  if (field === "request") return (value) => requestPart(value, column);
  return ["request_uri", "cs_uri", "uri"].includes(field) ? (value) => urlPart(value, column) : (value) => value;
}

/** Undefined if the log has no such column. A header goes by its own name too, without `http_` or `cs()`. */
export function logColumn(name: string, names: readonly string[], spellings = names): LogColumn | undefined {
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
  return index < 0 ? undefined : { name, index, extract: extractor(fields[index], plain) };
}

export function unknownLogColumn(path: string, wanted: Wanted, names: readonly string[]): Error {
  const usual = [...HOLDERS.keys()].filter((name) => logColumn(name, names));
  const { message } = unknownColumn(path, wanted, [...new Set([...usual, ...names])]);
  return new UsageError(`${message}. --log-format names others`);
}
