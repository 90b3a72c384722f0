import { type FieldReader, float64, type Payload, varint } from "@pds/core";
import { Bins } from "./bins";
import { decodeBins, decodeSum, encodeBins, encodeSum } from "./codec";
import { type Counts, listOf } from "./counts";
import { fromUnits, toUnits } from "./doubles";
import { ExactSum } from "./exact-sum";
import type { Scale } from "./scale";

/** The most values that `addBatch` takes. */
export const BATCH_SIZE = 128;

/** Which of a double's two words is the high one, on this machine. */
const HIGH_WORD = new Int32Array(Float64Array.of(1).buffer)[0] === 0 ? 1 : 0;

/*
 * A batch is summed in two parts that never round (Rump, Ogita and Oishi's ExtractVector). Adding and taking away a
 * pivot, which is more than the batch's total, cuts each value at the pivot's last bit. The upper parts are multiples
 * of that bit. The lower ones add up to at most 2^-45 of the pivot, so they fit if no value is smaller than that.
 */
const PIVOT_PER_VALUE = 4 * BATCH_SIZE;
const BATCHED_DOUBLINGS = 32;

/** The pivot of larger values could overflow. */
const LARGEST_BATCHED = 1e300;

/** What is known of the values, and the answers that follow. It trusts its arguments, and is asked only if not empty. */
export class Histogram {
  readonly bins = new Bins();
  readonly sum = new ExactSum();
  count = 0;
  min = Infinity;
  max = -Infinity;
  private readonly scale: Scale;

  constructor(scale: Scale) {
    this.scale = scale;
  }

  add(value: number, count: number): void {
    this.bins.add(this.scale.keyOf(value), count);
    this.sum.addTimes(value, count);
    this.widen(value, value, count);
  }

  /** The first `count` values, once each, which it overwrites. */
  addBatch(values: Float64Array, count: number): void {
    const { positive, negative } = this.bins;
    const notPositive = this.addInWindow(values, count, positive, 1);
    if (notPositive === 0) return;
    for (let i = 0; i < notPositive; i++) values[i] = -values[i];
    const left = negative ? this.addInWindow(values, notPositive, negative, -1) : notPositive;
    for (let i = 0; i < left; i++) this.add(-values[i], 1);
  }

  merge(other: Histogram): void {
    const { keys, counts } = listOf(other.bins);
    for (let i = 0; i < keys.length; i++) this.bins.add(keys[i], counts[i]);
    this.sum.addUnits(other.sum.units);
    this.widen(other.min, other.max, other.count);
  }

  mean(): number {
    const sum = this.sum.value;
    return this.clamp(Number.isFinite(sum) ? sum / this.count : fromUnits(this.sum.units / BigInt(this.count)));
  }

  /** Close to the value that has this many before it in sorted order. */
  valueAt(position: number): number {
    if (position === 0) return this.min;
    if (position === this.count - 1) return this.max;
    let seen = 0;
    const key = this.bins.find((_, count) => {
      seen += count;
      return seen > position;
    });
    return this.answerOf(key as number);
  }

  /** How many values are in the bin of `value`, or in a lower one. */
  countUpTo(value: number): number {
    if (value < this.min) return 0;
    if (value >= this.max) return this.count;
    const lastKey = this.scale.keyOf(value);
    let seen = 0;
    this.bins.find((key, count) => {
      if (key <= lastKey) seen += count;
      return key >= lastKey;
    });
    return seen;
  }

  encode(): Payload {
    const { count, min, max } = this;
    if (count === 0) return [varint(0)];
    return [varint(count), float64(min), float64(max), encodeSum(this.sum.units), encodeBins(this.bins, count)];
  }

  static decode(reader: FieldReader, scale: Scale): Histogram {
    const histogram = new Histogram(scale);
    const count = reader.varint();
    if (count === 0) return histogram;
    const min = reader.float64();
    const max = reader.float64();
    reader.expect(Number.isFinite(min) && Number.isFinite(max) && min <= max, "min or max");
    const sum = decodeSum(reader);
    const [minUnits, maxUnits, others] = [toUnits(min), toUnits(max), BigInt(count - 1)];
    reader.expect(sum >= maxUnits + others * minUnits && sum <= minUnits + others * maxUnits, "sum");
    decodeBins(reader, histogram.bins, scale.keyOf(min), scale.keyOf(max), count);
    histogram.sum.addUnits(sum);
    histogram.widen(min, max, count);
    return histogram;
  }

  /**
   * Adds `sign` times each value that is 0 or falls in the window, moves the others to the front, and returns how many
   * they are. One loop does all the work, in two thirds of the time of a loop for each part of it.
   */
  private addInWindow(values: Float64Array, count: number, { window, firstKey }: Counts, sign: 1 | -1): number {
    const { scale } = this;
    const lastKey = firstKey + window.length - 1;
    const highestKey = Math.min(sign > 0 ? lastKey : -firstKey, scale.keyOf(LARGEST_BATCHED)) | 0;
    const lowestSummable = Math.max(scale.firstNormalKey, highestKey - BATCHED_DOUBLINGS * scale.binsPerDoubling);
    const lowestKey = Math.max(sign > 0 ? firstKey : -lastKey, lowestSummable) | 0;
    const pivot = PIVOT_PER_VALUE * scale.valueAt(highestKey);
    const words = new Int32Array(values.buffer);
    const highWord = HIGH_WORD | 0;
    let least = sign > 0 ? this.min : -this.max;
    let most = sign > 0 ? this.max : -this.min;
    let upperSum = 0;
    let lowerSum = 0;
    let zeros = 0;
    let others = 0;
    for (let i = 0; i < count; i++) {
      const value = values[i];
      const key = scale.normalKeyOf(words[(i << 1) | highWord]);
      if (key < lowestKey || key > highestKey) {
        if (value === 0) zeros++;
        else values[others++] = value;
        continue;
      }
      window[Math.imul(sign, key) - firstKey]++;
      if (value < least) least = value;
      if (value > most) most = value;
      const upper = pivot + value - pivot;
      upperSum += upper;
      lowerSum += value - upper;
    }
    this.sum.add(sign * upperSum);
    this.sum.add(sign * lowerSum);
    this.widen(sign > 0 ? least : -most, sign > 0 ? most : -least, count - zeros - others);
    if (zeros > 0) this.add(0, zeros);
    return others;
  }

  private widen(min: number, max: number, count: number): void {
    // Adding 0 turns -0 into 0, so that it does not matter which came first.
    this.min = Math.min(this.min, min) + 0;
    this.max = Math.max(this.max, max) + 0;
    this.count += count;
  }

  private answerOf(key: number): number {
    return this.clamp(this.scale.valueAt(key));
  }

  private clamp(value: number): number {
    return Math.min(Math.max(value, this.min), this.max) + 0;
  }
}
