/*
 * A Theta sketch is a sample: the hashes of all its items that fall below a threshold, theta. An item's hash is the same
 * in every sketch, so below the lower of two thetas both have sampled alike, and any operation on the samples is a
 * sample of that operation on the sets. See Dasgupta, Lang, Rhodes and Thaler, arXiv:1510.01455.
 *
 * Past 2^precision hashes, the next smallest becomes theta. That depends on the set alone, and not on its order.
 */
import { equalBytes } from "@pds/core";
import {
  combineLists,
  countBelow,
  countOf,
  firstOf,
  type HashList,
  isBelow,
  MOST_PLAIN,
  NO_HASHES,
  type Operation,
  UNION,
  withHash,
} from "./hash-list";
import { RecentHashes } from "./recent-hashes";

// The halves of MAX_THETA.
const MAX_LOW = -1;
const MAX_HIGH = 0x7fffffff;

/** Adding a hash costs about as much as this many steps of a walk along two lists. */
const STEPS_PER_ADD = 16;

export class Sample {
  readonly precision: number;
  // Until `settle`, the list lacks the recent hashes, and theta may be higher than they will make it.
  list: HashList = NO_HASHES;
  thetaLow = MAX_LOW;
  thetaHigh = MAX_HIGH;
  private recent: RecentHashes | undefined = undefined;

  constructor(precision: number) {
    this.precision = precision;
  }

  get byteLength(): number {
    const { list } = this;
    return (Array.isArray(list) ? 8 * list.length : list.byteLength) + (this.recent?.byteLength ?? 0);
  }

  /** How many hashes are kept. */
  get size(): number {
    this.settleTheta();
    return this.held;
  }

  get isExact(): boolean {
    this.settleTheta();
    return this.thetaHigh === MAX_HIGH && this.thetaLow === MAX_LOW;
  }

  /** The share of all hashes that are below theta. */
  get rate(): number {
    this.settleTheta();
    return (this.thetaHigh * 2 ** 32 + (this.thetaLow >>> 0)) / 2 ** 63;
  }

  /** Takes a 64-bit hash's top 63 bits. False if nothing changed. */
  addHash(hashLow: number, hashHigh: number): boolean {
    const high = hashHigh >>> 1;
    // In a full sketch nearly every item ends at this comparison.
    return high <= this.thetaHigh && this.add((hashLow >>> 1) | (hashHigh << 31), high);
  }

  addHashes(hashes: Int32Array, count: number): boolean {
    let changed = false;
    for (let i = 0; i < count; i++) {
      if (this.addHash(hashes[2 * i], hashes[2 * i + 1])) changed = true;
    }
    return changed;
  }

  /** Sorts the recent hashes into the list. */
  settle(): this {
    const { recent } = this;
    if (recent) {
      this.recent = undefined;
      this.keep(combineLists(this.list, recent.toList(), UNION, this.capacity + 1));
    }
    return this;
  }

  /** Adds the other's items. A few are added one by one, so that a small sketch is quick to merge into a large one. */
  merge(other: Sample): void {
    const { list, thetaLow, thetaHigh } = other.settle();
    const wanted = countBelow(list, this.thetaLow, this.thetaHigh);
    if (STEPS_PER_ADD * wanted < this.held && !this.isBelowTheta(thetaLow, thetaHigh)) {
      for (let at = 0; at < 2 * wanted; at += 2) this.add(list[at], list[at + 1]);
    } else {
      this.combine(other, UNION);
    }
  }

  /** Becomes the operation's result, under the lower of the two thetas. */
  combine(other: Sample, operation: Operation): void {
    const { list, thetaLow, thetaHigh } = other.settle();
    this.settle();
    if (this.isBelowTheta(thetaLow, thetaHigh)) this.setTheta(thetaLow, thetaHigh);
    const isCopy = operation === UNION && this.list.length === 0;
    this.keep(isCopy ? list : combineLists(this.list, list, operation, this.capacity + 1));
  }

  setTheta(low: number, high: number): void {
    this.thetaLow = low;
    this.thetaHigh = high;
  }

  equals(other: Sample): boolean {
    return (
      equalBytes(this.settle().list, other.settle().list) &&
      this.precision === other.precision &&
      this.thetaLow === other.thetaLow &&
      this.thetaHigh === other.thetaHigh
    );
  }

  private get capacity(): number {
    return 1 << this.precision;
  }

  private get held(): number {
    return countOf(this.list) + (this.recent?.count ?? 0);
  }

  private isBelowTheta(low: number, high: number): boolean {
    return isBelow(low, high, this.thetaLow, this.thetaHigh);
  }

  /** Settles only if that would lower theta. */
  private settleTheta(): void {
    if (this.held > this.capacity) this.settle();
  }

  private add(low: number, high: number): boolean {
    if (!this.isBelowTheta(low, high)) return false;
    const { list } = this;
    const at = 2 * countBelow(list, low, high);
    if (at < list.length && list[at] === low && list[at + 1] === high) return false;
    if (Array.isArray(list) && countOf(list) < MOST_PLAIN) {
      this.keep(withHash(list, at, low, high));
      return true;
    }
    this.recent ??= new RecentHashes(countOf(list));
    const isNew = this.recent.add(low, high);
    if (this.recent.isFull) this.settle();
    return isNew;
  }

  /** Keeps the hashes that are below theta, and lowers theta if they are too many. */
  private keep(list: HashList): void {
    const { capacity } = this;
    const below = countBelow(list, this.thetaLow, this.thetaHigh);
    if (below > capacity) this.setTheta(list[2 * capacity], list[2 * capacity + 1]);
    this.list = firstOf(list, Math.min(below, capacity));
  }
}
