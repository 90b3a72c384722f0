import { incompatible } from "../errors/errors";

/** Each hash's id in the saved form, and the seed that it has unless given one. Both are part of the format. */
export const ALGORITHMS = {
  murmur64a: { id: 1, defaultSeed: 0xadc83b19n },
  xxhash64: { id: 2, defaultSeed: 0n },
  murmur3: { id: 3, defaultSeed: 0n },
} as const;

/** Apache DataSketches' default seed for murmur3. */
export const DATASKETCHES_SEED = 9001n;

export type Algorithm = keyof typeof ALGORITHMS;

/** What tells one hasher from another. */
export interface HashIdentity {
  readonly algorithm: Algorithm;
  readonly seed: bigint;
}

export function sameHasher(a: HashIdentity, b: HashIdentity): boolean {
  return a === b || (a.algorithm === b.algorithm && a.seed === b.seed);
}

/** The call that makes this hasher, such as `murmur64a(0xadc83b19n)`. A shared filter's manifest stores this text. */
export function describeHasher({ algorithm, seed }: HashIdentity): string {
  return `${algorithm}(0x${seed.toString(16)}n)`;
}

/** The same item lands elsewhere under another hasher, so combining the two would give wrong answers silently. */
export function checkSameHasher(ours: HashIdentity, theirs: HashIdentity): void {
  if (!sameHasher(ours, theirs)) {
    throw incompatible(`The hashers differ: expected ${describeHasher(ours)}, got ${describeHasher(theirs)}.`);
  }
}
