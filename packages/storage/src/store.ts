import { checkCollection, checkFunction, checkNumber, checkString, describe, isBytes } from "@pds/checks";

/** One atomic read, change and write of a key. */
export interface Change {
  key: string;
  /** Returns the new value, or undefined to write nothing. It may run again, so it must have no other effect. */
  apply(current: Uint8Array | undefined): Uint8Array | undefined;
  /** Keep the key for at least this many milliseconds from now; without it, for ever. It never shortens a key's life. */
  ttl?: number;
}

/** Where visitor counts and seen histories live. Implement these four methods to use a database of your own. */
export interface Store {
  /** Each key's value, or undefined if it is missing or expired. */
  read(keys: readonly string[]): Promise<(Uint8Array | undefined)[]>;
  /** Each change is atomic and fails alone. Changes to one key apply in order. */
  update(changes: readonly Change[]): Promise<PromiseSettledResult<void>[]>;
  delete(keys: readonly string[]): Promise<void>;
  /** Every live key that starts with `prefix`, once each, in any order. */
  keys(prefix: string): AsyncIterable<string>;
}

/** Registers to merge into a key, each non-empty one as `index << 6 | rank`. */
export interface SketchMerge {
  key: string;
  entries: readonly number[];
  ttl?: number;
}

/** A store that keeps HyperLogLogs in a form of its own, with Redis's hasher and precision. */
export interface SketchStore extends Store {
  readonly sketches: {
    /** One register a byte. */
    read(keys: readonly string[]): Promise<(Uint8Array | undefined)[]>;
    merge(merges: readonly SketchMerge[]): Promise<PromiseSettledResult<void>[]>;
  };
}

export function checkStore(store: Store): Store {
  if ((["read", "update", "delete", "keys"] as const).every((method) => typeof store?.[method] === "function"))
    return store;
  throw new TypeError(
    `store must come from memoryStore(), sqliteStore() or redisStore(), or match them, got ${describe(store)}.`,
  );
}

/** Keys are stored as UTF-8, where a lone surrogate becomes U+FFFD. */
export function normalizeKey(key: unknown, name = "key"): string {
  return checkString(name, key).replace(/\p{Cs}/gu, "\ufffd");
}

export function checkList<T>(name: string, list: readonly T[]): readonly T[] {
  if (!Array.isArray(list)) throw new TypeError(`${name} must be an array, got ${describe(list)}.`);
  return list;
}

export function normalizeKeys(keys: readonly string[]): string[] {
  return checkList("keys", keys).map((key) => normalizeKey(key));
}

/** For the arguments that take one key or a collection of them. */
export function oneOrMoreKeys(keys: string | Iterable<string>): string[] {
  if (typeof keys === "string") return [normalizeKey(keys)];
  checkCollection("keys", keys);
  return Array.from(keys, (key) => normalizeKey(key));
}

/** Whole milliseconds, or Infinity. */
export function ttlOf({ ttl = Infinity }: Change): number {
  return Math.ceil(checkNumber("ttl", ttl, "a positive number of milliseconds", (value) => value > 0));
}

export function applyChange(change: Change, current: Uint8Array | undefined): Uint8Array | undefined {
  checkFunction("apply", change.apply);
  const value = change.apply(current);
  if (value === undefined || isBytes(value)) return value;
  throw new TypeError(`apply must return a Uint8Array or undefined, got ${describe(value)}.`);
}

export function settle<T>(action: () => T): PromiseSettledResult<T> {
  try {
    return { status: "fulfilled", value: action() };
  } catch (reason) {
    return { status: "rejected", reason };
  }
}

/** Decodes a stored value, and names its key if that fails. */
export function decodeStored<T>(key: string, decode: () => T): T {
  try {
    return decode();
  } catch (error) {
    (error as Error).message = `Key ${JSON.stringify(key)}: ${(error as Error).message}`;
    throw error;
  }
}
