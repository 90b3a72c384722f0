import { type FieldReader, type Payload, varint } from "@pds/core";
import { MAX_BYTES } from "./plan";
import { bytesOf, MAX_HASHES, MAX_SLICE, MULTIPLIER, type Shape, segmentBytesOf } from "./probes";

export function countBits(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

export function decodeShape(reader: FieldReader): Shape {
  const shape = { hashes: reader.byte(), slice: reader.varint(), segments: reader.varint() };
  const { hashes, slice, segments } = shape;
  reader.expect(hashes >= 1 && hashes <= MAX_HASHES && slice >= 2 && slice <= MAX_SLICE, "shape");
  reader.expect(segments >= 1 && (segments === 1 || slice % 32 === 0) && bytesOf(shape) <= MAX_BYTES, "shape");
  return shape;
}

/** Refuses a layer, given its last byte, that has bits set past its slices. */
export function expectPadding(reader: FieldReader, shape: Shape, lastByte: number): void {
  const spareBits = 8 * segmentBytesOf(shape) - shape.hashes * shape.slice;
  reader.expect(lastByte >> (8 - spareBits) === 0, "padding");
}

/**
 * One array of bits, probed as probes.ts lays down. The loops spell the scheme out: V8 re-checks a helper
 * function on every call, which adds a third to a probe's instructions. Shifts use only a count's low five bits.
 */
export class Layer implements Shape {
  readonly hashes: number;
  readonly slice: number;
  readonly segments: number;
  setBits = 0;
  private readonly words: Int32Array;
  private readonly sliceScale: number;

  constructor(shape: Shape) {
    this.hashes = shape.hashes;
    this.slice = shape.slice;
    this.segments = shape.segments;
    this.words = new Int32Array(Math.ceil(bytesOf(shape) / 4));
    this.sliceScale = shape.slice / 2 ** 32;
  }

  /** A view of the bits: bit i is bit i mod 8 of byte i div 8. */
  get bytes(): Uint8Array {
    return new Uint8Array(this.words.buffer, 0, bytesOf(this));
  }

  /** True if a bit changed. No branch depends on the bits, so the probes' cache misses overlap. */
  add(low: number, high: number): boolean {
    const { words, slice, sliceScale } = this;
    const base = this.segmentStart(high);
    // Counts down to the number of bits that were not set before.
    let fresh = this.hashes;
    const end = Math.imul(slice, this.hashes);
    let probe = low;
    for (let first = 0; first < end; first = (first + slice) | 0) {
      const bit = (first + (((probe >>> 0) * sliceScale) | 0)) | 0;
      const at = (base + (bit >>> 5)) | 0;
      const word = words[at];
      words[at] = word | (1 << bit);
      fresh = (fresh - ((word >>> bit) & 1)) | 0;
      probe = (Math.imul(probe ^ (probe >>> 15), MULTIPLIER) + high) | 0;
    }
    this.setBits += fresh;
    return fresh !== 0;
  }

  has(low: number, high: number): boolean {
    const { words, slice, sliceScale, hashes } = this;
    const base = this.segmentStart(high);
    let all = 1;
    let probe = low;
    let first = 0;
    for (let i = 0; i < hashes; i++) {
      // For an item never added, each bit is a coin toss that the processor mispredicts. After four, leaving is a safe guess.
      if ((i & 3) === 0 && all === 0) return false;
      const bit = (first + (((probe >>> 0) * sliceScale) | 0)) | 0;
      all &= words[(base + (bit >>> 5)) | 0] >>> bit;
      probe = (Math.imul(probe ^ (probe >>> 15), MULTIPLIER) + high) | 0;
      first = (first + slice) | 0;
    }
    return all !== 0;
  }

  /** Sets every bit that is set in `other`, which has the same shape. */
  union(other: Layer): void {
    const { words } = this;
    let setBits = 0;
    for (let i = 0; i < words.length; i++) {
      words[i] |= other.words[i];
      setBits += countBits(words[i]);
    }
    this.setBits = setBits;
  }

  clone(): Layer {
    const copy = new Layer(this);
    copy.words.set(this.words);
    copy.setBits = this.setBits;
    return copy;
  }

  clear(): void {
    this.words.fill(0);
    this.setBits = 0;
  }

  /** The layer's part of a saved payload. */
  encode(): Payload {
    return [[this.hashes, ...varint(this.slice), ...varint(this.segments)], this.bytes];
  }

  static decode(reader: FieldReader): Layer {
    const shape = decodeShape(reader);
    const source = reader.bytes(bytesOf(shape));
    expectPadding(reader, shape, source[source.length - 1]);
    const layer = new Layer(shape);
    layer.bytes.set(source);
    layer.setBits = layer.words.reduce((total, word) => total + countBits(word), 0);
    return layer;
  }

  /** The first word of an item's segment. */
  private segmentStart(high: number): number {
    if (this.segments === 1) return 0;
    const segment = (((high >>> 0) * this.segments) / 2 ** 32) | 0;
    const segmentWords = Math.imul(this.slice >> 5, this.hashes);
    return Math.imul(segment, segmentWords);
  }
}
