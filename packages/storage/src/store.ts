import { describe } from "@pds/core";

/** One atomic read, change and write of a key. */
export interface Change {
  key: string;
  /** Returns the new value, or undefined to write nothing. It may run again, so it must have no other effect. */
  apply(current: Uint8Array | undefined): Uint8Array | undefined;
  /** Keep the key for at least this many milliseconds from now; without it, for ever. It never shortens a key's life. */
  ttl?: number;
}

/**
 * Where visitor counts and seen histories live. The first four methods are the whole contract: implement them to use a
 * database of your own, or forward them to wrap a store.
 */
export interface Store {
  /** Each key's value, or undefined if it is missing or expired. */
  read(keys: readonly string[]): Promise<(Uint8Array | undefined)[]>;
  /** Each change is atomic and fails alone. Changes to one key apply in order. */
  update(changes: readonly Change[]): Promise<PromiseSettledResult<void>[]>;
  delete(keys: readonly string[]): Promise<void>;
  /** Every live key that starts with `prefix`, once each, in any order. */
  keys(prefix: string): AsyncIterable<string>;
  /** Each key's remaining milliseconds, Infinity, or undefined if it is missing. Without this, `copyStore` needs a `ttl`. */
  expiries?(keys: readonly string[]): Promise<(number | undefined)[]>;
}

const METHODS = ["read", "update", "delete", "keys"] as const;

export function checkStore(store: Store, name = "store"): Store {
  if (METHODS.every((method) => typeof store?.[method] === "function")) return store;
  throw new TypeError(
    `${name} must have the methods ${METHODS.join(", ")}, as memoryStore() and the other stores do, got ${describe(store)}.`,
  );
}
