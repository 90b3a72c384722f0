import type { FieldReader } from "@pds/core";
import { countBits, decodeShape } from "../bits/layer";
import { bytesOf, MULTIPLIER, type Shape, segmentBytesOf } from "../bits/probes";

/** A layer where it lies in a saved history, probed as probes.ts lays down. Each method takes the saved bytes, or a copy. */
export class StoredLayer {
  private readonly limit: number;
  private readonly shape: Shape;
  private readonly start: number;

  constructor(reader: FieldReader) {
    this.limit = reader.varint();
    this.shape = decodeShape(reader);
    this.start = reader.offset;
    reader.offset += bytesOf(this.shape);
    reader.expect(reader.remaining >= 0, "length");
  }

  has(saved: Uint8Array, low: number, high: number): boolean {
    const { hashes, slice } = this.shape;
    const base = this.segmentStart(high);
    const sliceScale = slice / 2 ** 32;
    for (let i = 0, probe = low; i < hashes; i++) {
      const bit = i * slice + (((probe >>> 0) * sliceScale) | 0);
      if ((saved[base + (bit >>> 3)] & (1 << (bit & 7))) === 0) return false;
      probe = (Math.imul(probe ^ (probe >>> 15), MULTIPLIER) + high) | 0;
    }
    return true;
  }

  /** Gives how many bits it set. */
  add(saved: Uint8Array, low: number, high: number): number {
    const { hashes, slice } = this.shape;
    const base = this.segmentStart(high);
    const sliceScale = slice / 2 ** 32;
    let fresh = 0;
    for (let i = 0, probe = low; i < hashes; i++) {
      const bit = i * slice + (((probe >>> 0) * sliceScale) | 0);
      const at = base + (bit >>> 3);
      fresh += ~(saved[at] >>> (bit & 7)) & 1;
      saved[at] |= 1 << (bit & 7);
      probe = (Math.imul(probe ^ (probe >>> 15), MULTIPLIER) + high) | 0;
    }
    return fresh;
  }

  /** It takes another item as long as at most this many further bits have been set. */
  slack(saved: Uint8Array): number {
    const end = this.start + bytesOf(this.shape);
    let setBits = 0;
    let at = this.start;
    for (; at + 4 <= end; at += 4) setBits += countBits(wordAt(saved, at));
    for (; at < end; at++) setBits += countBits(saved[at]);
    return this.limit - this.shape.hashes - setBits;
  }

  private segmentStart(high: number): number {
    const { shape, start } = this;
    if (shape.segments === 1) return start;
    return start + segmentBytesOf(shape) * Math.floor(((high >>> 0) * shape.segments) / 2 ** 32);
  }
}

/** A saved value has no alignment, and making a DataView of it costs more than a claim's probes. */
export function wordAt(bytes: Uint8Array, at: number): number {
  return bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
}
