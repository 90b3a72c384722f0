import type { FieldReader } from "@pds/core";
import { countBits, decodeShape, expectPadding } from "../bits/layer";
import { bitsOf, bytesOf, MULTIPLIER, type Shape, segmentBytesOf } from "../bits/probes";

/** A layer where it lies in a saved history, probed as probes.ts lays down. Each method takes the saved bytes, or a copy. */
export class StoredLayer {
  private readonly limit: number;
  private readonly shape: Shape;
  private readonly start: number;
  private readonly sliceScale: number;

  constructor(reader: FieldReader, saved: DataView) {
    const limit = reader.varint();
    const shape = decodeShape(reader);
    this.shape = shape;
    this.sliceScale = shape.slice / 2 ** 32;
    this.start = reader.offset;
    reader.offset += bytesOf(shape);
    reader.expect(reader.remaining >= 0, "length");
    expectPadding(reader, shape, saved.getUint8(reader.offset - 1));
    reader.expect(limit < bitsOf(shape), "limit");
    this.limit = limit;
  }

  /** It takes another item as long as at most this many further bits have been set. */
  slack(saved: DataView): number {
    const { shape, start } = this;
    return this.limit - shape.hashes - countBitsIn(saved, start, start + bytesOf(shape));
  }

  has(saved: Uint8Array, low: number, high: number): boolean {
    const { hashes, slice } = this.shape;
    const base = this.segmentStart(high);
    const { sliceScale } = this;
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
    const { sliceScale } = this;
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

  private segmentStart(high: number): number {
    const { shape, start } = this;
    if (shape.segments === 1) return start;
    return start + segmentBytesOf(shape) * Math.floor(((high >>> 0) * shape.segments) / 2 ** 32);
  }
}

function countBitsIn(bytes: DataView, start: number, end: number): number {
  let setBits = 0;
  let at = start;
  for (; at + 4 <= end; at += 4) setBits += countBits(bytes.getInt32(at, true));
  for (; at < end; at++) setBits += countBits(bytes.getUint8(at));
  return setBits;
}
