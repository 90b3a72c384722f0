import {
  adapterFor,
  type Bytes,
  checkCollection,
  checkInteger,
  checkNumber,
  checkOptions,
  checkProbability,
  equalBytes,
  float64,
  fromBase64,
  incompatible,
  isBytes,
  pdsError,
  refusal,
  seal,
  toBase64,
  unseal,
} from "@pds/core";
import { BATCH_SIZE, Histogram } from "./histogram";
import { isRelativeError, Scale } from "./scale";

/** Options for a new `QuantileSketch`. */
export interface QuantileSketchOptions {
  /** How far an answer may be from the true value, as a share of it: from 0.0001 to 0.5. Default: 0.01. */
  relativeError?: number;
}

const NO_VALUES = /* @__PURE__ */ new Float64Array(0);

function notFinite(name: string, value: unknown): Error {
  return refusal(name, "a finite number", value, ["number"]);
}

/** The fewest of `count` values that make up the share `q` of them, and at least one. */
function nearestRank(q: number, count: number): number {
  // The product may round past a whole number, as 0.07 x 100 does. The quotient rounds as the written q did.
  let rank = Math.ceil(q * count);
  if ((rank - 1) / count >= q) rank--;
  else if (rank / count < q) rank++;
  return Math.max(1, rank);
}

/**
 * Percentiles of any finite numbers, each within `relativeError` of the true one.
 *
 * @example
 * ```js
 * import { QuantileSketch } from "@pds/quantiles";
 *
 * const latency = new QuantileSketch();
 * for (let milliseconds = 1; milliseconds <= 1000; milliseconds++) latency.add(milliseconds);
 * console.log(Math.round(latency.quantile(0.99)), latency.max, latency.mean); // 997 1000 500.5
 * ```
 */
export class QuantileSketch {
  /** How far an answer may be from the true value, as a share of it. */
  readonly relativeError: number;
  /** It lacks the waiting values, so it is read through `settled()`. */
  private histogram: Histogram;
  /** Once the sketch is busy, values wait here to be binned together, in half the time of binning each as it comes. */
  private waiting = NO_VALUES;
  private waitingCount = 0;
  /** How many may wait before the limits are looked at again. */
  private waitingLimit = 0;

  constructor(options: QuantileSketchOptions = {}) {
    checkOptions(options, ["relativeError"]);
    const { relativeError = 0.01 } = options;
    this.relativeError = checkProbability("relativeError", relativeError, "between 0.0001 and 0.5", isRelativeError);
    this.histogram = new Histogram(Scale.of(relativeError));
  }

  /** How many values were added, with repeats. */
  get count(): number {
    return this.histogram.count + this.waitingCount;
  }

  /** The smallest value, exactly. Undefined if the sketch is empty. */
  get min(): number | undefined {
    return this.count === 0 ? undefined : this.settled().min;
  }

  /** The largest value, exactly. Undefined if the sketch is empty. */
  get max(): number | undefined {
    return this.count === 0 ? undefined : this.settled().max;
  }

  /** The exact sum, rounded once. It is an infinity only while it is too large for a number. */
  get sum(): number {
    return this.settled().sum.value;
  }

  /** The mean, which is finite even if `sum` is not. Undefined if the sketch is empty. */
  get mean(): number | undefined {
    return this.count === 0 ? undefined : this.settled().mean();
  }

  /**
   * The memory that the counts take.
   *
   * At the default error there are 35 bins to a doubling, of 8 bytes each where values are dense and at most 120 where
   * they are not. This leaves out a fixed cost of about 0.5 KB, or 2 KB once there are over 128 values.
   */
  get byteLength(): number {
    return this.settled().bins.byteLength;
  }

  /** Adds a finite number, `count` times. */
  add(value: number, count = 1): void {
    if (!Number.isFinite(value)) throw notFinite("value", value);
    if (count === 1) this.addOne(value);
    else this.addTimes(value, count);
  }

  /** Adds each number of an array, typed array or other collection. A bad one throws, and those before it are kept. */
  addAll(values: Iterable<number>): void {
    // Here, unlike among items, the elements of a Uint8Array are what is meant.
    if (!isBytes(values)) checkCollection("values", values);
    if (Array.isArray(values) || ArrayBuffer.isView(values)) {
      const list = values as unknown as ArrayLike<number>;
      for (let i = 0; i < list.length; i++) this.addAt(list[i], i);
    } else {
      let position = 0;
      for (const value of values) this.addAt(value, position++);
    }
  }

  /**
   * A number within `relativeError` of the smallest value that the share `q` of the values are at or below, as SQL's
   * `percentile_disc`. Undefined if the sketch is empty.
   */
  quantile(q: number): number | undefined {
    checkProbability("q", q, "between 0 and 1", (share) => share >= 0 && share <= 1);
    return this.count === 0 ? undefined : this.settled().valueAt(nearestRank(q, this.count) - 1);
  }

  /**
   * The share of the values that are at or below `value`, or 0 if there are none. It may also count those up to twice
   * `relativeError` above it.
   */
  rank(value: number): number {
    checkNumber("value", value, "a number", (given) => !Number.isNaN(given));
    return this.count === 0 ? 0 : this.settled().countUpTo(value) / this.count;
  }

  /**
   * Adds every value of `other`, with the same result as adding each here. Merging a sketch twice counts its values
   * twice. Another `relativeError` is `PDS_INCOMPATIBLE`.
   */
  merge(other: QuantileSketch): this {
    const theirs = local(other);
    if (theirs.relativeError !== this.relativeError) {
      throw incompatible(
        `Cannot merge a sketch of relativeError ${theirs.relativeError} into one of ${this.relativeError}.`,
      );
    }
    this.withRoomFor(theirs.count).merge(theirs.settled());
    return this;
  }

  /** An independent copy. */
  clone(): QuantileSketch {
    return new QuantileSketch({ relativeError: this.relativeError }).merge(this);
  }

  /** Empties the sketch, and frees its memory. */
  clear(): void {
    this.histogram = new Histogram(Scale.of(this.relativeError));
    this.waiting = NO_VALUES;
    this.waitingCount = 0;
    this.waitingLimit = 0;
  }

  /** True if the saved forms are equal. */
  equals(other: QuantileSketch): boolean {
    return equalBytes(this.toBytes(), local(other).toBytes());
  }

  /** The saved form. The same values give the same bytes, in whatever order they were added or merged. */
  toBytes(): Bytes {
    return seal("QuantileSketch", undefined, [float64(this.relativeError), ...this.settled().encode()]);
  }

  /** The saved form in base64. */
  toJSON(): string {
    return toBase64(this.toBytes());
  }

  /** Opens what `toBytes()` returned. */
  static fromBytes(bytes: Uint8Array | ArrayBuffer): QuantileSketch {
    const reader = unseal(bytes, "QuantileSketch", undefined);
    const relativeError = reader.float64();
    reader.expect(isRelativeError(relativeError), "relativeError");
    const sketch = new QuantileSketch({ relativeError });
    sketch.histogram = Histogram.decode(reader, Scale.of(relativeError));
    reader.expectEnd();
    return sketch;
  }

  /** Opens what `toJSON()` returned. */
  static fromJSON(json: string): QuantileSketch {
    return QuantileSketch.fromBytes(fromBase64(json));
  }

  private addAt(value: number, position: number): void {
    if (!Number.isFinite(value)) throw notFinite(`The value at index ${position}`, value);
    this.addOne(value);
  }

  private addOne(value: number): void {
    const at = this.waitingCount;
    if (at < this.waitingLimit) {
      this.waiting[at] = value;
      this.waitingCount = at + 1;
    } else {
      this.startBatch(value);
    }
  }

  /** A small sketch bins each value at once, and saves the kilobyte in which they would wait. */
  private startBatch(value: number): void {
    const histogram = this.withRoomFor(1);
    if (histogram.count < BATCH_SIZE) {
      histogram.add(value, 1);
      return;
    }
    if (this.waiting === NO_VALUES) this.waiting = new Float64Array(BATCH_SIZE);
    this.waiting[0] = value;
    this.waitingCount = 1;
    this.waitingLimit = Math.min(BATCH_SIZE, Number.MAX_SAFE_INTEGER - histogram.count) | 0;
  }

  private addTimes(value: number, count: number): void {
    if (checkInteger("count", count, 0) > 0) this.withRoomFor(count).add(value, count);
  }

  private withRoomFor(count: number): Histogram {
    if (this.count + count > Number.MAX_SAFE_INTEGER) {
      throw pdsError("PDS_FULL", "A QuantileSketch counts at most 2^53 - 1 values.");
    }
    return this.settled();
  }

  private settled(): Histogram {
    if (this.waitingCount > 0) this.histogram.addBatch(this.waiting, this.waitingCount);
    this.waitingCount = 0;
    this.waitingLimit = 0;
    return this.histogram;
  }
}

const local = /* @__PURE__ */ adapterFor(QuantileSketch, "a QuantileSketch", ["quantile"]);
