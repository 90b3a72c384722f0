// Tells which of the fields before a log line's time is the client.

import type { ByteText } from "../../text/byte-text";
import { addressIn, clientIn, isPrivate } from "./addresses";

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

const SITE_WITH_PORT = /:\d{1,4}$/;
const HOST_NAME = /^[\w-]+\.[\w.-]+$/;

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
  // The spaces in a comma-separated list do not part it.
  const fields = prefix.split(/(?<!,) /).filter(Boolean);
  let client: ByteText | undefined;
  let clientIndex = -1;
  for (let index = 0; index < fields.length; index++) {
    const address = addressIn(fields[index]);
    if (address === undefined || address === client) continue;
    if (client !== undefined) return originAt(fields, clientIndex, client, address);
    client = address;
    clientIndex = index;
  }
  if (client !== undefined) {
    // Syslog may give the server's own address, before a client that goes by its name.
    const [name, identity] = fields.slice(-3);
    const mayBeServer =
      clientIndex < fields.length - 3 && identity === "-" && HOST_NAME.test(name) && isPrivate(client);
    return mayBeServer
      ? { ...originAt(fields, clientIndex, client, name), isCommon: true }
      : originAt(fields, clientIndex, client);
  }
  // A user's name may have spaces.
  const isCommon = fields.length === 3 || (fields.length > 3 && fields[1] === "-" && fields[2] !== "-");
  if (isCommon) return originAt(fields, 0, clientIn(fields[0]));
  if (fields.length !== 4) return originAt([], 1, undefined);
  if (SITE_WITH_PORT.test(fields[0])) return originAt(fields, 1, clientIn(fields[1]));
  // Without a port, a site and a client by name may stand in either order. What follows them is clear all the same.
  return { ...originAt(fields, 1, undefined), host: undefined };
}
