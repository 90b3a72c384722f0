import { incompatible, varintLength } from "@pds/core";
import type { Word } from "../city/words";
import { classicEstimates, registerEstimate } from "../estimates";
import { entryOfHash, flagOf, hashOfEntry, hashWith, type Precisions, rankAfter, supersedes } from "./entries";

export const MIN_READ_PRECISION = 4;

/** The highest linear estimate that is used, for each precision from the lowest. Above them there is no bias table. */
const LINEAR_LIMITS = [10, 20, 40, 80, 220, 400, 900, 1800, 3100, 6500, 11500, 20000, 50000, 120000, 350000];

const FEWEST_SORTED_AT_ONCE = 256;

/** The bytes that the entries' gaps take as varints. */
export function savedSizeOf(entries: Int32Array): number {
  let size = 0;
  for (let i = 0, previous = 0; i < entries.length; previous = entries[i++]) {
    size += varintLength(entries[i] - previous);
  }
  return size;
}

function mergeEntries(first: Int32Array, second: Int32Array, flag: number): Int32Array {
  const merged = new Int32Array(first.length + second.length);
  let count = 0;
  for (let i = 0, j = 0; i < first.length || j < second.length; ) {
    const entry = j === second.length || (i < first.length && first[i] < second[j]) ? first[i++] : second[j++];
    if (count > 0 && supersedes(entry, merged[count - 1], flag)) count--;
    merged[count++] = entry;
  }
  return merged.subarray(0, count);
}

/** A sketch's entries while it is sparse, and then its registers. */
export class State implements Precisions {
  readonly precision: number;
  readonly sparsePrecision: number;
  /** Whole only after `settle`. */
  entries: Int32Array = new Int32Array(0);
  registers: Uint8Array | undefined = undefined;
  private unsorted: number[] = [];

  constructor(precision: number, sparsePrecision: number) {
    this.precision = precision;
    this.sparsePrecision = sparsePrecision;
  }

  add(hash: Word): void {
    if (this.registers || this.sparsePrecision === 0) {
      const registers = this.registers ?? this.makeDense();
      const index = hash.high >>> (32 - this.precision);
      const rank = rankAfter(hash, this.precision);
      if (rank > registers[index]) registers[index] = rank;
    } else {
      const waiting = this.unsorted.push(entryOfHash(hash, this));
      if (waiting >= FEWEST_SORTED_AT_ONCE && 2 * waiting >= this.entries.length) this.settle();
    }
  }

  /** Sorts in what was added, and turns to registers if entries would save in three quarters of their size. */
  settle(): this {
    if (this.unsorted.length === 0) return this;
    this.entries = mergeEntries(this.entries, new Int32Array(this.unsorted).sort(), flagOf(this));
    this.unsorted = [];
    if (savedSizeOf(this.entries) >= 0.75 * 2 ** this.precision) this.makeDense();
    return this;
  }

  /** Adds a sketch whose precisions are no lower. */
  merge(other: State): this {
    const { entries, registers, precision } = other.settle();
    for (const entry of entries) this.add(hashOfEntry(entry, other));
    if (!registers) return this;
    if (!this.registers) this.makeDense();
    for (let index = 0; index < registers.length; index++) {
      if (registers[index] > 0) this.add(hashWith(index, precision, precision + registers[index]));
    }
    return this;
  }

  /** BigQuery's estimate, but for Ertl's where that takes Google's bias tables. */
  estimate(): number {
    const { entries, precision, sparsePrecision } = this.settle();
    const places = 2 ** sparsePrecision;
    if (!this.registers && entries.length < places) return places * Math.log(places / (places - entries.length));
    const registers = this.registers ?? this.makeDense();
    const { linear, raw } = classicEstimates(registers);
    const linearLimit: number | undefined = LINEAR_LIMITS[precision - MIN_READ_PRECISION];
    if (linear <= (linearLimit ?? 2.5 * registers.length)) return linear;
    return linearLimit === undefined || raw > 5 * registers.length ? raw : registerEstimate(registers);
  }

  private makeDense(): Uint8Array {
    const { entries, unsorted } = this;
    this.registers = new Uint8Array(2 ** this.precision);
    this.entries = new Int32Array(0);
    this.unsorted = [];
    for (const list of [entries, unsorted]) {
      for (const entry of list) this.add(hashOfEntry(entry, this));
    }
    return this.registers;
  }
}

function isSparse(state: State): boolean {
  return state.sparsePrecision > 0 && !state.settle().registers;
}

/** Adds `other` to `union`, or to a copy at the lower of their precisions. Returns the one to use from now on. */
export function unite(union: State, other: State): State {
  const precisionGap = other.precision - union.precision;
  const sparseGap = other.sparsePrecision - union.sparsePrecision;
  if (precisionGap * sparseGap < 0 && isSparse(union) && isSparse(other)) {
    const [ours, theirs] = [union, other].map((state) => `${state.precision} and ${state.sparsePrecision}`);
    throw incompatible(`As in ZetaSketch, a precision and sparse precision of ${ours} do not unite with ${theirs}.`);
  }
  if (precisionGap >= 0 && sparseGap >= 0) return union.merge(other);
  const precision = Math.min(union.precision, other.precision);
  return new State(precision, Math.min(union.sparsePrecision, other.sparsePrecision)).merge(union).merge(other);
}
