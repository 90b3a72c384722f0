import type { Source } from "../source";

/** Enough for 64 bits. */
const MOST_VARINT_BYTES = 10;

/** Reads a part of a source from start to end, refusing to go past it. */
export class Cursor {
  readonly source: Source;
  private readonly bytes: Uint8Array;
  private at = 0;

  constructor(source: Source, bytes: Uint8Array) {
    this.source = source;
    this.bytes = bytes;
  }

  get remaining(): number {
    return this.bytes.length - this.at;
  }

  /** A view, not a copy. */
  take(length: number): Uint8Array {
    this.source.expect(length <= this.remaining, "length (it was cut short)");
    this.at += length;
    return this.bytes.subarray(this.at - length, this.at);
  }

  /** Seven bits a byte, lowest first. Past 2^53 it is rounded. */
  varint(): number {
    let value = 0;
    for (let used = 0, scale = 1; ; used++, scale *= 128) {
      this.source.expect(used < MOST_VARINT_BYTES && this.remaining > 0, "length (it ends inside a number)");
      const byte = this.bytes[this.at++];
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }
}
