import { type FieldReader, uint64, varint } from "@pds/core";
import { type Hash, toBigInt } from "./hash";

const HASH_SIZE = 8;

/** Some saved bytes, and what is to stand in their place. */
export interface Splice {
  readonly from: number;
  readonly to: number;
  readonly bytes: ArrayLike<number>;
}

function compare(a: Hash, b: Hash): number {
  return (a.high >>> 0) - (b.high >>> 0) || (a.low >>> 0) - (b.low >>> 0);
}

/** A run of unseen items where it lies in a saved history: a count, and then their hashes in ascending order. */
export class StoredRun {
  readonly count: number;
  private readonly saved: DataView;
  private readonly countAt: number;
  private readonly start: number;

  constructor(reader: FieldReader, saved: DataView) {
    this.saved = saved;
    this.countAt = reader.offset;
    this.count = reader.varint();
    this.start = reader.offset;
    reader.bytes(HASH_SIZE * this.count);
  }

  at(index: number): Hash {
    const at = this.start + HASH_SIZE * index;
    return { low: this.saved.getInt32(at, true), high: this.saved.getInt32(at + 4, true) };
  }

  has(item: Hash): boolean {
    const place = this.placeOf(item);
    return place < this.count && compare(this.at(place), item) === 0;
  }

  /** The splices, in order, that put in distinct items which it lacks and take out distinct ones which it has. */
  splicesFor(added: readonly Hash[], removed: readonly Hash[]): Splice[] {
    if (added.length + removed.length === 0) return [];
    const count = { from: this.countAt, to: this.start, bytes: varint(this.count + added.length - removed.length) };
    const changes = [...added, ...removed].sort(compare).map((item): Splice => {
      const from = this.start + HASH_SIZE * this.placeOf(item);
      return this.has(item)
        ? { from, to: from + HASH_SIZE, bytes: [] }
        : { from, to: from, bytes: uint64(toBigInt(item)) };
    });
    return [count, ...changes];
  }

  /** How many of its hashes are below the item's. */
  private placeOf(item: Hash): number {
    let first = 0;
    let end = this.count;
    while (first < end) {
      const middle = (first + end) >>> 1;
      if (compare(this.at(middle), item) < 0) first = middle + 1;
      else end = middle;
    }
    return first;
  }
}
