import {
  type Bounds,
  type Bytes,
  carryingHasher,
  checkBytes,
  checkCollection,
  checkInteger,
  checkLines,
  checkOptions,
  checkSameHasher,
  describe,
  fromBase64,
  hasherOfRegisters,
  incompatible,
  sameHasher,
  toBase64,
} from "@pds/core";
import type { Hasher, Item, LoadOptions } from "@pds/hash";
import { type HashSink, hasherFrom, resolveHasher } from "@pds/hash/internal";
import { countBounds, type Overlap } from "./bounds";
import { decodeSketch, encodeSketch } from "./codec";
import { standardErrorOf } from "./estimator";
import { choosePrecision, type HyperLogLogOptions } from "./options";
import { MAX_PRECISION, MIN_PRECISION, maxRank, Registers } from "./registers";
import { differenceOf, intersectionOf } from "./set-operations";

/** Each one more doubles the unions to count. */
const MOST_INTERSECTED = 8;

function sketchOf(state: Registers, hasher: Hasher): HyperLogLog {
  const sketch = new HyperLogLog({ hasher });
  sketch.state = state;
  return sketch;
}

/** A copy at the same precision or a coarser one. */
function folded(sketch: HyperLogLog, precision: number): HyperLogLog {
  return sketchOf(new Registers(precision), sketch.hasher).merge(sketch);
}

/** The registers of sketches that can be combined, at the lowest precision among them. */
function atOnePrecision(sketches: readonly HyperLogLog[]): Registers[] {
  const { precision } = HyperLogLog.union(sketches);
  return sketches.map((sketch) => folded(sketch, precision).state);
}

/** A sketch's registers. One from another build or release is read through its public methods alone. */
function stateOf(sketch: HyperLogLog): Registers {
  if (sketch?.state?.constructor === Registers) return sketch.state;
  if (typeof sketch?.registers !== "function" || !sketch.hasher) {
    throw new TypeError(`Expected a HyperLogLog, got ${describe(sketch)}.`);
  }
  return HyperLogLog.fromRegisters(sketch.registers()).state;
}

/**
 * Counts distinct items in fixed memory. With the default options it gives exactly the count of Redis's PFCOUNT.
 *
 * @example
 * ```js
 * import { HyperLogLog } from "@pds/hyperloglog";
 *
 * const sketch = new HyperLogLog();
 * sketch.addAll(["ann", "bob", "ann"]);
 * console.log(sketch.count()); // 2
 * ```
 */
export class HyperLogLog {
  /** What hashes the items. Only sketches with equal hashers can be combined. */
  readonly hasher: Hasher;
  /** @internal */
  state: Registers;

  constructor(options: HyperLogLogOptions = {}) {
    checkOptions(options, ["precision", "standardError", "hasher"]);
    this.hasher = resolveHasher(options.hasher);
    this.state = new Registers(choosePrecision(options));
  }

  /** The sketch has 2^precision registers. */
  get precision(): number {
    return this.state.precision;
  }

  /** The relative standard error of a large count, 1.04 / sqrt(2^precision). That of a small count is lower. */
  get standardError(): number {
    return standardErrorOf(this.precision);
  }

  /** A sketch lists its registers while few are in use, then packs them all. The count is the same either way. */
  get encoding(): "sparse" | "dense" {
    return this.state.dense ? "dense" : "sparse";
  }

  /** The memory that the registers take, without the engine's overhead for the objects around them. */
  get byteLength(): number {
    return this.state.byteLength;
  }

  /** True if a register changed, as PFADD. False does not mean that the item was seen before. */
  add(item: Item): boolean {
    const hash = this.hasher.hashOne(item);
    return this.state.addHash(hash[0], hash[1]);
  }

  /** Adds many items, faster than one by one. A bad item throws, and those before it are kept. */
  addAll(items: Iterable<Item>): boolean {
    return this.addHashed((sink) => this.hasher.hashMany(items, sink));
  }

  /**
   * Adds each line of a buffer. Lines end in LF or CRLF, the last may be unended, and empty ones are skipped.
   * A leading UTF-8 byte order mark is dropped.
   */
  addLines(bytes: Uint8Array): boolean {
    const lines = checkLines(bytes);
    return this.addHashed((sink) => this.hasher.hashLines(lines, sink));
  }

  /**
   * The estimated number of distinct items, as an integer.
   *
   * A large count runs high by about 1.1 / 2^precision, which is 7% at precision 4 and nothing at 14. `bounds` allows
   * for it.
   */
  count(): number {
    return this.state.count();
  }

  /** A range that holds the true count with the given confidence. */
  bounds(confidence = 0.95): Bounds {
    return countBounds(this.state, confidence);
  }

  /** Adds everything `other` holds. A finer sketch is folded to this precision; a coarser one is `PDS_INCOMPATIBLE`. */
  merge(other: HyperLogLog): this {
    const state = stateOf(other);
    checkSameHasher(this.hasher, other.hasher);
    if (state.precision < this.precision) {
      throw incompatible(
        `Cannot merge precision ${state.precision} into precision ${this.precision}. HyperLogLog.union() gives the coarser.`,
      );
    }
    this.state.merge(state);
    return this;
  }

  /** A copy of the registers, one a byte. It carries the hasher to `fromRegisters`. */
  registers(): Bytes {
    return carryingHasher(this.state.toArray(), this.hasher);
  }

  /** An independent copy. */
  clone(): HyperLogLog {
    return HyperLogLog.union([this]);
  }

  /** Empties the sketch. */
  clear(): void {
    this.state = new Registers(this.precision);
  }

  /** True if the hashers, precisions and registers are equal. */
  equals(other: HyperLogLog): boolean {
    return this.state.equals(stateOf(other)) && sameHasher(this.hasher, other.hasher);
  }

  /** The saved form. The same items always give the same bytes. */
  toBytes(): Bytes {
    return encodeSketch(this.state, this.hasher);
  }

  /** The saved form in base64. */
  toJSON(): string {
    return toBase64(this.toBytes());
  }

  /** Opens what `toBytes()` returned. */
  static fromBytes(bytes: Uint8Array | ArrayBuffer, options: LoadOptions = {}): HyperLogLog {
    const hasher = hasherFrom(options);
    return sketchOf(decodeSketch(bytes, hasher), hasher);
  }

  /** Opens what `toJSON()` returned. */
  static fromJSON(json: string, options: LoadOptions = {}): HyperLogLog {
    return HyperLogLog.fromBytes(fromBase64(json), options);
  }

  /**
   * A sketch with a copy of these registers, one a byte. Their number gives the precision. Those that `registers()` or
   * a decoder returned bring their hasher.
   */
  static fromRegisters(registers: Uint8Array, options: LoadOptions = {}): HyperLogLog {
    checkOptions(options, ["hasher"]);
    checkBytes("registers", registers);
    const hasher = resolveHasher(hasherOfRegisters(registers, options.hasher && resolveHasher(options.hasher)));
    const precision = 31 - Math.clz32(registers.length);
    if (registers.length !== 2 ** precision || precision < MIN_PRECISION || precision > MAX_PRECISION) {
      throw new RangeError(`registers must number a power of two from 16 to 262144, got ${registers.length}.`);
    }
    const highest = maxRank(precision);
    for (let i = 0; i < registers.length; i++) {
      if (registers[i] > highest) checkInteger(`registers[${i}]`, registers[i], 0, highest);
    }
    return sketchOf(Registers.from(registers), hasher);
  }

  /** A new sketch of everything in `sketches`, at the lowest precision among them. Of none, an empty default sketch. */
  static union(sketches: Iterable<HyperLogLog>): HyperLogLog {
    checkCollection("sketches", sketches);
    let union: HyperLogLog | undefined;
    for (const sketch of sketches) {
      const { precision } = stateOf(sketch);
      union ??= sketchOf(new Registers(precision), sketch.hasher);
      if (precision < union.precision) union = folded(union, precision);
      union.merge(sketch);
    }
    return union ?? new HyperLogLog();
  }

  /** How many items are in every one of two to eight sketches. The bounds widen with each, and with their union. */
  static intersection(sketches: Iterable<HyperLogLog>, confidence = 0.95): Overlap {
    checkCollection("sketches", sketches);
    const all = [...sketches];
    if (all.length < 2 || all.length > MOST_INTERSECTED) {
      throw new RangeError(`sketches must number from 2 to ${MOST_INTERSECTED}, got ${all.length}.`);
    }
    return intersectionOf(atOnePrecision(all), confidence);
  }

  /** How many items are in `a` and not in `b`. The bounds widen with `b`, so a few among very many cannot be told. */
  static difference(a: HyperLogLog, b: HyperLogLog, confidence = 0.95): Overlap {
    const [first, second] = atOnePrecision([a, b]);
    return differenceOf(first, second, confidence);
  }

  /** Adds the hashes that `produce` gives to its sink. True if a register changed. */
  private addHashed(produce: (sink: HashSink) => void): boolean {
    let changed = false;
    produce((hashes, count) => {
      if (this.state.addHashes(hashes, count)) changed = true;
    });
    return changed;
  }
}
