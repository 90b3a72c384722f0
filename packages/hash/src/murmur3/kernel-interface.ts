import type { Kernel } from "../kernel-interface";

/** MurmurHash3 x64 128. A hash is its first word, and the latest item's two words are in STATE. */
export interface Murmur3Kernel extends Kernel {
  /** Absorbs the whole input area into STATE. No seed can stand for 128 bits, as one does for MurmurHash64A's state. */
  advance(): void;
  /** Absorbs the last `length` bytes of an item of `wholeLength` into STATE, and writes its hash to RESULT. */
  finish(length: number, wholeLength: number): void;
}
