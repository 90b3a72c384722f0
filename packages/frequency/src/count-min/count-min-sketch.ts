import {
  adapterFor,
  type Bytes,
  checkBoolean,
  checkOptions,
  checkSameHasher,
  float64,
  fromBase64,
  incompatible,
  sameHasher,
  seal,
  toBase64,
  unseal,
} from "@pds/core";
import type { Hasher, Item, LoadOptions } from "@pds/hash";
import { hasherFrom, resolveHasher } from "@pds/hash/internal";
import { Cells } from "../cells";
import { checkCount } from "../count";
import { checkedGridFor, columnOf, type Grid, gridFor, isConfidence, isError, isTooLarge, nextProbe } from "./grid";

/** Options for a new `CountMinSketch`. */
export interface CountMinSketchOptions extends LoadOptions {
  /** The most that an estimate may be too high, as a share of `total`. Default: 0.001. */
  error?: number;
  /** The chance that an estimate is within `error`. Default: 0.99. */
  confidence?: number;
  /** Overcounts less in the same memory, but the state then depends on the order of the items. Default: false. */
  conservative?: boolean;
}

/** Exact for safe integers. `Math.min` branches, and which cell is least cannot be predicted. */
function lesser(a: number, b: number): number {
  return a + (b - a) * +(b < a);
}

/**
 * How often each item came, in fixed memory. An estimate is never too low, and with the chance `confidence` it is
 * too high by at most `error` × `total`.
 *
 * It takes 4 × ⌈e / `error`⌉ × ⌈ln(1 / (1 − `confidence`))⌉ bytes, and `error` is at least 1e-7. Merged plain sketches
 * equal the sketch of the whole stream, and merging conservative ones gives up some of their gain.
 *
 * @example
 * ```js
 * import { CountMinSketch } from "@pds/frequency";
 *
 * const requests = new CountMinSketch({ error: 0.0001 });
 * requests.addAll(["alice", "bob", "alice"]);
 * console.log(requests.add("alice", 10), requests.estimate("bob"), requests.total); // 12 1 13
 * ```
 */
export class CountMinSketch {
  /** The most that an estimate may be too high, as a share of `total`. */
  readonly error: number;
  /** The chance that an estimate is within `error`. */
  readonly confidence: number;
  /** Whether an add raises only the cells that it has to. */
  readonly conservative: boolean;
  /** What hashes the items. */
  readonly hasher: Hasher;
  private readonly grid: Grid;
  private readonly cells: Cells;

  constructor(options: CountMinSketchOptions = {}) {
    checkOptions(options, ["error", "confidence", "conservative", "hasher"]);
    const { error = 0.001, confidence = 0.99, conservative = false } = options;
    this.error = error;
    this.confidence = confidence;
    this.conservative = checkBoolean("conservative", conservative);
    this.hasher = resolveHasher(options.hasher);
    this.grid = checkedGridFor(error, confidence);
    this.cells = new Cells(this.grid.rows * this.grid.columns);
  }

  /** The sum of all counts, exactly. */
  get total(): number {
    return this.cells.total;
  }

  /** The memory that the counts take. It doubles when `total` reaches 2^32. */
  get byteLength(): number {
    return this.cells.values.byteLength;
  }

  /** Counts the item a whole number of times, and returns its new estimate. A total past 2^53 − 1 is `PDS_FULL`. */
  add(item: Item, count = 1): number {
    checkCount(count);
    const hash = this.hasher.hashOne(item);
    return this.addHash(hash[0], hash[1], count);
  }

  /** Counts each item once. A bad item throws, and those before it are kept. */
  addAll(items: Iterable<Item>): void {
    this.hasher.hashMany(items, (hashes, length) => {
      for (let i = 0; i < length; i++) this.addHash(hashes[2 * i], hashes[2 * i + 1], 1);
    });
  }

  /** How often the item came, or more. */
  estimate(item: Item): number {
    const hash = this.hasher.hashOne(item);
    return this.leastCell(hash[0], hash[1]);
  }

  /**
   * Adds the counts of `other`. **Merging the same sketch twice counts its items twice**, unlike HyperLogLog.
   * Another size, mode or hasher is `PDS_INCOMPATIBLE`.
   */
  merge(other: CountMinSketch): this {
    const theirs = local(other);
    checkSameHasher(this.hasher, theirs.hasher);
    const isSameSize = this.grid.rows === theirs.grid.rows && this.grid.columns === theirs.grid.columns;
    if (!isSameSize || this.conservative !== theirs.conservative) {
      throw incompatible(`Cannot merge ${theirs.describeSettings()} into ${this.describeSettings()}.`);
    }
    this.cells.merge(theirs.cells);
    return this;
  }

  /** An independent copy. */
  clone(): CountMinSketch {
    const { error, confidence, conservative, hasher } = this;
    return new CountMinSketch({ error, confidence, conservative, hasher }).merge(this);
  }

  /** Empties the sketch. */
  clear(): void {
    this.cells.clear();
  }

  /** True if the options and the counts are equal. */
  equals(other: CountMinSketch): boolean {
    const theirs = local(other);
    return (
      this.error === theirs.error &&
      this.confidence === theirs.confidence &&
      this.conservative === theirs.conservative &&
      sameHasher(this.hasher, theirs.hasher) &&
      this.cells.equals(theirs.cells)
    );
  }

  /** The saved form. Equal sketches give the same bytes. */
  toBytes(): Bytes {
    const settings = [float64(this.error), float64(this.confidence), [Number(this.conservative)]];
    return seal("CountMinSketch", this.hasher, [...settings, ...this.cells.encode()]);
  }

  /** The saved form in base64. */
  toJSON(): string {
    return toBase64(this.toBytes());
  }

  /** Opens what `toBytes()` returned. */
  static fromBytes(bytes: Uint8Array | ArrayBuffer, options: LoadOptions = {}): CountMinSketch {
    const hasher = hasherFrom(options);
    const reader = unseal(bytes, "CountMinSketch", hasher);
    const error = reader.float64();
    const confidence = reader.float64();
    const mode = reader.byte();
    reader.expect(isError(error) && isConfidence(confidence) && mode <= 1, "settings");
    const grid = gridFor(error, confidence);
    reader.expect(!isTooLarge(grid), "size");
    Cells.expectSaved(reader, grid.rows * grid.columns);
    const sketch = new CountMinSketch({ error, confidence, conservative: mode === 1, hasher });
    sketch.cells.decode(reader);
    reader.expectEnd();
    reader.expect(sketch.rowsAddUp(), "total");
    return sketch;
  }

  /** Opens what `toJSON()` returned. */
  static fromJSON(json: string, options: LoadOptions = {}): CountMinSketch {
    return CountMinSketch.fromBytes(fromBase64(json), options);
  }

  private addHash(low: number, high: number, count: number): number {
    this.cells.addToTotal(count);
    if (!this.conservative) return this.addToCells(low, high, count);
    const estimate = this.leastCell(low, high) + count;
    this.raiseCells(low, high, estimate);
    return estimate;
  }

  private leastCell(low: number, high: number): number {
    const { values } = this.cells;
    const { rows, columns } = this.grid;
    let least = this.cells.total;
    for (let row = 0, probe = low; row < rows; row++, probe = nextProbe(probe, high)) {
      least = lesser(least, values[row * columns + columnOf(probe, columns)]);
    }
    return least;
  }

  /** Returns the least of the cells. */
  private addToCells(low: number, high: number, count: number): number {
    const { values } = this.cells;
    const { rows, columns } = this.grid;
    let least = this.cells.total;
    for (let row = 0, probe = low; row < rows; row++, probe = nextProbe(probe, high)) {
      const cell = row * columns + columnOf(probe, columns);
      const value = values[cell] + count;
      values[cell] = value;
      least = lesser(least, value);
    }
    return least;
  }

  private raiseCells(low: number, high: number, floor: number): void {
    const { values } = this.cells;
    const { rows, columns } = this.grid;
    for (let row = 0, probe = low; row < rows; row++, probe = nextProbe(probe, high)) {
      const cell = row * columns + columnOf(probe, columns);
      values[cell] += floor - lesser(values[cell], floor);
    }
  }

  /** A plain add puts its whole count in every row. A conservative one puts at most that in each, and all of it in one. */
  private rowsAddUp(): boolean {
    const { values, total } = this.cells;
    const { columns } = this.grid;
    let inAllRows = 0;
    for (let start = 0; start < values.length; start += columns) {
      let inRow = 0;
      for (let cell = start; cell < start + columns; cell++) inRow += values[cell];
      if (this.conservative ? inRow > total : inRow !== total) return false;
      inAllRows += inRow;
    }
    return inAllRows >= total;
  }

  private describeSettings(): string {
    const mode = this.conservative ? "conservative" : "plain";
    return `a ${mode} sketch of error ${this.error} at confidence ${this.confidence}`;
  }
}

const local = /* @__PURE__ */ adapterFor(CountMinSketch, "a CountMinSketch", ["estimate"]);
