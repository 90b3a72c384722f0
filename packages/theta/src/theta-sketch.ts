import {
  adapterFor,
  type Bounds,
  type Bytes,
  checkCollection,
  checkInteger,
  checkLines,
  checkSameHasher,
  fromBase64,
  sameHasher,
  toBase64,
} from "@pds/core";
import type { Hasher, Item, LoadOptions } from "@pds/hash";
import type { HashSink } from "@pds/hash/internal";
import { boundsOf, estimateOf } from "./bounds";
import { decodeSample, encodeSample } from "./codec";
import { entriesOf, sampleOf, type ThetaEntries } from "./entries";
import { DEFAULT_PRECISION, hasherOf, MAX_PRECISION, MIN_PRECISION, type ThetaSketchOptions } from "./options";
import { Sample } from "./sample";
import { differenceOf, intersectionOf, unionOf } from "./set-operations";

function sketchOf(state: Sample, hasher: Hasher): ThetaSketch {
  const sketch = new ThetaSketch({ hasher });
  sketch.state = state;
  return sketch;
}

/** A new sketch of what `operate` makes of the sketches' samples. Undefined if there are none. */
function combined(sketches: Iterable<ThetaSketch>, operate: (samples: Sample[]) => Sample): ThetaSketch | undefined {
  checkCollection("sketches", sketches);
  let hasher: Hasher | undefined;
  const samples = Array.from(sketches, (sketch) => {
    // A copy, since an iterator may yield one sketch again with other contents. It shares the hashes.
    const sample = unionOf([local(sketch).state]);
    hasher ??= sketch.hasher;
    checkSameHasher(hasher, sketch.hasher);
    return sample;
  });
  return hasher && sketchOf(operate(samples), hasher);
}

/**
 * Counts distinct items, exactly while they are few. A union, intersection or difference of sketches is a sketch too, so
 * they compose.
 *
 * @example
 * ```js
 * import { ThetaSketch } from "@pds/theta";
 *
 * const [danish, sawA, sawB] = [new ThetaSketch(), new ThetaSketch(), new ThetaSketch()];
 * danish.addAll(["ann", "bob", "cai"]);
 * sawA.addAll(["ann", "bob", "dee"]);
 * sawB.add("bob");
 * console.log(ThetaSketch.difference(ThetaSketch.intersection([danish, sawA]), sawB).count()); // 1
 * ```
 */
export class ThetaSketch {
  /** What hashes the items. Only sketches with equal hashers can be combined. */
  readonly hasher: Hasher;
  /** @internal */
  state: Sample;

  constructor(options: ThetaSketchOptions = {}) {
    this.hasher = hasherOf(options, ["precision", "hasher"]);
    const { precision = DEFAULT_PRECISION } = options;
    this.state = new Sample(checkInteger("precision", precision, MIN_PRECISION, MAX_PRECISION));
  }

  /** The sketch keeps at most 2^precision hashes. */
  get precision(): number {
    return this.state.precision;
  }

  /** True if no item's hash has been left out, here or in a sketch that this one was made from. */
  get isExact(): boolean {
    return this.state.isExact;
  }

  /** The memory that the hashes take, without the engine's overhead for the objects around them. */
  get byteLength(): number {
    return this.state.byteLength;
  }

  /** False if the sketch did not change. While it is exact, that means that the item was seen before. */
  add(item: Item): boolean {
    const hash = this.hasher.hashOne(item);
    return this.state.addHash(hash[0], hash[1]);
  }

  /** Adds many items, faster than one by one. A bad item throws, and those before it are kept. */
  addAll(items: Iterable<Item>): boolean {
    return this.addHashed((sink) => this.hasher.hashMany(items, sink));
  }

  /** Adds each non-empty line of a buffer, without its LF or CRLF, or a leading UTF-8 byte order mark. */
  addLines(bytes: Uint8Array): boolean {
    return this.addHashed((sink) => this.hasher.hashLines(checkLines(bytes), sink));
  }

  /**
   * The number of distinct items, as an integer. Unless `isExact`, it is an estimate, and even 0 may stand for some.
   *
   * An answer errs by about 1 / √n, where n hashes are left in it. One that is 1% of the largest set keeps 41 by
   * default, and errs by 16%.
   */
  count(): number {
    return estimateOf(this.state.size, this.state.rate);
  }

  /** A range that holds the true count with the given confidence, however few hashes are left to tell it. */
  bounds(confidence = 0.95): Bounds {
    return boundsOf(this.state.size, this.state.rate, confidence);
  }

  /** Adds everything `other` holds, whatever its precision. This sketch keeps its own. */
  merge(other: ThetaSketch): this {
    const state = local(other).state;
    checkSameHasher(this.hasher, other.hasher);
    this.state.merge(state);
    return this;
  }

  /** A copy of the hashes that are kept, with theta and the hasher. */
  entries(): ThetaEntries {
    return entriesOf(this.state, this.hasher);
  }

  /** An independent copy. */
  clone(): ThetaSketch {
    return sketchOf(unionOf([this.state]), this.hasher);
  }

  /** Empties the sketch. */
  clear(): void {
    this.state = new Sample(this.precision);
  }

  /** True if the hashers, precisions, thetas and hashes are equal. */
  equals(other: ThetaSketch): boolean {
    return this.state.equals(local(other).state) && sameHasher(this.hasher, other.hasher);
  }

  /** The saved form. The same items give the same bytes in any order. */
  toBytes(): Bytes {
    return encodeSample(this.state, this.hasher);
  }

  /** The saved form in base64. */
  toJSON(): string {
    return toBase64(this.toBytes());
  }

  /** Opens what `toBytes()` returned. */
  static fromBytes(bytes: Uint8Array | ArrayBuffer, options: LoadOptions = {}): ThetaSketch {
    const hasher = hasherOf(options, ["hasher"]);
    return sketchOf(decodeSample(bytes, hasher), hasher);
  }

  /** Opens what `toJSON()` returned. */
  static fromJSON(json: string, options: LoadOptions = {}): ThetaSketch {
    return ThetaSketch.fromBytes(fromBase64(json), options);
  }

  /**
   * A sketch of what `entries()` or `decodeDataSketchesTheta` returned, with its hasher. It keeps every hash: its precision
   * is 12, or the lowest that has room for them.
   */
  static fromEntries(entries: ThetaEntries): ThetaSketch {
    return sketchOf(sampleOf(entries), entries.hasher);
  }

  /**
   * A new sketch of the items in any of `sketches`, at the highest precision among them. Of none, an empty default
   * sketch.
   *
   * It is only as accurate as the roughest of them.
   */
  static union(sketches: Iterable<ThetaSketch>): ThetaSketch {
    return combined(sketches, unionOf) ?? new ThetaSketch();
  }

  /** A new sketch of the items in every one of `sketches`, which must not be none. */
  static intersection(sketches: Iterable<ThetaSketch>): ThetaSketch {
    const intersection = combined(sketches, intersectionOf);
    if (!intersection) throw new RangeError("sketches must number at least 1, got 0.");
    return intersection;
  }

  /** A new sketch of the items in `a` and not in `b`. */
  static difference(a: ThetaSketch, b: ThetaSketch): ThetaSketch {
    const difference = differenceOf(local(a).state, local(b).state);
    checkSameHasher(a.hasher, b.hasher);
    return sketchOf(difference, a.hasher);
  }

  private addHashed(hashInto: (sink: HashSink) => void): boolean {
    let changed = false;
    hashInto((hashes, count) => {
      changed = this.state.addHashes(hashes, count) || changed;
    });
    return changed;
  }
}

const local = /* @__PURE__ */ adapterFor(ThetaSketch, "a ThetaSketch", ["isExact"]);
