import { checkOptions, DATASKETCHES_SEED } from "@pds/core";
import { type Hasher, type LoadOptions, murmur3 } from "@pds/hash";
import { resolveHasher } from "@pds/hash/internal";

// As DataSketches' lgK.
export const MIN_PRECISION = 4;
export const DEFAULT_PRECISION = 12;
export const MAX_PRECISION = 26;

/** Options for a new sketch. */
export interface ThetaSketchOptions extends LoadOptions {
  /** From 4 to 26: the sketch keeps the 2^precision smallest hashes. Default: 12, which is exact to 4,096 items, then errs by 1.6%. */
  precision?: number;
}

/** Shared, since a hasher is as large as a small sketch. */
let defaultHasher: Hasher | undefined;

/** Checks the options' names, and gives their hasher. */
export function hasherOf(options: LoadOptions, known: readonly string[]): Hasher {
  checkOptions(options, known);
  if (options.hasher !== undefined) return resolveHasher(options.hasher);
  defaultHasher ??= murmur3(DATASKETCHES_SEED);
  return defaultHasher;
}
