/*
 * The fast path of a feed: a saved history, probed where it lies and changed in one copy. Opening it into a History
 * takes about five times as long, mostly in allocation. That stays the plain path, which this must equal byte for byte, and
 * does whatever changes the layout: beginning or dropping a generation, and adding a layer.
 *
 * The checksum and the layout are verified here. That the layers' fill keeps within the error rate, which only a
 * forgery breaks, is left to the plain path: counting their bits costs a tenth of a claim.
 */
import {
  allocateBytes,
  type Bytes,
  copyBytes,
  type FieldReader,
  looksLike,
  reseal,
  sum,
  unseal,
  viewOf,
} from "@pds/core";
import type { Hasher } from "@pds/hash";
import {
  decodeSettings,
  decodeSpan,
  endOf,
  openAmong,
  type Settings,
  type Span,
  sameSettings,
} from "../filters/generation";
import { fromBigInt, type Hash, toBigInt } from "./hash";
import { StoredLayer } from "./stored-layer";
import { type Splice, StoredRun } from "./stored-run";

/** One generation, as `Sightings` has it. */
class StoredSightings implements Span {
  readonly window: number;
  readonly errorRate: number;
  readonly start: number;
  readonly salt: Hash;
  readonly layers: StoredLayer[] = [];
  /** What its user unsaw, and what the user that it was merged from had. A plain history has neither. */
  runs: readonly StoredRun[] = [];

  constructor(reader: FieldReader, saved: DataView, usual: Settings, salt: Hash) {
    const span = decodeSpan(reader, usual);
    this.window = span.window;
    this.errorRate = span.errorRate;
    this.start = span.start;
    this.salt = salt;
    for (let left = reader.varint(); left > 0; left--) this.layers.push(new StoredLayer(reader, saved));
  }

  readRuns(reader: FieldReader, saved: DataView): void {
    this.runs = [new StoredRun(reader, saved), new StoredRun(reader, saved)];
  }

  lists(item: Hash): boolean {
    return this.runs.some((run) => run.has(item));
  }

  hasBitsOf(saved: Uint8Array, { low, high }: Hash): boolean {
    const { layers, salt } = this;
    for (let i = layers.length - 1; i >= 0; i--) {
      if (layers[i].has(saved, low ^ salt.low, high ^ salt.high)) return true;
    }
    return false;
  }
}

function spliced(source: Uint8Array, splices: readonly Splice[]): Bytes {
  const result = allocateBytes(source.length + sum(splices, ({ from, to, bytes }) => bytes.length - (to - from)));
  let read = 0;
  let written = 0;
  for (const { from, to, bytes } of splices) {
    result.set(source.subarray(read, from), written);
    written += from - read;
    result.set(bytes, written);
    written += bytes.length;
    read = to;
  }
  result.set(source.subarray(read), written);
  return result;
}

export class StoredHistory {
  private readonly saved: Uint8Array;
  private readonly view: DataView;
  private readonly now: number;
  private readonly isPlain: boolean;
  /** Those of its last writer. */
  private readonly settings: Settings;
  private readonly own: StoredSightings[] = [];
  /** The own and the merged, in the order of their runs. */
  private readonly all: StoredSightings[];

  constructor(saved: Uint8Array, hasher: Hasher, salt: Hash, now: number) {
    this.saved = saved;
    this.now = now;
    this.isPlain = !looksLike(saved, "SeenHistory2");
    const reader = unseal(saved, this.isPlain ? "SeenHistory" : "SeenHistory2", hasher);
    const view = viewOf(saved);
    this.view = view;
    this.settings = decodeSettings(reader);
    for (let left = reader.varint(); left > 0; left--)
      this.own.push(new StoredSightings(reader, view, this.settings, salt));
    this.all = this.isPlain ? this.own : [...this.own, ...this.readRunsAndMerged(reader, view)];
    reader.expectEnd();
  }

  has(item: Hash): boolean {
    for (const sightings of this.all) {
      const holdsIt = this.now < endOf(sightings) && sightings.hasBitsOf(this.saved, item);
      if (holdsIt && (this.isPlain || !sightings.lists(item))) return true;
    }
    return false;
  }

  /**
   * The saved form after recording distinct items now, or undefined if that takes the plain path. `areUnseen` says that
   * `has` is false for them all.
   */
  withRecorded(items: readonly Hash[], settings: Settings, areUnseen = false): Bytes | undefined {
    const { now } = this;
    const taker = openAmong(this.own, settings, now);
    const newest = taker?.layers.at(-1);
    if (!taker || !newest || !sameSettings(settings, this.settings)) return undefined;
    if (this.all.some((sightings) => now >= endOf(sightings))) return undefined;

    const copy = copyBytes(this.saved);
    let slack = newest.slack(this.view);
    const isInNoLayer = areUnseen && this.isPlain;
    for (const item of items) {
      const low = item.low ^ taker.salt.low;
      const high = item.high ^ taker.salt.high;
      // Even then, the items before it may have set all of its bits.
      if (isInNoLayer ? newest.has(copy, low, high) : taker.hasBitsOf(copy, item)) continue;
      if (slack < 0) return undefined;
      slack -= newest.add(copy, low, high);
    }
    const changed = this.isPlain ? copy : this.withRunsMended(copy, taker, items);
    return changed && reseal(changed);
  }

  private readRunsAndMerged(reader: FieldReader, view: DataView): StoredSightings[] {
    for (const sightings of this.own) sightings.readRuns(reader, view);
    const merged: StoredSightings[] = [];
    for (let left = reader.varint(); left > 0; left--) {
      const sightings = new StoredSightings(reader, view, this.settings, fromBigInt(reader.uint64()));
      sightings.readRuns(reader, view);
      merged.push(sightings);
    }
    return merged;
  }

  /** Takes the recorded items off the runs, and lists the unseen ones that their bits would bring back. */
  private withRunsMended(copy: Bytes, taker: StoredSightings, recorded: readonly Hash[]): Bytes | undefined {
    const revived = this.revivedBy(copy, taker, recorded);
    const splices: Splice[] = [];
    let listed = revived.length;
    for (const sightings of this.all) {
      for (const run of sightings.runs) {
        const removed = endOf(sightings) <= endOf(taker) ? recorded.filter((item) => run.has(item)) : [];
        listed += run.count - removed.length;
        for (const splice of run.splicesFor(run === taker.runs[0] ? revived : [], removed)) splices.push(splice);
      }
    }
    const becomesPlain = listed === 0 && this.all.length === this.own.length;
    if (becomesPlain) return undefined;
    return splices.length > 0 ? spliced(copy, splices) : copy;
  }

  /** The unseen items, besides those recorded, that the taker's newest layer holds in `copy` and does not list. */
  private revivedBy(copy: Bytes, taker: StoredSightings, recorded: readonly Hash[]): Hash[] {
    const { salt, layers, runs } = taker;
    const newest = layers[layers.length - 1];
    const revived = new Map<bigint, Hash>();
    for (const run of this.all.flatMap((sightings) => (sightings === taker ? [] : sightings.runs))) {
      for (let i = 0; i < run.count; i++) {
        const item = run.at(i);
        if (!newest.has(copy, item.low ^ salt.low, item.high ^ salt.high)) continue;
        if (!runs[0].has(item) && !this.has(item)) revived.set(toBigInt(item), item);
      }
    }
    if (revived.size > 0) for (const item of recorded) revived.delete(toBigInt(item));
    return [...revived.values()];
  }
}
