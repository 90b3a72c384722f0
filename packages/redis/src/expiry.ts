import type { Connection } from "./connection";

/** What a write does to its key's expiry: milliseconds that only ever extend it, Infinity to remove it, or "keep". */
export type Expiry = number | "keep";

export function expiryArgument(expiry: Expiry): string {
  if (expiry === "keep") return expiry;
  return expiry > Number.MAX_SAFE_INTEGER ? "never" : `${Math.ceil(expiry)}`;
}

/**
 * Lua that reads the life of KEYS[1] before a write. A HyperLogLog with no expiry may have been made by another
 * program's PFADD, so where the Lua expression `isSketch` holds that counts as no life yet, and the key gets one.
 */
export function readLife(isSketch: string): string {
  return `local left = redis.call('PTTL', KEYS[1]) if left == -1 and ${isSketch} then left = -2 end`;
}

/** Lua that applies ARGV[1], an expiry argument, after the write. It follows `readLife`. */
export const APPLY_EXPIRY = `
if ARGV[1] == 'never' then redis.call('PERSIST', KEYS[1])
elseif ARGV[1] ~= 'keep' and left ~= -1 and left < tonumber(ARGV[1]) then redis.call('PEXPIRE', KEYS[1], ARGV[1]) end`;

const TIME_LEFT = "return redis.call('PTTL', KEYS[1])";

/** In milliseconds, or Infinity. Undefined if there is no such key. */
export async function timeLeft(connection: Connection, key: string): Promise<number | undefined> {
  const left = Number(await connection.run(TIME_LEFT, key));
  if (left === -2) return undefined;
  return left === -1 ? Infinity : left;
}
