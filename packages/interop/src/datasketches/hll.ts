import { adapterFor, type Bytes, checkCollection, checkInteger, checkOptions, fromBase64, toBase64 } from "@pds/core";
import type { Item } from "@pds/hash";
import { murmur128 } from "@pds/hash/internal";
import { type ItemData, javaData } from "../java-items";
import { couponOf } from "./coupon";
import { decodeState } from "./decode";
import { encodeState } from "./encode";
import { MAX_LG_K, MIN_LG_K, State, unionOf } from "./state";

const SEED = 9001;

/** Options for a new `DataSketchesHll`. */
export interface DataSketchesHllOptions {
  /** The sketch has 2^lgK registers. From 4 to 21. Default: 12, as in Spark. */
  lgK?: number;
}

/**
 * Apache DataSketches' HLL sketch, which Spark's `hll_sketch_agg` builds. As there, a number or bigint is a binary
 * integer and not its text, and empty strings and byte arrays are not counted.
 *
 * For a `double`, pass its 8 little-endian bytes, with -0 as 0. Spark unites sketches of different `lgK` only with
 * `hll_union_agg(sketch, true)`.
 *
 * @example
 * ```js
 * import { DataSketchesHll } from "@pds/interop";
 *
 * const [monday, tuesday] = [new DataSketchesHll(), new DataSketchesHll()];
 * monday.addAll(["ann", "bob"]);
 * tuesday.addAll(["bob", "cat"]);
 * console.log(DataSketchesHll.union([DataSketchesHll.fromBytes(monday.toBytes()), tuesday]).count()); // 3
 * ```
 */
export class DataSketchesHll {
  private state: State;

  constructor(options: DataSketchesHllOptions = {}) {
    checkOptions(options, ["lgK"]);
    const { lgK = 12 } = options;
    this.state = new State(checkInteger("lgK", lgK, MIN_LG_K, MAX_LG_K));
  }

  /** The sketch has 2^lgK registers. */
  get lgK(): number {
    return this.state.lgK;
  }

  /** True if the sketch changed. False does not mean that the item was seen before. */
  add(item: Item): boolean {
    return this.addData(javaData(item));
  }

  /** True if the sketch changed. A bad item throws, and those before it are kept. */
  addAll(items: Iterable<Item>): boolean {
    checkCollection("items", items);
    let changed = false;
    let position = 0;
    for (const item of items) {
      if (this.addData(javaData(item, position++))) changed = true;
    }
    return changed;
  }

  /**
   * The estimated number of distinct items, as an integer. It is the library's own for a small sketch, and for one
   * that the library built item by item and nothing has changed since. Otherwise it is Ertl's estimate, which is close.
   *
   * A small sketch has up to 384 items at `lgK` 12. Against DataSketches 6.2.0 the typical gap is 7.8% at `lgK` 4, 1.1%
   * at 8, 0.3% at 12 and 0.2% at 14. The library's estimate for a sketch that it built item by item depends on their
   * order, and is further from ours.
   */
  count(): number {
    return Math.round(this.state.estimate());
  }

  /** A compact HLL_8 image, for `HllSketch.heapify` or a binary column in Spark. */
  toBytes(): Bytes {
    return encodeState(this.state);
  }

  /** `toBytes()` as base64, which is what `JSON.stringify` writes. */
  toJSON(): string {
    return toBase64(this.toBytes());
  }

  /** Opens what `toJSON()` returned. */
  static fromJSON(json: string): DataSketchesHll {
    return DataSketchesHll.fromBytes(fromBase64(json));
  }

  /** Opens an HLL_4, HLL_6 or HLL_8 image, compact or updatable. */
  static fromBytes(bytes: Uint8Array | ArrayBuffer): DataSketchesHll {
    return DataSketchesHll.around(decodeState(bytes));
  }

  /** A new sketch of everything in `sketches`, at the lowest lgK among them. Of none, an empty default sketch. */
  static union(sketches: Iterable<DataSketchesHll>): DataSketchesHll {
    checkCollection("sketches", sketches);
    const state = unionOf(DataSketchesHll.statesOf(sketches));
    return state ? DataSketchesHll.around(state) : new DataSketchesHll();
  }

  private static around(state: State): DataSketchesHll {
    const sketch = new DataSketchesHll();
    sketch.state = state;
    return sketch;
  }

  private static *statesOf(sketches: Iterable<DataSketchesHll>): Iterable<State> {
    for (const sketch of sketches) yield local(sketch).state;
  }

  private addData(data: ItemData): boolean {
    return data.length > 0 && this.state.add(couponOf(murmur128(data, SEED)));
  }
}

const local = /* @__PURE__ */ adapterFor(DataSketchesHll, "a DataSketchesHll", ["lgK"]);
