import { checkOptions, DATASKETCHES_SEED } from "@pds/core";
import { type Hasher, murmur3 } from "@pds/hash";
import { resolveHasher } from "@pds/hash/internal";

// As DataSketches' lgK.
export const MIN_PRECISION = 4;
export const DEFAULT_PRECISION = 12;
export const MAX_PRECISION = 26;

/** Options for reading a sketch back. */
export interface ThetaLoadOptions {
  /** What hashes the items. Default: `murmur3(9001n)`, as in Apache DataSketches. */
  hasher?: Hasher;
}

/** Options for a new sketch. */
export interface ThetaSketchOptions extends ThetaLoadOptions {
  /** From 4 to 26: the sketch keeps the 2^precision smallest hashes. Default: 12, which is exact to 4,096 items, then errs by 1.6%. */
  precision?: number;
}

/** Shared, since a hasher is as large as a small sketch. */
let defaultHasher: Hasher | undefined;

/** Checks the options' names, and gives their hasher. */
export function hasherOf(options: ThetaLoadOptions, known: readonly string[]): Hasher {
  checkOptions(options, known);
  if (options.hasher !== undefined) return resolveHasher(options.hasher);
  defaultHasher ??= murmur3(DATASKETCHES_SEED);
  return defaultHasher;
}
