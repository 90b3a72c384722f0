import { type Bytes, describe } from "@pds/core";

interface Scratch {
  readonly view: DataView;
  readonly four: Bytes;
  readonly eight: Bytes;
}

let scratch: Scratch | undefined;

function makeScratch(): Scratch {
  const buffer = new ArrayBuffer(8);
  return { view: new DataView(buffer), four: new Uint8Array(buffer, 0, 4), eight: new Uint8Array(buffer) };
}

/** How an error names an item. `position` is its place in a batch. */
export function nameOfItem(position?: number): string {
  return position === undefined ? "An item" : `The item at index ${position}`;
}

function notAnInteger(item: unknown, bits: 32 | 64, position?: number): Error {
  const message = `${nameOfItem(position)} must be a signed ${bits}-bit integer, got ${describe(item)}.`;
  if (typeof item === "number" && bits === 64 && Number.isInteger(item)) {
    return new RangeError(`${message} A number past 2^53 has lost digits: pass a bigint.`);
  }
  if (typeof item === "number" || typeof item === "bigint") return new RangeError(message);
  return new TypeError(`${message} Pass a number or bigint.`);
}

/** An integer's 4 little-endian bytes, in an array that the next call overwrites. */
export function intBytes(item: unknown, position?: number): Bytes {
  const value = typeof item === "bigint" ? Number(item) : item;
  if (typeof value !== "number" || (value | 0) !== value) throw notAnInteger(item, 32, position);
  scratch ??= makeScratch();
  scratch.view.setInt32(0, value, true);
  return scratch.four;
}

/** Likewise, its 8 bytes. */
export function longBytes(item: unknown, position?: number): Bytes {
  scratch ??= makeScratch();
  if (typeof item === "number" && Number.isSafeInteger(item)) {
    scratch.view.setInt32(0, item | 0, true);
    scratch.view.setInt32(4, Math.floor(item / 2 ** 32), true);
  } else if (typeof item === "bigint" && item >= -0x8000000000000000n && item <= 0x7fffffffffffffffn) {
    scratch.view.setBigInt64(0, item, true);
  } else {
    throw notAnInteger(item, 64, position);
  }
  return scratch.eight;
}

/**
 * The item that PostgreSQL's `hll_hash_integer` hashes for this value: its 4 little-endian bytes.
 *
 * For `hll_hash_smallint`, take the first two.
 */
export function int32(value: number | bigint): Bytes {
  return intBytes(value).slice();
}

/** The item that PostgreSQL's `hll_hash_bigint`, or a DataSketches Theta sketch, hashes for this value: its 8 little-endian bytes. */
export function int64(value: number | bigint): Bytes {
  return longBytes(value).slice();
}
