import {
  allocateBytes,
  type Bytes,
  checkBoolean,
  checkInteger,
  checkNumber,
  checkOptions,
  describe,
  describeHasher,
  incompatible,
  isBytes,
} from "@pds/core";
import type { Hasher } from "@pds/hash";
import { writeField } from "../bit-fields";
import {
  AUTOMATIC_THRESHOLD,
  EMPTY,
  FULL,
  HEADER_SIZE,
  MAX_LOG2M,
  MAX_REGWIDTH,
  MIN_LOG2M,
  rankOfNoBits,
  SPARSE,
  SPARSE_ON,
  VERSION,
} from "./format";

const MAX_THRESHOLD = 8192;

/** What `encodePostgresHll` needs of a sketch. A `HyperLogLog` of @pds/hyperloglog is one. */
export interface PostgresSketch {
  readonly precision: number;
  readonly hasher: Pick<Hasher, "algorithm" | "seed">;
  registers(): Uint8Array;
}

/** The column's parameters, other than log2m, which is the sketch's precision. The server unites only equal ones. */
export interface PostgresHllOptions {
  /**
   * Bits a register, from 1 to 7. Default: 5.
   *
   * Keep it at 5. At 6 or 7, hll 2.17 answers `NaN` past about 2.5 items a register. Below 5, registers fill up, and a
   * count runs low past about 2^(log2m + 2^regwidth − 5) items. If `log2m` and `regwidth` add up to under 8, the server
   * can lose register 0.
   */
  regwidth?: number;
  /** -1 for automatic, 0 for none, or a power of two up to 8192. Default: -1. */
  expthresh?: number;
  /** Whether a value may list only the registers in use. Default: true. */
  sparseon?: boolean;
}

function thresholdCodeOf(expthresh: number): number {
  const isValid = (given: number): boolean =>
    given === -1 || (Number.isInteger(given) && given >= 0 && given <= MAX_THRESHOLD && (given & (given - 1)) === 0);
  checkNumber("expthresh", expthresh, `-1, 0 or a power of two up to ${MAX_THRESHOLD}`, isValid);
  return expthresh === -1 ? AUTOMATIC_THRESHOLD : 32 - Math.clz32(expthresh);
}

/** The registers of a sketch from any build or release. It is refused unless the server could have built it. */
function registersOf(sketch: PostgresSketch): Uint8Array {
  if (typeof sketch?.registers !== "function" || typeof sketch.hasher?.seed !== "bigint") {
    throw new TypeError(`sketch must be a HyperLogLog, got ${describe(sketch)}.`);
  }
  const { hasher, precision } = sketch;
  if (hasher.algorithm !== "murmur3") {
    throw incompatible(
      `PostgreSQL hashes with murmur3, and this sketch with ${describeHasher(hasher)}, so a union would count its ` +
        "items a second time. Add them to a HyperLogLog with { hasher: murmur3() }.",
    );
  }
  if (precision > MAX_LOG2M) {
    throw incompatible(
      `PostgreSQL's log2m is at most ${MAX_LOG2M}. Merge this sketch of precision ${precision} into a coarser one.`,
    );
  }
  const size = 1 << checkInteger("sketch.precision", precision, MIN_LOG2M, MAX_LOG2M);
  const highest = rankOfNoBits(precision);
  const registers = sketch.registers();
  if (!isBytes(registers) || registers.length !== size || registers.some((rank) => rank > highest)) {
    throw new RangeError(`sketch.registers() must be a Uint8Array of ${size} values up to ${highest}.`);
  }
  return registers;
}

/**
 * The ranks that the server would hold. It ignores a hash such as the empty string's, which here has hidden its
 * register's other items. That register takes the lowest rank of all, which a union with the server's own is unlikely
 * to notice. A zero would be right for few items, but would cut a count of a million by a quarter.
 */
function serverRanks(registers: Uint8Array, log2m: number, regwidth: number): Uint8Array {
  const hidden = rankOfNoBits(log2m);
  const lowest = registers.reduce((least, rank) => Math.min(least, rank), hidden - 1);
  const cap = (1 << regwidth) - 1;
  return registers.map((rank) => Math.min(cap, rank === hidden ? lowest : rank));
}

function packSparse(ranks: Uint8Array, used: number, log2m: number, regwidth: number): Bytes {
  const width = log2m + regwidth;
  const bytes = allocateBytes(HEADER_SIZE + Math.ceil((used * width) / 8));
  let at = 8 * HEADER_SIZE;
  for (let index = 0; index < ranks.length; index++) {
    if (ranks[index] === 0) continue;
    writeField(bytes, at, width, (index << regwidth) | ranks[index]);
    at += width;
  }
  return bytes;
}

function packFull(ranks: Uint8Array, regwidth: number): Bytes {
  const bytes = allocateBytes(HEADER_SIZE + (ranks.length * regwidth) / 8);
  for (let i = 0; i < ranks.length; i++) writeField(bytes, 8 * HEADER_SIZE + i * regwidth, regwidth, ranks[i]);
  return bytes;
}

/**
 * A sketch as a PostgreSQL `hll` value, to pass as a query's parameter. Any hasher but `murmur3` is
 * `PDS_INCOMPATIBLE`: the server would accept the value, and then count each item twice.
 *
 * The precision must be from 4 to 17. To export a finer sketch, such as a `UniqueCounter`'s, merge it into a new one of
 * the column's precision.
 *
 * The server keeps an exact count up to `expthresh` items, 160 by default. This writes registers, so a union with it is
 * an estimate however small. The empty string hashes to 0, which the server leaves out, so leave it out for the
 * server's exact bytes.
 */
export function encodePostgresHll(sketch: PostgresSketch, options: PostgresHllOptions = {}): Bytes {
  checkOptions(options, ["regwidth", "expthresh", "sparseon"]);
  const { regwidth = 5, expthresh = -1, sparseon = true } = options;
  checkInteger("regwidth", regwidth, 1, MAX_REGWIDTH);
  const optionsByte = (checkBoolean("sparseon", sparseon) ? SPARSE_ON : 0) | thresholdCodeOf(expthresh);
  const registers = registersOf(sketch);
  const log2m = sketch.precision;

  function withHeader(mode: number, bytes: Bytes): Bytes {
    bytes.set([16 * VERSION + mode, 32 * (regwidth - 1) + log2m, optionsByte]);
    return bytes;
  }

  if (registers.every((rank) => rank === 0)) return withHeader(EMPTY, allocateBytes(HEADER_SIZE));
  const ranks = serverRanks(registers, log2m, regwidth);
  const used = ranks.reduce((count, rank) => count + Math.sign(rank), 0);
  const isSparse = sparseon && used * (log2m + regwidth) < ranks.length * regwidth;
  return isSparse
    ? withHeader(SPARSE, packSparse(ranks, used, log2m, regwidth))
    : withHeader(FULL, packFull(ranks, regwidth));
}
