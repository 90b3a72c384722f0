/** A hash function over a fixed block of memory laid out by layout.ts. Seeds come as two 32-bit halves. */
export interface Kernel {
  readonly memory: { readonly buffer: ArrayBuffer };
  /** Hashes `length` input bytes from `start` into the memory at `destination`. */
  hash(start: number, length: number, destination: number, seedLow: number, seedHigh: number): void;
  /**
   * For an item of `length` bytes that overflows the input area, which holds its start. RESULT becomes the seed
   * under which the rest has the whole item's hash.
   */
  advance(length: number, seedLow: number, seedHigh: number): void;
  /**
   * Hashes `count` texts that lie end to end in the input into HASHES. SPANS has their lengths in UTF-16 code units.
   * Returns 0 to have them hashed one by one, as when lone surrogates paired up across two of them.
   */
  texts(count: number, isAscii: number, seedLow: number, seedHigh: number): number;
  /** Hashes non-empty lines that end in LF or CRLF into HASHES and SPANS, sets RESUME and returns how many. */
  lines(from: number, to: number, seedLow: number, seedHigh: number): number;
  /** Hashes the decimal digits of a safe, non-negative integer into the memory at `destination`. */
  integer(value: number, destination: number, seedLow: number, seedHigh: number): void;
  /** Likewise for up to `count` doubles in SPANS, into HASHES. It stops at any other number, and returns how many it did. */
  integers(count: number, seedLow: number, seedHigh: number): number;
}
