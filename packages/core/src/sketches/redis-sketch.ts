// Which sketches Redis can hold: those that it would have built itself.
import { isBytes } from "../bytes/bytes";
import { describe } from "../errors/describe";
import { incompatible } from "../errors/errors";
import { ALGORITHMS, describeHasher, type HashIdentity, sameHasher } from "./hash-identity";

export const REDIS_PRECISION = 14;
export const REDIS_REGISTERS = 16384;
export const MAX_REDIS_RANK = 51;

interface Sketch {
  readonly precision: number;
  readonly hasher: HashIdentity;
  registers(): Uint8Array;
}

/** The index of a register that no hash can give, or -1. */
export function findImpossibleRank(registers: Uint8Array): number {
  for (let i = 0; i < registers.length; i++) {
    if (registers[i] > MAX_REDIS_RANK) return i;
  }
  return -1;
}

/** The registers of a sketch from any build or release. It is refused unless it has Redis's hasher and precision. */
export function redisRegistersOf(sketch: Sketch): Uint8Array {
  if (typeof sketch?.registers !== "function" || typeof sketch.hasher?.seed !== "bigint") {
    throw new TypeError(`sketch must be a HyperLogLog, got ${describe(sketch)}.`);
  }
  const redisHasher: HashIdentity = { algorithm: "murmur64a", seed: ALGORITHMS.murmur64a.defaultSeed };
  if (sketch.precision !== REDIS_PRECISION || !sameHasher(sketch.hasher, redisHasher)) {
    throw incompatible(
      `Redis counts with precision ${REDIS_PRECISION} and ${describeHasher(redisHasher)}; this sketch has precision ` +
        `${sketch.precision} and ${describeHasher(sketch.hasher)}. Redis would count its items a second time.`,
    );
  }
  const registers = sketch.registers();
  if (!isBytes(registers) || registers.length !== REDIS_REGISTERS || findImpossibleRank(registers) >= 0) {
    throw new RangeError(
      `sketch.registers() must be a Uint8Array of ${REDIS_REGISTERS} values up to ${MAX_REDIS_RANK}.`,
    );
  }
  return registers;
}
