import {
  adapterFor,
  type Bytes,
  checkCollection,
  checkInteger,
  checkOptions,
  fromBase64,
  incompatible,
  toBase64,
} from "@pds/core";
import type { Item } from "@pds/hash";
import { fingerprint2011 } from "../city/fingerprint";
import { longBytes } from "../integers";
import { checkType, noSketches, stringData } from "../warehouse-items";
import { type Contents, decodeContents, encodeContents, INT64, STRING, UNTYPED } from "./codec";
import { MAX_PRECISION, MAX_SPARSE_PRECISION } from "./entries";
import { State, unite } from "./state";

const MIN_PRECISION = 10;
const EXTRA_SPARSE_BITS = 5;

/** Options for a new `BigQueryHll`. */
export interface BigQueryHllOptions {
  /** The column's type: `"string"` for STRING and BYTES, or `"int64"`. */
  type: "string" | "int64";
  /** As in `HLL_COUNT.INIT`: from 10 to 24. Default: 15. */
  precision?: number;
}

function nameOfType(valueType: number): string {
  if (valueType === STRING) return "strings";
  return valueType === INT64 ? "integers" : `ZetaSketch's value type ${valueType}`;
}

function sharedType(ours: number, theirs: number): number {
  if (ours === UNTYPED) return theirs;
  if (theirs === UNTYPED || theirs === ours) return ours;
  throw incompatible(`A sketch of ${nameOfType(ours)} does not unite with one of ${nameOfType(theirs)}.`);
}

/**
 * The HLL++ sketch of BigQuery's `HLL_COUNT` functions. As there, it holds strings or integers and never both, and it is
 * nearly exact while small.
 *
 * At the default precision it is small up to about 22,500 items, also after a union. Over no rows, BigQuery gives NULL
 * and not a sketch.
 *
 * @example
 * ```js
 * import { BigQueryHll } from "@pds/interop";
 *
 * // HLL_COUNT.INIT of the integers from 1 to 5, at precision 10.
 * const stored = BigQueryHll.fromBytes(Buffer.from("CHAQBRgCIAiCBxIQBRgKIA8yCt8fkmTTHOwU3AM=", "base64"));
 * const live = new BigQueryHll({ type: "int64" });
 * live.addAll([5, 6]);
 * console.log(BigQueryHll.union([stored, live]).count()); // 6
 * ```
 */
export class BigQueryHll {
  private contents: Contents;

  constructor(options: BigQueryHllOptions) {
    checkOptions(options, ["type", "precision"]);
    const { type, precision = 15 } = options;
    checkType(type, "int64");
    checkInteger("precision", precision, MIN_PRECISION, MAX_PRECISION);
    const state = new State(precision, Math.min(precision + EXTRA_SPARSE_BITS, MAX_SPARSE_PRECISION));
    this.contents = { state, valueType: type === "string" ? STRING : INT64, rows: 0 };
  }

  /** A large sketch has 2^precision registers. */
  get precision(): number {
    return this.contents.state.precision;
  }

  /** Takes a string or Uint8Array, or a number or bigint, as the sketch's type says. */
  add(item: Item): void {
    this.addAt(item);
  }

  /** A bad item throws, and those before it are kept. */
  addAll(items: Iterable<Item>): void {
    checkCollection("items", items);
    let position = 0;
    for (const item of items) this.addAt(item, position++);
  }

  /**
   * The estimated number of distinct items, as an integer. It is `HLL_COUNT.EXTRACT`'s, except where that takes Google's
   * bias tables: from about 0.7 to 5 items a register. There it is Ertl's estimate, which is close.
   */
  count(): number {
    return Math.round(this.contents.state.estimate());
  }

  /** A BYTES value for `HLL_COUNT.MERGE`. */
  toBytes(): Bytes {
    return encodeContents(this.contents);
  }

  /** `toBytes()` as base64, which is what `JSON.stringify` writes, and how BigQuery takes BYTES in JSON. */
  toJSON(): string {
    return toBase64(this.toBytes());
  }

  /** Opens what `toJSON()` or BigQuery's `TO_BASE64` returned. */
  static fromJSON(json: string): BigQueryHll {
    return BigQueryHll.fromBytes(fromBase64(json));
  }

  /** Opens a sketch from `HLL_COUNT.INIT` or `MERGE_PARTIAL`. One of another type, such as NUMERIC, can only be counted and united. */
  static fromBytes(bytes: Uint8Array | ArrayBuffer): BigQueryHll {
    return BigQueryHll.around(decodeContents(bytes));
  }

  /** A new sketch of everything in one or more sketches, at the lowest precision among them. Two types are `PDS_INCOMPATIBLE`. */
  static union(sketches: Iterable<BigQueryHll>): BigQueryHll {
    checkCollection("sketches", sketches);
    let union: Contents | undefined;
    for (const sketch of sketches) {
      const { state, valueType, rows } = local(sketch).contents;
      union ??= { state: new State(state.precision, state.sparsePrecision), valueType, rows: 0 };
      union.valueType = sharedType(union.valueType, valueType);
      union.state = unite(union.state, state);
      union.rows += rows;
    }
    if (!union) throw noSketches();
    return BigQueryHll.around(union);
  }

  private static around(contents: Contents): BigQueryHll {
    return Object.assign(new BigQueryHll({ type: "string" }), { contents });
  }

  private addAt(item: Item, position?: number): void {
    const { contents } = this;
    let { valueType } = contents;
    // As in ZetaSketch, the first item gives a type to a sketch that was saved without one.
    if (valueType === UNTYPED) valueType = typeof item === "number" || typeof item === "bigint" ? INT64 : STRING;
    if (valueType !== STRING && valueType !== INT64) {
      throw incompatible(`Only a sketch of STRING, BYTES or INT64 takes items. This is of ${nameOfType(valueType)}.`);
    }
    contents.state.add(fingerprint2011(valueType === STRING ? stringData(item, position) : longBytes(item, position)));
    contents.valueType = valueType;
    contents.rows++;
  }
}

const local = /* @__PURE__ */ adapterFor(BigQueryHll, "a BigQueryHll", []);
