import { describe, incompatible } from "@pds/checks";
import type { Item } from "./item";

/**
 * Receives `count` hashes as pairs of low and high 32-bit halves. The array is reused, so a sink
 * takes what it needs before it returns or hashes anything else.
 * @internal
 */
export type HashSink = (hashes: Int32Array, count: number) => void;

/**
 * A HashSink that also learns where the lines are: line i runs from `offset + spans[2 * i]` to `offset + spans[2 * i + 1]`.
 * @internal
 */
export type LineSink = (hashes: Int32Array, count: number, spans: Int32Array, offset: number) => void;

/** A seeded 64-bit hash function. Two hashers are equal when their `algorithm` and `seed` are. */
export interface Hasher {
  readonly algorithm: "murmur64a" | "xxhash64";
  readonly seed: bigint;
  /** The item's hash, as an unsigned 64-bit integer. */
  hash(item: Item): bigint;
  /**
   * The hash's low and high halves, in an array that the next call overwrites.
   * @internal
   */
  hashOne(item: Item): Int32Array;
  /**
   * Hashes items in order. Those before a bad item reach the sink before the error is thrown.
   * @internal
   */
  hashMany(items: Iterable<Item>, sink: HashSink): void;
  /**
   * Hashes the non-empty lines of a buffer. They end in LF or CRLF; the last may be unended.
   * @internal
   */
  hashLines(bytes: Uint8Array, sink: LineSink): void;
}

type Identity = Pick<Hasher, "algorithm" | "seed">;

export function checkSeed(seed: unknown): bigint {
  if (typeof seed === "bigint" && seed === BigInt.asUintN(64, seed)) return seed;
  throw new (typeof seed === "bigint" ? RangeError : TypeError)(
    `seed must be a bigint from 0n to 2n ** 64n - 1n, got ${describe(seed)}.`,
  );
}

export function joinHalves(halves: Int32Array): bigint {
  return (BigInt(halves[1] >>> 0) << 32n) | BigInt(halves[0] >>> 0);
}

export function sameHasher(a: Identity, b: Identity): boolean {
  return a === b || (a.algorithm === b.algorithm && a.seed === b.seed);
}

/** The call that makes this hasher, such as `murmur64a(0xadc83b19n)`. */
export function describeHasher({ algorithm, seed }: Identity): string {
  return `${algorithm}(0x${seed.toString(16)}n)`;
}

/** The same item lands elsewhere under another hasher, so combining the two would give wrong answers silently. */
export function checkSameHasher(ours: Identity, theirs: Identity): void {
  if (!sameHasher(ours, theirs)) {
    throw incompatible(`The hashers differ: expected ${describeHasher(ours)}, got ${describeHasher(theirs)}.`);
  }
}
