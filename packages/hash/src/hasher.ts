import { refusal } from "@pds/core";
import type { Item } from "./item";

/**
 * Receives `count` hashes as pairs of low and high 32-bit halves. The array is reused, so a sink
 * takes what it needs before it returns or hashes anything else.
 */
export type HashSink = (hashes: Int32Array, count: number) => void;

/** A HashSink that is also told that line i runs from `offset + spans[2 * i]` to `offset + spans[2 * i + 1]`. */
export type LineSink = (hashes: Int32Array, count: number, spans: Int32Array, offset: number) => void;

/**
 * Keeps an object of one's own from passing for a hasher. The mark is public and named, so that every build's and
 * tarball's copy of the type agrees, and it is a class's getter, which a spread does not copy.
 */
declare abstract class MadeByPds {
  /** Only in the type, where no value fits it: a hasher cannot be written by hand. */
  get onlyPdsMakesHashers(): never;
}

/**
 * A seeded 64-bit hash function, from `murmur64a()`, `murmur3()` or `xxhash64()`. You cannot implement your own, since a
 * saved structure names its hash. Two hashers are equal when their `algorithm` and `seed` are.
 */
export interface Hasher extends MadeByPds {
  readonly algorithm: "murmur64a" | "murmur3" | "xxhash64";
  readonly seed: bigint;
  /** The item's hash, as an unsigned 64-bit integer. */
  hash(item: Item): bigint;
  /** What `JSON.stringify` writes. The seed is decimal text, which `BigInt` reads. */
  toJSON(): { algorithm: Hasher["algorithm"]; seed: string };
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

/** Options for reading a structure back. */
export interface LoadOptions {
  /**
   * What hashes the items. A saved structure opens only with the one that it was built with. Default: `murmur64a()`, as
   * in Redis, but for a `ThetaSketch` it is `murmur3(9001n)`, as in Apache DataSketches.
   */
  hasher?: Hasher;
}

export function checkSeed(seed: unknown): bigint {
  if (typeof seed === "bigint" && seed === BigInt.asUintN(64, seed)) return seed;
  throw refusal("seed", "a bigint from 0n to 2n ** 64n - 1n", seed, ["bigint"]);
}
