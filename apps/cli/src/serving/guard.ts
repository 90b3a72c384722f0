// Who may see the dashboard of `serve`.
import { createHash, timingSafeEqual } from "node:crypto";

export type Handler = (request: Request) => Promise<Response>;

/** A name or address without a port. One of IPv6 is in brackets. */
export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|\[::1\])$/i.test(host);
}

function refusal(status: number, text: string, headers: Record<string, string> = {}): Response {
  return new Response(`${text}\n`, { status, headers: { "content-type": "text/plain; charset=utf-8", ...headers } });
}

/** Any site can point a name of its own at 127.0.0.1, and then read what is served there. Its requests have that name. */
export function onlyByLoopbackName(handler: Handler): Handler {
  return async (request) =>
    isLoopback((request.headers.get("host") ?? "").replace(/:\d+$/, ""))
      ? handler(request)
      : refusal(403, "This dashboard answers only to localhost and loopback addresses.");
}

/** Digests have one length, which comparing in constant time needs. */
function digestOf(password: string | Buffer): Buffer {
  return createHash("sha256").update(password).digest();
}

/** HTTP's Basic authentication, with any user name. */
export function onlyWithPassword(handler: Handler, password: string): Handler {
  const expected = digestOf(password);
  return async (request) => {
    const [, encoded = ""] = /^Basic +(\S+)$/i.exec(request.headers.get("authorization") ?? "") ?? [];
    const credentials = Buffer.from(encoded, "base64");
    if (timingSafeEqual(digestOf(credentials.subarray(credentials.indexOf(":") + 1)), expected))
      return handler(request);
    return refusal(401, "This dashboard needs its password, with any user name.", {
      "www-authenticate": 'Basic realm="pds", charset="UTF-8"',
    });
  };
}
