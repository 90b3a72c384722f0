import { INPUT, INPUT_SIZE, MEMORY_SIZE, RESULT, STATE } from "../layout";
import { scriptBatches } from "../script-batches";
import type { Murmur3Kernel } from "./kernel-interface";

/** The index of a 64-bit word's low half in the kernel's memory. Its high half follows. */
type Word = number;

/** The kernel in plain JavaScript, on 32-bit halves. Constants are made signed, since passing a larger number allocates. */
export function scriptMurmur3Kernel(): Murmur3Kernel {
  const buffer = new ArrayBuffer(MEMORY_SIZE);
  const halves = new Int32Array(buffer);
  const view = new DataView(buffer, INPUT);
  const h1: Word = STATE / 4;
  const h2: Word = h1 + 2;
  const block: Word = h1 + 4;

  function set(word: Word, high: number, low: number): void {
    halves[word] = low;
    halves[word + 1] = high;
  }

  function xor(word: Word, high: number, low: number): void {
    set(word, halves[word + 1] ^ high, halves[word] ^ low);
  }

  function add(word: Word, high: number, low: number): void {
    const ownLow = halves[word];
    const sum = (ownLow + low) | 0;
    // The carry is a coin toss, so it is computed and not branched on.
    const carry = ((ownLow & low) | ((ownLow | low) & ~sum)) >>> 31;
    set(word, (halves[word + 1] + high + carry) | 0, sum);
  }

  function multiply(word: Word, high: number, low: number): void {
    const ownLow = halves[word];
    const product = Math.imul(ownLow, low);
    // The double product is off by at most 2^10. Taking away the exact low half leaves it that close to a multiple of 2^32.
    const carry = ((ownLow >>> 0) * (low >>> 0) - (product >>> 0)) / 4294967296 + 0.5;
    set(word, ((carry | 0) + Math.imul(ownLow, high) + Math.imul(halves[word + 1], low)) | 0, product);
  }

  /** By 1 to 31 bits. */
  function rotate(word: Word, bits: number): void {
    const low = halves[word];
    const high = halves[word + 1];
    set(word, (high << bits) | (low >>> (32 - bits)), (low << bits) | (high >>> (32 - bits)));
  }

  /** Up to four input bytes from `at`, leaving out those from `end` on. */
  function readHalf(at: number, end: number): number {
    if (at >= end) return 0;
    const half = view.getInt32(at, true);
    return at + 4 <= end ? half : half & ~(-1 << (8 * (end - at)));
  }

  function mixFirst(at: number, end: number): void {
    set(block, readHalf(at + 4, end), readHalf(at, end));
    multiply(block, 0x87c37b91 | 0, 0x114253d5);
    rotate(block, 31);
    multiply(block, 0x4cf5ad43, 0x2745937f);
    xor(h1, halves[block + 1], halves[block]);
  }

  function mixSecond(at: number, end: number): void {
    set(block, readHalf(at + 4, end), readHalf(at, end));
    multiply(block, 0x4cf5ad43, 0x2745937f);
    // Swapping the halves rotates by 32 of the 33 bits.
    set(block, halves[block], halves[block + 1]);
    rotate(block, 1);
    multiply(block, 0x87c37b91 | 0, 0x114253d5);
    xor(h2, halves[block + 1], halves[block]);
  }

  function stir(word: Word, bits: number, other: Word, increment: number): void {
    rotate(word, bits);
    add(word, halves[other + 1], halves[other]);
    multiply(word, 0, 5);
    add(word, 0, increment);
  }

  function absorbBlocks(start: number, end: number): void {
    for (let at = start; at < end; at += 16) {
      mixFirst(at, end);
      stir(h1, 27, h2, 0x52dce729);
      mixSecond(at + 8, end);
      stir(h2, 31, h1, 0x38495ab5);
    }
  }

  function scramble(word: Word): void {
    halves[word] ^= halves[word + 1] >>> 1;
    multiply(word, 0xff51afd7 | 0, 0xed558ccd | 0);
    halves[word] ^= halves[word + 1] >>> 1;
    multiply(word, 0xc4ceb9fe | 0, 0x1a85ec53);
    halves[word] ^= halves[word + 1] >>> 1;
  }

  function addEachToTheOther(): void {
    add(h1, halves[h2 + 1], halves[h2]);
    add(h2, halves[h1 + 1], halves[h1]);
  }

  function hashRest(start: number, length: number, wholeLength: number, destination: number): void {
    const tail = start + (length & ~15);
    absorbBlocks(start, tail);
    const end = start + length;
    if (tail < end) mixFirst(tail, end);
    if (tail + 8 < end) mixSecond(tail + 8, end);
    const lengthHigh = (wholeLength / 4294967296) | 0;
    xor(h1, lengthHigh, wholeLength);
    xor(h2, lengthHigh, wholeLength);
    addEachToTheOther();
    scramble(h1);
    scramble(h2);
    addEachToTheOther();
    set(destination >> 2, halves[h1 + 1], halves[h1]);
  }

  function hash(start: number, length: number, destination: number, seedLow: number, seedHigh: number): void {
    set(h1, seedHigh, seedLow);
    set(h2, seedHigh, seedLow);
    hashRest(start, length, length, destination);
  }

  return {
    ...scriptBatches(buffer, hash),
    advance: () => absorbBlocks(0, INPUT_SIZE),
    finish: (length, wholeLength) => hashRest(0, length, wholeLength, RESULT),
  };
}
