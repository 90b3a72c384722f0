import { checkOptions, describe } from "@pds/core";
// By the package's name: CommonJS entries share no code, so a relative import would give /internal a second engine.
import { murmur64a } from "@pds/hash";
import type { Hasher, LoadOptions } from "./hasher";
import type { Item } from "./item";
import type { MurmurHasher } from "./murmur";

/** Checks a `hasher` option by its shape, and supplies the default. */
export function resolveHasher(hasher: Hasher | undefined): Hasher {
  if (hasher === undefined) return murmur64a();
  if (typeof hasher?.hashOne === "function") return hasher;
  throw new TypeError(`hasher must come from murmur64a(), murmur3() or await xxhash64(), got ${describe(hasher)}.`);
}

/** The hasher of options that may hold nothing else. */
export function hasherFrom(options: LoadOptions): Hasher {
  checkOptions(options, ["hasher"]);
  return resolveHasher(options.hasher);
}

let anyMurmur: MurmurHasher | undefined;

/** MurmurHash64A under a seed that changes from item to item. The next call overwrites the halves that it returns. */
export function murmurWithSeed(item: Item, seedLow: number, seedHigh: number): Int32Array {
  anyMurmur ??= murmur64a() as MurmurHasher;
  return anyMurmur.hashWithSeed(item, seedLow, seedHigh);
}
