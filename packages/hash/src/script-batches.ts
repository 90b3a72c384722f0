import { isNatural } from "./item";
import type { Kernel } from "./kernel-interface";
import { BATCH_SIZE, HASHES, INPUT, RESUME, SPANS } from "./layout";
import { CARRIAGE_RETURN, LINE_FEED } from "./lines";

/** The half of a JavaScript kernel that is the same for every algorithm, around that algorithm's `hash`. */
export function scriptBatches(buffer: ArrayBuffer, hash: Kernel["hash"]): Omit<Kernel, "advance"> {
  const words = new Int32Array(buffer);
  const spans = new Int32Array(buffer, SPANS);
  const numbers = new Float64Array(buffer, SPANS);
  const input = new Uint8Array(buffer, INPUT);

  /** Only ASCII, whose lengths in bytes are known. Other text is left to be hashed one by one. */
  function texts(count: number, isAscii: number, seedLow: number, seedHigh: number): number {
    if (!isAscii) return 0;
    let start = 0;
    for (let i = 0; i < count; i++) {
      hash(start, spans[i], HASHES + 8 * i, seedLow, seedHigh);
      start += spans[i];
    }
    return 1;
  }

  function lines(from: number, to: number, seedLow: number, seedHigh: number): number {
    let start = from;
    let count = 0;
    for (let stop = from; stop < to && count < BATCH_SIZE; stop++) {
      if (input[stop] !== LINE_FEED) continue;
      const end = stop > start && input[stop - 1] === CARRIAGE_RETURN ? stop - 1 : stop;
      if (end > start) {
        hash(start, end - start, HASHES + 8 * count, seedLow, seedHigh);
        spans[2 * count] = start;
        spans[2 * count + 1] = end;
        count++;
      }
      start = stop + 1;
    }
    words[RESUME / 4] = start;
    return count;
  }

  function integer(value: number, destination: number, seedLow: number, seedHigh: number): void {
    const digits = `${value}`;
    for (let i = 0; i < digits.length; i++) input[i] = digits.charCodeAt(i);
    hash(0, digits.length, destination, seedLow, seedHigh);
  }

  function integers(count: number, seedLow: number, seedHigh: number): number {
    let done = 0;
    for (; done < count && isNatural(numbers[done]); done++)
      integer(numbers[done], HASHES + 8 * done, seedLow, seedHigh);
    return done;
  }

  return { memory: { buffer }, hash, texts, lines, integer, integers };
}
