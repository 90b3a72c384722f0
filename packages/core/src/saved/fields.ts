import { viewOf } from "../bytes/bytes";
import { corrupt } from "../errors/errors";

const VARINT_BASE = 128;

/** A whole number up to 2^53 - 1 as LEB128: seven bits a byte, low bits first, the top bit set on all but the last. */
export function varint(value: number): number[] {
  const bytes: number[] = [];
  let rest = value;
  while (rest >= VARINT_BASE) {
    bytes.push((rest % VARINT_BASE) + VARINT_BASE);
    rest = Math.floor(rest / VARINT_BASE);
  }
  bytes.push(rest);
  return bytes;
}

/** For a number below 2^32. */
export function varintLength(value: number): number {
  return 1 + (((31 - Math.clz32(value | 1)) / 7) | 0);
}

/** As `varint`, for long lists of numbers below 2^32: it makes no array. Returns where the next field goes. */
export function writeVarint(bytes: Uint8Array, offset: number, value: number): number {
  let at = offset;
  let rest = value;
  for (; rest >= VARINT_BASE; rest >>>= 7) bytes[at++] = rest | VARINT_BASE;
  bytes[at] = rest;
  return at + 1;
}

export function float64(value: number): Uint8Array {
  const bytes = new Uint8Array(8);
  viewOf(bytes).setFloat64(0, value, true);
  return bytes;
}

export function uint64(value: bigint): Uint8Array {
  const bytes = new Uint8Array(8);
  viewOf(bytes).setBigUint64(0, value, true);
  return bytes;
}

/** Reads a payload's fields in order, refusing to go past its end. */
export class FieldReader {
  private readonly source: Uint8Array;
  private readonly end: number;
  /** Of the next field, in the whole source. */
  offset: number;

  constructor(source: Uint8Array, offset: number, end: number) {
    this.source = source;
    this.offset = offset;
    this.end = end;
  }

  get remaining(): number {
    return this.end - this.offset;
  }

  /** Refuses the data unless `condition` holds for the field named `what`. */
  expect(condition: boolean, what: string): void {
    if (!condition) throw corrupt(`The saved data is damaged: bad ${what}.`);
  }

  expectEnd(): void {
    this.expect(this.remaining === 0, "length");
  }

  byte(): number {
    this.expect(this.offset < this.end, "length");
    return this.source[this.offset++];
  }

  /** A view, not a copy. */
  bytes(length: number): Uint8Array {
    this.expect(length <= this.remaining, "length");
    const start = this.offset;
    this.offset += length;
    return this.source.subarray(start, this.offset);
  }

  varint(): number {
    let value = 0;
    for (let scale = 1; ; scale *= VARINT_BASE) {
      const byte = this.byte();
      value += (byte % VARINT_BASE) * scale;
      this.expect(value <= Number.MAX_SAFE_INTEGER, "number");
      if (byte < VARINT_BASE) return value;
    }
  }

  float64(): number {
    return viewOf(this.bytes(8)).getFloat64(0, true);
  }

  uint64(): bigint {
    return viewOf(this.bytes(8)).getBigUint64(0, true);
  }
}
