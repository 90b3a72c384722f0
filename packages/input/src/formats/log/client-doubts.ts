// Signs that what was taken for a log line's client is not one, or is not only that.
import { type ByteText, decode, quoted } from "../../text/byte-text";
import { addressIn, fieldsOf } from "./client";
import { withoutPort } from "./fields";

const PRIVATE = /^(::ffff:)?(10|127|192\.168|172\.(1[6-9]|2\d|3[01]))\.|^::1$|^f[cd][\da-f]{2}:/i;
const HOST_NAME = /^[\w-]+\.[\w.-]+$/;
/** Quoted, or a word. A label such as `xff=` is a field by itself. */
const FIELD = /"[^"]*"|[^\s"=]+/g;

export function isPrivate(address: ByteText): boolean {
  return PRIVATE.test(address);
}

/** A client that a proxy has named after the request. A private address without quotes is more likely an upstream's. */
function forwardedClient(ip: ByteText, rest: ByteText): ByteText | undefined {
  for (const [field] of rest.matchAll(FIELD)) {
    const address = addressIn(field.replace(/,$/, ""));
    if (address !== undefined && address !== ip && (field.startsWith('"') || !isPrivate(address))) return address;
  }
  return undefined;
}

/** A name where the common format has its client, after an address that may be the server's. */
function namedClient(prefix: ByteText): ByteText | undefined {
  const [name = "", identity] = fieldsOf(prefix).slice(-3);
  return identity === "-" && HOST_NAME.test(name) && addressIn(name) === undefined ? name : undefined;
}

/** What speaks against `ip`. `prefix` is the line up to its time, and `rest` the line from there on. */
export function clientDoubt(ip: ByteText, prefix: ByteText, rest: ByteText): string | undefined {
  const taken = `ip is ${quoted(decode(ip))}`;
  if (withoutPort(ip) !== ip) return `${taken}, with its port, so each connection is another client`;
  if (addressIn(ip) === undefined && addressIn(ip.slice(ip.indexOf(":") + 1)) !== undefined) {
    return `${taken}, with a prefix such as the file name that grep adds`;
  }
  if (!isPrivate(ip)) return undefined;
  const other = forwardedClient(ip, rest) ?? namedClient(prefix);
  return other && `${taken}, which may be a proxy or the server, and not the ${quoted(decode(other))} after it`;
}
