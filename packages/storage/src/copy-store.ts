import { asyncBatchesOf, checkOptions, type Duration, describe, normalizeKey, Pacer, parseDuration } from "@pds/core";
import { copyEntries } from "./catalog/catalog";
import { CATALOG_KEY } from "./catalog/entries";
import { type Change, checkStore, type Store } from "./store";

/** Options for `copyStore`. */
export interface CopyOptions {
  /** Only keys that start with this are copied. Default: all. */
  prefix?: string;
  /** How long the copies live. Default: as long as each key has left, which needs a source with `expiries`. */
  ttl?: Duration;
}

/** What `copyStore` did. */
export interface CopyResult {
  copied: number;
  /** Keys that the destination had already. */
  skipped: number;
}

/** Bounds the values in memory at once. */
const BATCH = 250;

function cannotTell(what: string): TypeError {
  return new TypeError(
    `from does not tell when ${what}. Give it an expiries method, or pass a ttl, which may be Infinity.`,
  );
}

/** Gives how long each key's copy is to live. */
function livesFor(from: Store, ttl: Duration | undefined): NonNullable<Store["expiries"]> {
  if (ttl !== undefined) {
    const life = parseDuration("ttl", ttl);
    return async (keys) => keys.map(() => life);
  }
  if (typeof from.expiries !== "function") throw cannotTell("its keys expire");
  return from.expiries.bind(from);
}

/**
 * Copies keys from one store to another, with their expiries and their entries in the catalogue, and never overwrites
 * one. It stops at the first failure, and can be run again.
 */
export async function copyStore(from: Store, to: Store, options: CopyOptions = {}): Promise<CopyResult> {
  checkStore(from, "from");
  checkStore(to, "to");
  checkOptions(options, ["prefix", "ttl"]);
  const { prefix = "" } = options;
  const start = normalizeKey(prefix, "prefix");
  const livesOf = livesFor(from, options.ttl);
  const result = { copied: 0, skipped: 0 };

  async function copy(keys: readonly string[]): Promise<void> {
    // The lives come first, so that a key which expires meanwhile has no value, and not a value without a life.
    const lives = await livesOf(keys);
    const values = await from.read(keys);
    // `apply` may run again, so only its last answer for a key counts.
    const wasFree = new Map<string, boolean>();
    const changes = keys.flatMap((key, i): Change[] => {
      if (values[i] === undefined) return [];
      const life = lives[i];
      if (life === undefined) throw cannotTell(`${describe(key)} expires`);
      const apply = (current: Uint8Array | undefined): Uint8Array | undefined => {
        wasFree.set(key, current === undefined);
        return current === undefined ? values[i] : undefined;
      };
      return [{ key, ttl: life === Infinity ? undefined : Math.max(1, life), apply }];
    });
    for (const outcome of await to.update(changes)) {
      if (outcome.status === "rejected") throw outcome.reason;
    }
    for (const isCopied of wasFree.values()) {
      if (isCopied) result.copied++;
      else result.skipped++;
    }
  }

  await copyEntries(from, to, start);
  const pacer = new Pacer();
  for await (const keys of asyncBatchesOf(from.keys(start), BATCH)) {
    await pacer.run(() => copy(keys.filter((key) => key !== CATALOG_KEY)));
  }
  return result;
}
