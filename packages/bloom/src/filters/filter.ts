import { answersFor, type Bytes, checkLines, knownSize, toBase64 } from "@pds/core";
import type { Hasher, Item } from "@pds/hash";
import { type HashSink, resolveHasher } from "@pds/hash/internal";
import { LARGE_FILTER_BYTES, sweepSize } from "../bits/sweep";
import { gather } from "./gather";

/** Gives hashes to a sink, batch by batch. */
type HashSource = (sink: HashSink) => void;

/** Fewer items than this are hashed in a few batches anyway, and gathering them gains nothing. */
const FEWEST_GATHERED = 4096;

/** Sets each of `count` answers to 1 or 0. */
type Question = (hashes: Int32Array, count: number, answers: Uint8Array) => void;

/** Takes one batch's answers. The array is reused. */
type AnswerSink = (answers: Uint8Array, count: number) => void;

/** A sink that puts `question` to each batch of hashes, and passes the answers on. */
function asking(question: Question, take: AnswerSink): HashSink {
  let answers = new Uint8Array(0);
  return (hashes, count) => {
    if (answers.length < count) answers = new Uint8Array(count);
    question(hashes, count, answers);
    take(answers, count);
  };
}

/** Fills `results` with the answers about the source's items. */
function collectAnswers(source: HashSource, question: Question, results: boolean[]): boolean[] {
  let length = 0;
  const keep: AnswerSink = (answers, count) => {
    const first = length;
    for (let i = 0; i < count; i++) results[first + i] = answers[i] !== 0;
    length += count;
  };
  source(asking(question, keep));
  return results;
}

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
    return this.countNew(this.toAdd(knownSize(items), (sink) => this.hasher.hashMany(items, sink)));
  }

  /**
   * Adds each non-empty line of a buffer, and returns how many were new. Lines end in LF or CRLF; the last may be
   * unended. A leading UTF-8 byte order mark is dropped.
   */
  addLines(bytes: Uint8Array): number {
    const lines = checkLines(bytes);
    return this.countNew(this.toAdd(lines.length, (sink) => this.hasher.hashLines(lines, sink)));
  }

  /** Adds the items in order, and says of each whether it was new, as BF.MADD. */
  addEach(items: Iterable<Item>): boolean[] {
    const source = this.toAdd(knownSize(items), (sink) => this.hasher.hashMany(items, sink));
    return collectAnswers(source, this.addHashes.bind(this), answersFor(items));
  }

  /** Says of each item whether it may have been added, as BF.MEXISTS. */
  hasEach(items: Iterable<Item>): boolean[] {
    const source: HashSource = (sink) => this.hasher.hashMany(items, sink);
    // An iterator is not gathered: it may add to the filter, and earlier items would be answered after that.
    const isLong = knownSize(items) >= FEWEST_GATHERED;
    return collectAnswers(isLong ? this.gathered(source) : source, this.hasHashes.bind(this), answersFor(items));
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

  private countNew(source: HashSource): number {
    let added = 0;
    const count: AnswerSink = (isNew, length) => {
      let inBatch = 0;
      for (let i = 0; i < length; i++) inBatch += isNew[i];
      added += inBatch;
    };
    source(asking(this.addHashes.bind(this), count));
    return added;
  }
}
