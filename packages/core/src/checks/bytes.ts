import { isArrayBuffer, isBytes } from "../bytes/bytes";
import { describe } from "../errors/describe";

const UTF8_MARK = [0xef, 0xbb, 0xbf];

const ASK_FOR_BINARY =
  " Ask Redis for a binary reply: getBuffer(key) in ioredis, withTypeMapping({ [RESP_TYPES.BLOB_STRING]: Buffer }) in node-redis.";

function notBytes(name: string, value: unknown, advice = ""): TypeError {
  return new TypeError(`${name} must be a Uint8Array or Buffer, got ${describe(value)}.${advice}`);
}

export function checkBytes(name: string, value: unknown): asserts value is Uint8Array {
  if (!isBytes(value)) throw notBytes(name, value);
}

/** The argument of `addLines`, less a leading UTF-8 byte order mark, which would make the first line another item. */
export function checkLines(value: unknown): Uint8Array {
  if (typeof value === "string") throw notBytes("bytes", value, " Pass new TextEncoder().encode(text).");
  checkBytes("bytes", value);
  const isMarked = UTF8_MARK.every((byte, i) => value[i] === byte);
  return isMarked ? value.subarray(UTF8_MARK.length) : value;
}

/** For bytes that come back from a database or from `fetch`, where text or null in their place has a usual cause. */
export function checkStoredBytes(name: string, value: unknown): Uint8Array {
  if (isArrayBuffer(value)) return new Uint8Array(value);
  if (typeof value === "string") throw notBytes(name, value, ASK_FOR_BINARY);
  if (value === null) throw notBytes(name, value, " Is the key missing?");
  checkBytes(name, value);
  return value;
}
