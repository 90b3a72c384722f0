import { checkErrorRate, designFor } from "@pds/bloom/internal";
import { allocateBytes, checkBoolean, checkInteger, parseDuration, viewOf } from "@pds/core";
import type { FilterKind } from "../shards";
import { MAKE_SHARD } from "./scripts";

/** What a growing filter's manifest holds. */
export interface Settings {
  readonly errorRate: number;
  readonly initialCapacity: number;
  /** In milliseconds. JSON has no Infinity, so a filter that never forgets has null. */
  readonly window: number | null;
  readonly renew: boolean;
  readonly shards: number;
  readonly hasher: string;
}

/** Enough to spread over a cluster. Each one more costs a small batch one more script. */
const FEWEST_SHARDS = 16;
const MOST_SHARDS = 1024;
/** About 2 MB at 1%, which leaves a shard room to grow a hundredfold. */
const ITEMS_PER_SHARD = 1e6;
const MAX_INITIAL_BYTES = 2 ** 38;

type Given = Partial<Record<"errorRate" | "initialCapacity" | "window" | "renew", unknown>>;

export function checkSettings(given: Given, hasher: string): Settings {
  const { initialCapacity: guess = 1000, window: duration = Infinity, renew: shouldRenew = true } = given;
  const errorRate = checkErrorRate(given.errorRate);
  const initialCapacity = checkInteger("initialCapacity", guess, 1);
  // Planning refuses a size that no filter can have, with a better message than PDS_FULL.
  designFor({ capacity: initialCapacity, errorRate }, MAX_INITIAL_BYTES);
  const window = parseDuration("window", duration);
  // Where nothing is forgotten, both values of `renew` make the same filter.
  const renew = checkBoolean("renew", shouldRenew) || window === Infinity;
  const shards = Math.min(MOST_SHARDS, Math.max(FEWEST_SHARDS, Math.ceil(initialCapacity / ITEMS_PER_SHARD)));
  return { errorRate, initialCapacity, window: window === Infinity ? null : window, renew, shards, hasher };
}

/** The settings as a shard's scripts unpack them. */
export function packSettings(settings: Settings, shard: number): Uint8Array {
  const { errorRate, initialCapacity, window, renew, shards } = settings;
  const fields = [errorRate, initialCapacity, window ?? 0, +renew, shards, shard];
  const bytes = allocateBytes(8 * fields.length);
  const view = viewOf(bytes);
  for (const [i, field] of fields.entries()) view.setFloat64(8 * i, field, true);
  return bytes;
}

export const GROWING: FilterKind<Settings> = {
  className: "SharedScalableBloomFilter",
  latestVersion: 1,
  isOtherKind: (stored) => "shape" in stored,
  // The other settings are checked by being compared with the caller's.
  isValid: ({ shards = 0, initialCapacity = 0 }) =>
    [shards, initialCapacity].every((size) => Number.isInteger(size) && size >= 1) && shards <= MOST_SHARDS,
  describe({ errorRate, window, renew, hasher }) {
    const memory = window === null ? "no window" : `a window of ${window} ms, renew ${renew}`;
    return `errorRate ${errorRate}, ${memory} and ${hasher}`;
  },
  countShards: ({ shards }) => shards,
  makeShard: MAKE_SHARD,
  makeArguments: (settings, shard) => [packSettings(settings, shard), ""],
};
