import {
  type Bytes,
  entriesOf,
  entryOf,
  equalBytes,
  indexOfEntry,
  type RegisterEntry,
  rankOfEntry,
  registersOf,
} from "@pds/core";
import { DenseRegisters } from "./dense";
import { emptyHistogram, estimate } from "./estimator";
import {
  entryAt,
  findEntry,
  insertEntry,
  listOf,
  replaceEntry,
  type SparseEntries,
  sizeOf,
  sparseLimit,
  sparseOf,
} from "./sparse";

export const MIN_PRECISION = 4;
export const MAX_PRECISION = 18;
export const DEFAULT_PRECISION = 14;

export function maxRank(precision: number): number {
  return 65 - precision;
}

/** One more than the trailing zeros of a non-zero value. */
function lowestSetBit(value: number): number {
  return 32 - Math.clz32(value & -value);
}

/** As `lowestSetBit`, where no bit at all counts as one past the last. */
function rankWithin(half: number): number {
  return half !== 0 ? lowestSetBit(half) : 33;
}

/** A sketch's state. Exactly one of `sparse` and `dense` is set, and which depends only on how many registers are in use. */
export class Registers {
  readonly precision: number;
  sparse: SparseEntries | undefined = [];
  dense: DenseRegisters | undefined = undefined;
  /** The last count, or -1 once a register has changed. */
  private counted = 0;

  constructor(precision: number) {
    this.precision = precision;
  }

  /** From one valid register a byte. */
  static from(values: Uint8Array): Registers {
    const registers = new Registers(31 - Math.clz32(values.length));
    const limit = sparseLimit(registers.precision);
    const entries = entriesOf(values, limit + 1);
    if (entries.length > limit) registers.becomeDense(values);
    else registers.sparse = sparseOf(entries);
    registers.counted = -1;
    return registers;
  }

  /** From valid entries, in order. */
  static fromEntries(entries: readonly RegisterEntry[], precision: number): Registers {
    const registers = new Registers(precision);
    if (entries.length > sparseLimit(precision)) registers.becomeDense(registersOf(entries, 1 << precision));
    else registers.sparse = sparseOf(entries);
    registers.counted = -1;
    return registers;
  }

  /** As in Redis, the hash's low bits choose the register and the trailing zeros of the rest give the rank. */
  addHash(low: number, high: number): boolean {
    const { precision } = this;
    const rest = low >>> precision;
    const rank = rest !== 0 ? lowestSetBit(rest) : 32 - precision + rankWithin(high);
    return this.raise(low & ((1 << precision) - 1), rank);
  }

  addHashes(hashes: Int32Array, count: number): boolean {
    let changed = false;
    for (let i = 0; i < count; i++) {
      if (this.dense !== undefined) i = this.dense.findRaise(hashes, i, count, this.precision);
      if (i < count && this.addHash(hashes[2 * i], hashes[2 * i + 1])) changed = true;
    }
    return changed;
  }

  /** True if the register held less than `rank`. */
  raise(index: number, rank: number): boolean {
    const changed = this.dense !== undefined ? this.dense.raise(index, rank) : this.raiseSparse(index, rank);
    if (changed) this.counted = -1;
    return changed;
  }

  /** `other` has this precision or a finer one. */
  merge(other: Registers): void {
    if (other.dense && other.precision === this.precision) {
      const dense = this.dense ?? this.becomeDense(this.toArray());
      dense.merge(other.dense);
      this.counted = -1;
      return;
    }
    const indexMask = (1 << this.precision) - 1;
    const droppedBits = other.precision - this.precision;
    for (const entry of other.entries()) {
      const index = indexOfEntry(entry);
      // The index bits that a coarser sketch does not use become the first bits of the rank.
      const rest = index >> this.precision;
      const rank = rest !== 0 ? lowestSetBit(rest) : rankOfEntry(entry) + droppedBits;
      this.raise(index & indexMask, rank);
    }
  }

  /** The non-empty registers, whichever form holds them. */
  entries(): readonly RegisterEntry[] {
    return this.sparse ? listOf(this.sparse) : entriesOf(this.toArray());
  }

  /** One register a byte. */
  toArray(): Bytes {
    return this.dense ? this.dense.unpack() : registersOf(this.entries(), 1 << this.precision);
  }

  histogram(): readonly number[] {
    if (this.dense) return this.dense.histogram();
    const entries = this.entries();
    const histogram = emptyHistogram();
    histogram[0] = (1 << this.precision) - entries.length;
    for (const entry of entries) histogram[rankOfEntry(entry)]++;
    return histogram;
  }

  count(): number {
    if (this.counted < 0) this.counted = estimate(this.histogram(), this.precision);
    return this.counted;
  }

  get byteLength(): number {
    return this.sparse ? sizeOf(this.sparse) : 0.75 * (1 << this.precision);
  }

  equals(other: Registers): boolean {
    return this.precision === other.precision && equalBytes(this.entries(), other.entries());
  }

  private raiseSparse(index: number, rank: number): boolean {
    const entries = this.sparse as SparseEntries;
    const entry = entryOf(index, rank);
    const position = findEntry(entries, index);
    if (position < entries.length && indexOfEntry(entryAt(entries, position)) === index) {
      if (entryAt(entries, position) >= entry) return false;
      replaceEntry(entries, position, entry);
    } else if (entries.length < sparseLimit(this.precision)) {
      this.sparse = insertEntry(entries, position, entry);
    } else {
      this.becomeDense(this.toArray()).raise(index, rank);
    }
    return true;
  }

  private becomeDense(values: Uint8Array): DenseRegisters {
    this.dense = new DenseRegisters(values);
    this.sparse = undefined;
    return this.dense;
  }
}
