import { type Bytes, checkLines, knownSize, toBase64 } from "@pds/core";
import type { Hasher, Item } from "@pds/hash";
import { answerEach, countYes, type HashSource, resolveHasher } from "@pds/hash/internal";
import { LARGE_FILTER_BYTES, sweepSize } from "../bits/sweep";
import { gather } from "./gather";

/** Fewer items than this are hashed in a few batches anyway, and gathering them gains nothing. */
const FEWEST_GATHERED = 4096;

/**
 * The methods on many items that every filter has. A bad item throws, and those before it are kept.
 * They read ahead, so an iterator that uses the filter does not see what the items it has just yielded will do.
 */
export abstract class Filter {
  /** What hashes the items. */
  readonly hasher: Hasher;

  protected constructor(hasher: Hasher | undefined) {
    this.hasher = resolveHasher(hasher);
  }

  /** Adds the items, and returns how many were new. */
  addAll(items: Iterable<Item>): number {
    const source = this.toAdd(knownSize(items), (sink) => this.hasher.hashMany(items, sink));
    return countYes(source, this.addHashes.bind(this));
  }

  /**
   * Adds each non-empty line of a buffer, and returns how many were new. Lines end in LF or CRLF; the last may be
   * unended. A leading UTF-8 byte order mark is dropped.
   */
  addLines(bytes: Uint8Array): number {
    const lines = checkLines(bytes);
    const source = this.toAdd(lines.length, (sink) => this.hasher.hashLines(lines, sink));
    return countYes(source, this.addHashes.bind(this));
  }

  /** Adds the items in order, and says of each whether it was new, as BF.MADD. */
  addEach(items: Iterable<Item>): boolean[] {
    const source = this.toAdd(knownSize(items), (sink) => this.hasher.hashMany(items, sink));
    return answerEach(items, source, this.addHashes.bind(this));
  }

  /** Says of each item whether it may have been added, as BF.MEXISTS. */
  hasEach(items: Iterable<Item>): boolean[] {
    const source: HashSource = (sink) => this.hasher.hashMany(items, sink);
    // An iterator is not gathered: it may add to the filter, and earlier items would be answered after that.
    const isLong = knownSize(items) >= FEWEST_GATHERED;
    return answerEach(items, isLong ? this.gathered(source) : source, this.hasHashes.bind(this));
  }

  /** The saved form. */
  abstract toBytes(): Bytes;

  /** The saved form in base64. */
  toJSON(): string {
    return toBase64(this.toBytes());
  }

  /**
   * Adds `count` hashes, given as low and high halves, and sets each answer to 1 if it was new, else 0.
   * @internal
   */
  abstract addHashes(hashes: Int32Array, count: number, answers: Uint8Array): void;

  /** @internal */
  abstract hasHashes(hashes: Int32Array, count: number, answers: Uint8Array): void;

  /** The memory that the bits take. */
  abstract get byteLength(): number;

  private gathered(source: HashSource): HashSource {
    return (sink) => gather(source, sweepSize(this.byteLength), sink);
  }

  /** `size` is the number of items, or for lines their bytes, and 0 if it is not known. */
  private toAdd(size: number, source: HashSource): HashSource {
    return size >= FEWEST_GATHERED || this.byteLength > LARGE_FILTER_BYTES ? this.gathered(source) : source;
  }
}
