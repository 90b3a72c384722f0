/** What a write does to its key's expiry: milliseconds that only ever extend it, Infinity to remove it, or "keep". */
export type Expiry = number | "keep";

export function expiryArgument(expiry: Expiry): string {
  if (expiry === "keep") return expiry;
  return expiry > Number.MAX_SAFE_INTEGER ? "never" : `${Math.ceil(expiry)}`;
}

/** Lua that applies ARGV[1], an expiry argument, to KEYS[1]. `left` is the key's PTTL before the write, -2 if it had no life yet. */
export const APPLY_EXPIRY = `
if ARGV[1] == 'never' then redis.call('PERSIST', KEYS[1])
elseif ARGV[1] ~= 'keep' and left ~= -1 and left < tonumber(ARGV[1]) then redis.call('PEXPIRE', KEYS[1], ARGV[1]) end`;
