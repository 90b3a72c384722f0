import { type Item, isNatural, normalizeItem } from "./item";
import type { Kernel } from "./kernel-interface";
import { BATCH_SIZE, HASHES, INPUT, INPUT_SIZE, RESULT, RESUME, SPANS } from "./layout";

/** A UTF-16 code unit takes at most three UTF-8 bytes, so text this long always fits the input area. */
export const MAX_TEXT_LENGTH = INPUT_SIZE / 3;

/** Copying costs about 1.5 ns a character and the native encoder about 50 ns a call, whatever the length. */
const MAX_COPIED_LENGTH = 32;

/** Gets items into a kernel's memory the cheapest way, and the hashes out. One engine serves every seed. */
export class Engine {
  readonly kernel: Kernel;
  readonly input: Uint8Array;
  readonly hashes: Int32Array;
  readonly spans: Int32Array;
  /** The same memory as `spans`. */
  readonly numbers: Float64Array;
  readonly resume: Int32Array;
  readonly result: Int32Array;
  private readonly inputWords: Int32Array;
  private readonly encoder = new TextEncoder();

  constructor(kernel: Kernel) {
    const { buffer } = kernel.memory;
    this.kernel = kernel;
    this.result = new Int32Array(buffer, RESULT, 2);
    this.resume = new Int32Array(buffer, RESUME, 1);
    this.hashes = new Int32Array(buffer, HASHES, 2 * BATCH_SIZE);
    this.spans = new Int32Array(buffer, SPANS, 2 * BATCH_SIZE);
    this.numbers = new Float64Array(buffer, SPANS, BATCH_SIZE);
    this.input = new Uint8Array(buffer, INPUT);
    this.inputWords = new Int32Array(buffer, INPUT);
  }

  hashItem(item: Item, seedLow: number, seedHigh: number): Int32Array {
    if (typeof item === "number" && isNatural(item)) {
      this.kernel.integer(item, RESULT, seedLow, seedHigh);
      return this.result;
    }
    const data = typeof item === "string" ? item : normalizeItem(item);
    if (typeof data === "string" && data.length <= MAX_TEXT_LENGTH) {
      this.kernel.hash(0, this.writeText(data), RESULT, seedLow, seedHigh);
    } else {
      this.hashBytes(typeof data === "string" ? this.encoder.encode(data) : data, seedLow, seedHigh);
    }
    return this.result;
  }

  /** Hashes the `count` texts that make up `joined`, whose lengths are in `spans`, into `hashes`. */
  hashJoined(joined: string, count: number, seedLow: number, seedHigh: number): void {
    const { spans, hashes } = this;
    const isAscii = this.encode(joined) === joined.length;
    if (this.kernel.texts(count, Number(isAscii), seedLow, seedHigh)) return;
    let start = 0;
    for (let i = 0; i < count; i++) {
      const end = start + spans[i];
      hashes.set(this.hashItem(joined.slice(start, end), seedLow, seedHigh), 2 * i);
      start = end;
    }
  }

  /** Writes text of up to MAX_TEXT_LENGTH to the input area as UTF-8, and returns its length in bytes. */
  writeText(text: string): number {
    return text.length <= MAX_COPIED_LENGTH && this.copyAscii(text) ? text.length : this.encode(text);
  }

  private encode(text: string): number {
    return this.encoder.encodeInto(text, this.input).written;
  }

  /** False, leaving rubbish in the input area, if the text is not all ASCII. */
  private copyAscii(text: string): boolean {
    const { inputWords } = this;
    const { length } = text;
    let seen = 0;
    let at = 0;
    for (; at + 3 < length; at += 4) {
      const a = text.charCodeAt(at);
      const b = text.charCodeAt(at + 1);
      const c = text.charCodeAt(at + 2);
      const d = text.charCodeAt(at + 3);
      seen |= a | b | c | d;
      if (seen > 127) return false;
      inputWords[at >> 2] = a | (b << 8) | (c << 16) | (d << 24);
    }
    let tail = 0;
    for (let last = length - 1; last >= at; last--) {
      const code = text.charCodeAt(last);
      seen |= code;
      tail = (tail << 8) | code;
    }
    inputWords[at >> 2] = tail;
    return seen < 128;
  }

  protected hashBytes(bytes: Uint8Array, seedLow: number, seedHigh: number): void {
    const { kernel, input, result } = this;
    let rest = bytes;
    result[0] = seedLow;
    result[1] = seedHigh;
    while (rest.length > INPUT_SIZE) {
      input.set(rest.subarray(0, INPUT_SIZE));
      kernel.advance(rest.length, result[0], result[1]);
      rest = rest.subarray(INPUT_SIZE);
    }
    input.set(rest);
    kernel.hash(0, rest.length, RESULT, result[0], result[1]);
  }
}
