/*
 * The bits of a Guava or Spark filter, kept as both write them: 64-bit words, most significant byte first.
 *
 * An item's probes are start, start + step, start + 2 x step ... in wrapping 32- or 64-bit arithmetic. Each is made
 * non-negative and taken modulo the number of bits, so its low six bits choose a bit and the rest a word.
 */
import { allocateBytes, type Bytes, viewOf } from "@pds/core";
import type { Source } from "../source";

/** How many bits an item sets, and how many 64-bit words hold them. */
export interface Shape {
  readonly hashes: number;
  readonly words: number;
}

/** 2 GiB, so that a byte's index is a 32-bit integer. */
export const MAX_WORDS = 2 ** 28;

/** How a negative 64-bit probe is made non-negative, as the mask of the bits to flip. */
export const CLEAR_SIGN = 0;
export const COMPLEMENT = -1;

/** (high x 2^32 + low) modulo `divisor`, for a dividend below 2^57 and a divisor up to MAX_WORDS. */
export function remainder(high: number, low: number, divisor: number): number {
  // The double quotient is inexact, but what it leaves over is small, so 32-bit arithmetic finds that exactly.
  const quotient = (high * 4294967296 + (low >>> 0)) / divisor;
  const left = (low - Math.imul(quotient, divisor)) | 0;
  return left >= 0 && left < divisor ? left : (((left % divisor) + divisor) % divisor) | 0;
}

/** True if the word's bit, which the low six bits of `position` choose, was set. */
function touch(bytes: Uint8Array, word: number, position: number, isAdding: boolean): boolean {
  const at = (word << 3) | (7 - ((position >> 3) & 7));
  const mask = 1 << (position & 7);
  const byte = bytes[at];
  if (isAdding) bytes[at] = byte | mask;
  return (byte & mask) !== 0;
}

export class Bits implements Shape {
  readonly hashes: number;
  readonly words: number;
  readonly bytes: Uint8Array;

  constructor({ hashes, words }: Shape) {
    this.hashes = hashes;
    this.words = words;
    this.bytes = new Uint8Array(8 * words);
  }

  /** The words after a header that ends in their count. */
  static decode(source: Source, headerSize: number, hashes: number): Bits {
    const words = source.view.getInt32(headerSize - 4);
    source.expect(words >= 1, `number of words (${words})`);
    source.expectLength(headerSize + 8 * words);
    source.expect(words <= MAX_WORDS, "size (the limit is 2 GiB)");
    // No sizing gives more probes than bits, and a forged count would stall every call.
    source.expect(hashes >= 1 && hashes <= 64 * words, `number of hash functions (${hashes})`);
    const bits = new Bits({ hashes, words });
    bits.bytes.set(source.bytes.subarray(headerSize));
    return bits;
  }

  /** The words after a header that ends in their count. The rest of the header is the caller's to fill. */
  encode(headerSize: number): Bytes {
    const encoded = allocateBytes(headerSize + this.bytes.length);
    viewOf(encoded).setInt32(headerSize - 4, this.words);
    encoded.set(this.bytes, headerSize);
    return encoded;
  }

  /** True if every bit of these 32-bit probes was set. If `isAdding`, it sets the others. */
  probeInts(start: number, step: number, isAdding: boolean): boolean {
    const { hashes, words, bytes } = this;
    let wereSet = true;
    let probe = start;
    for (let i = 0; i < hashes; i++) {
      const position = probe ^ (probe >> 31);
      if (!touch(bytes, (position >> 6) % words, position, isAdding)) {
        if (!isAdding) return false;
        wereSet = false;
      }
      probe = (probe + step) | 0;
    }
    return wereSet;
  }

  /** Likewise for 64-bit probes. `halves` are the low and high halves of the start, then of the step. */
  probeLongs(halves: Int32Array, negatives: typeof CLEAR_SIGN | typeof COMPLEMENT, isAdding: boolean): boolean {
    const { hashes, words, bytes } = this;
    const stepLow = halves[2];
    const stepHigh = halves[3];
    let wereSet = true;
    let low = halves[0];
    let high = halves[1];
    for (let i = 0; i < hashes; i++) {
      const flipped = (high >> 31) & negatives;
      const positionLow = low ^ flipped;
      const positionHigh = (high ^ flipped) & 0x7fffffff;
      const word = remainder(positionHigh >> 6, (positionHigh << 26) | (positionLow >>> 6), words);
      if (!touch(bytes, word, positionLow, isAdding)) {
        if (!isAdding) return false;
        wereSet = false;
      }
      const sum = (low + stepLow) | 0;
      // The carry is a coin toss, so it is computed and not branched on.
      const carry = ((low & stepLow) | ((low | stepLow) & ~sum)) >>> 31;
      low = sum;
      high = (high + stepHigh + carry) | 0;
    }
    return wereSet;
  }

  /**
   * As `probeLongs` with COMPLEMENT, for a step that fits 32 bits. Such probes rarely change sign, so each one's word
   * follows from the last one's by an addition, and not by a division.
   */
  probeShortSteps(halves: Int32Array, isAdding: boolean): boolean {
    const { hashes, words, bytes } = this;
    const flipped = halves[1] >> 31;
    const low = halves[0] ^ flipped;
    const high = halves[1] ^ flipped;
    const mayChangeSign = high < hashes || high > 0x7fffffff - hashes;
    if (mayChangeSign) return this.probeLongs(halves, COMPLEMENT, isAdding);
    // Complemented probes run backwards, by -step = ~step + 1.
    const step = halves[2] ^ flipped;
    const bitStep = (step & 63) + (flipped & 1);
    const signedWordStep = ((step >> 6) % words) | 0;
    const wordStep = signedWordStep + (words & (signedWordStep >> 31));
    let wereSet = true;
    let word = remainder(high >> 6, (high << 26) | (low >>> 6), words);
    let bit = low & 63;
    for (let i = 0; i < hashes; i++) {
      if (!touch(bytes, word, bit, isAdding)) {
        if (!isAdding) return false;
        wereSet = false;
      }
      const overshoot = word + wordStep + ((bit + bitStep) >> 6) - words;
      word = overshoot + (words & (overshoot >> 31));
      bit = (bit + bitStep) & 63;
    }
    return wereSet;
  }

  /** Sets every bit that is set in `other`, which has the same shape. */
  union(other: Bits): void {
    const ours = new Int32Array(this.bytes.buffer);
    const theirs = new Int32Array(other.bytes.buffer);
    for (let i = 0; i < ours.length; i++) ours[i] |= theirs[i];
  }
}
