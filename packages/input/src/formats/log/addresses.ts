// The addresses of clients, as logs write them.

import { isIP } from "node:net";
import type { ByteText } from "../../text/byte-text";

const WITH_PORT = /^(?:([\w.-]+):\d+|\[([^\]]+)\](?::\d+)?)$/;
/** The name, and the line's number, that grep puts before a line of one of several files. */
const GREP_PREFIX = /^(?=[^:]*[g-z/])[^:]*:(\d+:)?(?=\d+\.|\w*:\w*:|\[)/i;
const LONGEST_CLIENT = 1000;
/** A client's port is a high one. An address with a low port is a virtual host or an upstream. */
const LOW_PORT = /[.\]]\d*:\d{1,4}$/;
const PRIVATE = /^(::ffff:)?(10|127|192\.168|172\.(1[6-9]|2\d|3[01]))\.|^::1$|^f[cd][\da-f]{2}:/i;

/** A port differs for each connection. Without brackets, IPv6 has one only if it is no address otherwise. */
export function withoutPort(client: ByteText): ByteText {
  if (!client.includes(":")) return client;
  const found = WITH_PORT.exec(client);
  if (found) return found[1] ?? found[2];
  const address = client.slice(0, client.lastIndexOf(":"));
  return /:\d+$/.test(client) && isIP(address) && !isIP(client) ? address : client;
}

/** Each proxy appends to a list such as X-Forwarded-For, so the client is its first address. */
export function clientIn(field: ByteText): ByteText {
  if (!/[,:]/.test(field)) return field;
  const members = field
    .slice(0, LONGEST_CLIENT)
    .split(",")
    .map((member) => member.replace(/^[ +]+/, "").trimEnd());
  // Some proxies write "unknown". An address, with a port or without, and a host's name have a dot or a colon.
  return withoutPort((members.find((member) => /[.:]/.test(member)) ?? members[0]).replace(GREP_PREFIX, ""));
}

/** The client in a field of which nothing is known, if that is an address. */
export function addressIn(field: ByteText): ByteText | undefined {
  if (!/[.:]/.test(field) || LOW_PORT.test(field)) return undefined;
  const client = clientIn(/^["[(].*["\])]$/.test(field) ? field.slice(1, -1) : field);
  // Node's pattern for IPv6 takes 50 ms to compile, which a referer or an agent need not cost.
  return /^[\da-f.:]+(%|$)/i.test(client) && isIP(client) ? client : undefined;
}

export function isPrivate(address: ByteText): boolean {
  return PRIVATE.test(address);
}

/** Quoted, or a word. A label such as `xff=` is a field by itself. */
const FIELD = /"[^"]*"|[^\s"=]+/g;
/** Every address has such a part, and most lines have none after their request. */
const PART_OF_ADDRESS = /\d\.\d{1,3}\.\d{1,3}\.\d|:[\da-f]{0,4}:/i;

/** A client that a proxy has named among these fields. A private address without quotes is more likely an upstream's. */
export function forwardedIn(fields: ByteText): ByteText | undefined {
  if (!PART_OF_ADDRESS.test(fields)) return undefined;
  for (const [field] of fields.matchAll(FIELD)) {
    const address = addressIn(field.replace(/,$/, ""));
    if (address !== undefined && (field.startsWith('"') || !isPrivate(address))) return address;
  }
  return undefined;
}
