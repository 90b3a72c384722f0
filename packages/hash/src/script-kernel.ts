import type { Kernel } from "./kernel-interface";
import { INPUT, INPUT_SIZE, MEMORY_SIZE } from "./layout";
import { scriptBatches } from "./script-batches";

const M_LOW = 0x5bd1e995;
const M_HIGH = -0x395b586d; // 0xc6a4a793 as a signed integer

/** The high half of (high, low) x M. The low half is Math.imul(low, M_LOW). */
function highTimesM(low: number, high: number): number {
  // The double product is off by at most 2^10. Taking away the exact low half leaves it that close to a multiple of 2^32.
  const carry = ((low >>> 0) * M_LOW - (Math.imul(low, M_LOW) >>> 0)) / 4294967296 + 0.5;
  return ((carry | 0) + Math.imul(low, M_HIGH) + Math.imul(high, M_LOW)) | 0;
}

/** The kernel in plain JavaScript, on 32-bit halves. The running state lives in RESULT, the first two words. */
export function scriptKernel(): Kernel {
  const buffer = new ArrayBuffer(MEMORY_SIZE);
  const words = new Int32Array(buffer);
  const view = new DataView(buffer, INPUT);

  function begin(length: number, seedLow: number, seedHigh: number): void {
    words[0] = seedLow ^ Math.imul(length, M_LOW);
    words[1] = seedHigh ^ highTimesM(length, (length / 4294967296) | 0);
  }

  function xorThenMultiply(otherLow: number, otherHigh: number): void {
    const low = words[0] ^ otherLow;
    words[0] = Math.imul(low, M_LOW);
    words[1] = highTimesM(low, words[1] ^ otherHigh);
  }

  function absorb(length: number, start: number): void {
    for (let at = start; at < start + length; at += 8) {
      const word = view.getInt32(at, true);
      const high = highTimesM(word, view.getInt32(at + 4, true));
      const low = Math.imul(word, M_LOW) ^ (high >>> 15);
      xorThenMultiply(Math.imul(low, M_LOW), highTimesM(low, high));
    }
  }

  function hash(start: number, length: number, destination: number, seedLow: number, seedHigh: number): void {
    const whole = length & ~7;
    const tailBits = (length & 7) * 8;
    begin(length, seedLow, seedHigh);
    absorb(whole, start);
    if (tailBits !== 0) {
      const mask = ~(-1 << tailBits);
      const low = view.getInt32(start + whole, true);
      if (tailBits < 32) xorThenMultiply(low & mask, 0);
      else xorThenMultiply(low, view.getInt32(start + whole + 4, true) & mask);
    }
    xorThenMultiply(words[1] >>> 15, 0);
    words[destination >> 2] = words[0] ^ (words[1] >>> 15);
    words[(destination >> 2) + 1] = words[1];
  }

  function advance(length: number, seedLow: number, seedHigh: number): void {
    begin(length, seedLow, seedHigh);
    absorb(INPUT_SIZE, 0);
    begin(length - INPUT_SIZE, words[0], words[1]);
  }

  return { ...scriptBatches(buffer, hash), advance };
}
