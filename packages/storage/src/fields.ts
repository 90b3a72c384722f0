import { corrupt } from "@pds/checks";

/** A whole number up to 2^53 - 1 as LEB128: seven bits a byte, low bits first, the top bit set on all but the last. */
export function varint(value: number): number[] {
  const bytes: number[] = [];
  let rest = value;
  for (; rest >= 128; rest = Math.floor(rest / 128)) bytes.push((rest % 128) + 128);
  bytes.push(rest);
  return bytes;
}

export function float64(value: number): Uint8Array {
  const bytes = new Uint8Array(8);
  new DataView(bytes.buffer).setFloat64(0, value, true);
  return bytes;
}

/** Reads a payload's fields in order, refusing to go past its end. */
export class FieldReader {
  private readonly source: Uint8Array;
  private readonly end: number;
  private offset: number;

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

  byte(): number {
    this.expect(this.offset < this.end, "length");
    return this.source[this.offset++];
  }

  /** A view, not a copy. */
  bytes(length: number): Uint8Array {
    this.expect(length <= this.remaining, "length");
    this.offset += length;
    return this.source.subarray(this.offset - length, this.offset);
  }
}

// Functions and not methods, so that a bundle with no use for them leaves them out.
export function readVarint(reader: FieldReader): number {
  let value = 0;
  for (let scale = 1, byte = 128; byte >= 128; scale *= 128) {
    byte = reader.byte();
    value += (byte & 127) * scale;
    reader.expect(value <= Number.MAX_SAFE_INTEGER, "number");
  }
  return value;
}

export function readFloat64(reader: FieldReader): number {
  const bytes = reader.bytes(8);
  return new DataView(bytes.buffer, bytes.byteOffset).getFloat64(0, true);
}

export function expectEnd(reader: FieldReader): void {
  reader.expect(reader.remaining === 0, "length");
}
