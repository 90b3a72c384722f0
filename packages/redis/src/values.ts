// Changing a value by compare-and-set.
import { messageOf, type Pacer, pause } from "@pds/core";
import type { Argument } from "./clients";
import type { Connection } from "./connection";
import { APPLY_EXPIRY, type Expiry, expiryArgument, readLife } from "./expiry";
import { hasToken, headerSize, isNative, newToken, toStored } from "./stored-forms";

/** A HyperLogLog's header holds a cached count, which PFCOUNT rewrites. So only what follows it is compared. */
const NATIVE_HEADER_SIZE = 16;

/**
 * ARGV: expiry, the expected length (-1 for no key), an offset, what must be there, the new string.
 * Returns 1, or what the key holds, with 0 for nothing.
 */
export const COMPARE_AND_SET = `
local current, at = redis.call('GET', KEYS[1]), tonumber(ARGV[3])
if (current and #current or -1) ~= tonumber(ARGV[2]) or (current and current:sub(at + 1, at + #ARGV[4]) ~= ARGV[4]) then
  return current or 0
end
${readLife("ARGV[5]:sub(1, 4) == 'HYLL'")}
redis.call('SET', KEYS[1], ARGV[5], 'KEEPTTL')
${APPLY_EXPIRY}
return 1`;

/** How a server that takes no writes for now refuses a script's first. */
const REFUSES_WRITES = /\b(OOM|READONLY|MISCONF|NOREPLICAS)\b/;

/** The part of a string that any write to it changes, as the script's length, offset and bytes. */
function fingerprintOf(stored: Uint8Array | undefined): Argument[] {
  if (!stored) return ["-1", "0", ""];
  if (isNative(stored)) return [`${stored.length}`, `${NATIVE_HEADER_SIZE}`, stored.subarray(NATIVE_HEADER_SIZE)];
  return [`${stored.length}`, "0", stored.subarray(0, headerSize(stored) || stored.length)];
}

/** A write of `next`, if the key still holds `expected`. */
export interface Swap {
  readonly key: string;
  readonly expected: Uint8Array | undefined;
  readonly next: Uint8Array;
  readonly expiry: Expiry;
}

/** If it was not set, `found` is what the key holds now. */
export interface SwapResult {
  readonly isSet: boolean;
  readonly found?: Uint8Array;
}

export function argumentsOf({ expected, next, expiry }: Swap): Argument[] {
  return [expiryArgument(expiry), ...fingerprintOf(expected), next];
}

export function resultOf(reply: unknown): SwapResult {
  return typeof reply === "number" ? { isSet: reply === 1 } : { isSet: false, found: reply as Uint8Array };
}

/** The strings on the primary, with a command for each key. */
export class Values {
  protected readonly connection: Connection;

  constructor(connection: Connection) {
    this.connection = connection;
  }

  get(key: string): Promise<Uint8Array | undefined> {
    return this.connection.getFromPrimary(key);
  }

  async compareAndSet(swap: Swap): Promise<SwapResult> {
    return resultOf(await this.connection.run(COMPARE_AND_SET, swap.key, argumentsOf(swap)));
  }

  /**
   * `apply` takes the key's string and gives its next value. Two round trips, and one more for each time that another
   * writer gets in between. `onDiscard` hears of a value that was refused, unless it may have been a resent one whose
   * token has since been pushed out.
   */
  async update(
    key: string,
    apply: (stored: Uint8Array | undefined) => Uint8Array | undefined,
    expiry: Expiry,
    pacer: Pacer,
    onDiscard?: () => void,
  ): Promise<void> {
    let stored = await this.get(key);
    for (let conflicts = 1; ; conflicts++) {
      const token = newToken();
      const next = await pacer.run(() => {
        const value = apply(stored);
        return value && toStored(value, token, stored);
      });
      if (next === undefined) return;
      const wasSentOnce = onDiscard && this.connection.watchForResends();
      const { isSet, found } = await this.compareAndSet({ key, expected: stored, next, expiry }).catch((error) => {
        if (REFUSES_WRITES.test(messageOf(error)) && wasSentOnce?.()) onDiscard?.();
        throw error;
      });
      if (isSet || (found && hasToken(found, token))) return;
      if (wasSentOnce?.()) onDiscard?.();
      stored = found;
      if (conflicts % 4 === 0) {
        // Writers in step can keep beating one another. A random pause takes them out of it.
        await pause(Math.random() * Math.min(conflicts, 20));
        stored = await this.get(key);
      }
    }
  }
}
