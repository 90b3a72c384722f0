// Tells which of the fields before a log line's time is the client.

import { isIPv6 } from "node:net";
import type { ByteText } from "../../text/byte-text";
import { clientIn } from "./fields";

/** What a line does not show is undefined. */
export interface Origin {
  host: ByteText | undefined;
  ip: ByteText | undefined;
  identity: ByteText | undefined;
  user: ByteText | undefined;
  /** Another address that could be the client. */
  rival: ByteText | undefined;
  /** The fields stand as the common format has them, which speaks for `ip` against its rival. */
  isCommon: boolean;
}

/** Split at spaces, but not at those in a comma-separated list. */
export function fieldsOf(prefix: ByteText): ByteText[] {
  const fields: ByteText[] = [];
  let start = 0;
  for (let at = prefix.indexOf(" "); at >= 0; at = prefix.indexOf(" ", at + 1)) {
    if (prefix[at - 1] === ",") continue;
    if (at > start) fields.push(prefix.slice(start, at));
    start = at + 1;
  }
  if (start < prefix.length) fields.push(prefix.slice(start));
  return fields;
}

/** A client's port is a high one. An address with a low port is a virtual host. */
const IPV4 = /^(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)\.){3}(?:25[0-5]|2[0-4]\d|1?\d?\d)(?::\d{5})?$/;
/** Most words fail this, which is far quicker than the whole test. */
const IPV6_START = /^[\da-f]{0,4}:[\da-f]{0,4}:[\w:.%]{0,60}$/i;
const SITE_WITH_PORT = /:\d{1,4}$/;
const ENCLOSED = /^["[(].*["\])]$/;

export function addressIn(field: ByteText): ByteText | undefined {
  if (field.length < "::1".length) return undefined;
  const client = clientIn(ENCLOSED.test(field) ? field.slice(1, -1) : field);
  return IPV4.test(client) || (IPV6_START.test(client) && isIPv6(client)) ? client : undefined;
}

/** The origin of a line whose client stands at `index`. */
function originAt(fields: readonly ByteText[], index: number, ip: ByteText | undefined, rival?: ByteText): Origin {
  return {
    host: index === 1 ? fields[0] : undefined,
    ip,
    identity: fields[index + 1],
    user: fields.length === index + 3 ? fields[index + 2] : fields.slice(index + 2).join(" "),
    rival,
    // After a dash for the identity comes the user's name, which a client chooses.
    isCommon: index === 0 && fields[1] === "-",
  };
}

export function originOf(prefix: ByteText): Origin {
  const fields = fieldsOf(prefix);
  let client: ByteText | undefined;
  let clientIndex = -1;
  for (let index = 0; index < fields.length; index++) {
    const address = addressIn(fields[index]);
    if (address === undefined || address === client) continue;
    if (client !== undefined) return originAt(fields, clientIndex, client, address);
    client = address;
    clientIndex = index;
  }
  if (client !== undefined) return originAt(fields, clientIndex, client);
  // A user's name may have spaces.
  const isCommon = fields.length === 3 || (fields.length > 3 && fields[1] === "-" && fields[2] !== "-");
  if (isCommon) return originAt(fields, 0, clientIn(fields[0]));
  if (fields.length !== 4) return originAt([], 1, undefined);
  if (SITE_WITH_PORT.test(fields[0])) return originAt(fields, 1, clientIn(fields[1]));
  // Without a port, a site and a client by name may stand in either order. What follows them is clear all the same.
  return { ...originAt(fields, 1, undefined), host: undefined };
}
