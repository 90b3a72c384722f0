import {
  adapterFor,
  type Bytes,
  checkBoolean,
  checkCollection,
  checkInteger,
  checkOptions,
  fromBase64,
  incompatible,
  toBase64,
} from "@pds/core";
import type { Item } from "@pds/hash";
import { checkType, noSketches } from "../warehouse-items";
import { decodeState } from "./decode";
import { encodeState } from "./encode";
import { integerKey, stringKey } from "./keys";
import { DEFAULT_PRECISION, MAX_PRECISION, MIN_PRECISION, State } from "./state";

/** Options for a new `ClickHouseHll`. */
export interface ClickHouseHllOptions {
  /** The column's type: `"string"` for String and FixedString, or `"integer"` for integers of up to 64 bits. */
  type: "string" | "integer";
  /** As in `uniqCombined64(precision)`: from 12 to 20. Default: 17. */
  precision?: number;
}

/** What a state's bytes do not say. */
export interface ClickHouseLoadOptions extends ClickHouseHllOptions {
  /** Whether the state is of a `Nullable` column. Default: false. */
  nullable?: boolean;
}

/**
 * The state of ClickHouse's `uniqCombined64`. As there, it is exact below 2^(precision − 5) items.
 *
 * At the default precision that is 4,096 items, after which it takes 98.5 KB.
 *
 * @example
 * ```js
 * import { ClickHouseHll } from "@pds/interop";
 *
 * // SELECT hex(toString(uniqCombined64State(toUInt64(42))))
 * const stored = ClickHouseHll.fromBytes(Buffer.from("0101CC59428E60790881", "hex"), { type: "integer" });
 * const live = new ClickHouseHll({ type: "integer" });
 * live.addAll([42, 43]);
 * console.log(ClickHouseHll.union([stored, live]).count()); // 2
 * ```
 */
export class ClickHouseHll {
  /** The type of its items. */
  readonly type: "string" | "integer";
  private state: State;

  constructor(options: ClickHouseHllOptions) {
    checkOptions(options, ["type", "precision"]);
    const { type, precision = DEFAULT_PRECISION } = options;
    checkType(type, "integer");
    this.type = type;
    this.state = new State(checkInteger("precision", precision, MIN_PRECISION, MAX_PRECISION));
  }

  /** A large state has 2^precision registers. */
  get precision(): number {
    return this.state.precision;
  }

  /** Takes a string or Uint8Array, or a number or bigint, as the sketch's type says. */
  add(item: Item): void {
    this.state.add(this.type === "string" ? stringKey(item) : integerKey(item));
  }

  /** A bad item throws, and those before it are kept. */
  addAll(items: Iterable<Item>): void {
    checkCollection("items", items);
    const keyOf = this.type === "string" ? stringKey : integerKey;
    let position = 0;
    for (const item of items) this.state.add(keyOf(item, position++));
  }

  /**
   * The estimated number of distinct items, as an integer. It is the server's, except where that takes a bias table: at
   * precision 17, from 80,000 to 655,360 items. There it is Ertl's estimate, which is close.
   */
  count(): number {
    return Math.round(this.state.estimate());
  }

  /** The state, for a column that is not `Nullable`. For one that is, put a byte 1 before it. */
  toBytes(): Bytes {
    return encodeState(this.state);
  }

  /** `toBytes()` as base64, which is what `JSON.stringify` writes. */
  toJSON(): string {
    return toBase64(this.toBytes());
  }

  /** Opens what `toJSON()` or ClickHouse's `base64Encode` returned. */
  static fromJSON(json: string, options: ClickHouseLoadOptions): ClickHouseHll {
    return ClickHouseHll.fromBytes(fromBase64(json), options);
  }

  /**
   * Opens a state of `uniqCombined64`, or of `uniqCombined` over strings. Nothing in it can show that `type` is wrong.
   *
   * A wrong `nullable` is refused, and so is a wrong `precision` once the state is no longer exact.
   */
  static fromBytes(bytes: Uint8Array | ArrayBuffer, options: ClickHouseLoadOptions): ClickHouseHll {
    checkOptions(options, ["type", "precision", "nullable"]);
    const { nullable = false, ...others } = options;
    const sketch = new ClickHouseHll(others);
    sketch.state = decodeState(bytes, sketch.precision, checkBoolean("nullable", nullable));
    return sketch;
  }

  /** A new sketch of everything in one or more sketches. As on the server, two types or precisions are `PDS_INCOMPATIBLE`. */
  static union(sketches: Iterable<ClickHouseHll>): ClickHouseHll {
    checkCollection("sketches", sketches);
    let union: ClickHouseHll | undefined;
    for (const sketch of sketches) {
      const { type, precision, state } = local(sketch);
      union ??= new ClickHouseHll({ type, precision });
      if (type !== union.type || precision !== union.precision) {
        throw incompatible(
          `A state of ${union.type}s at precision ${union.precision} does not unite with one of ${type}s at ${precision}.`,
        );
      }
      union.state.merge(state);
    }
    if (!union) throw noSketches();
    return union;
  }
}

const local = /* @__PURE__ */ adapterFor(ClickHouseHll, "a ClickHouseHll", ["type"], ({ type, precision }) => ({
  type,
  precision,
}));
