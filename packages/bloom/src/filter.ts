import { checkOptions } from "@pds/checks";
import type { Hasher, Item } from "@pds/hash";
import { type HashSink, resolveHasher } from "@pds/hash/internal";
import { toBase64 } from "@pds/storage/internal";
import { gather } from "./gather";
import { LARGE_FILTER_BYTES, SWEEP_BATCH } from "./sweep";

type Question = "addHashes" | "hasHashes";

/** Options for reading a filter back. */
export interface FilterLoadOptions {
  /** The hasher the filter was built with. Default: `murmur64a()`. */
  hasher?: Hasher;
}

export function hasherFrom(options: FilterLoadOptions): Hasher {
  checkOptions(options, ["hasher"]);
  return resolveHasher(options.hasher);
}

/** The methods on many items that every filter has. A bad item throws, and those before it are kept. */
export abstract class Filter {
  /** What hashes the items. */
  readonly hasher: Hasher;

  protected constructor(hasher: Hasher | undefined) {
    this.hasher = resolveHasher(hasher);
  }

  /** Adds the items, and returns how many were new. */
  addAll(items: Iterable<Item>): number {
    return this.countNew((sink) => this.hasher.hashMany(items, sink));
  }

  /** Adds each non-empty line of a buffer, and returns how many were new. Lines end in LF or CRLF; the last may be unended. */
  addLines(bytes: Uint8Array): number {
    return this.countNew((sink) => this.hasher.hashLines(bytes, sink));
  }

  /** Adds the items in order, and says of each whether it was new, as BF.MADD. */
  addEach(items: Iterable<Item>): boolean[] {
    return this.answerEach(items, "addHashes");
  }

  /** Says of each item whether it may have been added, as BF.MEXISTS. */
  hasEach(items: Iterable<Item>): boolean[] {
    return this.answerEach(items, "hasHashes");
  }

  /** The saved form. */
  abstract toBytes(): Uint8Array;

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

  /** Puts `question` to the hashes that `produce` gives, and passes on the answers batch by batch. */
  private ask(
    question: Question,
    produce: (sink: HashSink) => void,
    take: (answers: Uint8Array, count: number) => void,
  ): void {
    let answers = new Uint8Array(0);
    const sink: HashSink = (hashes, count) => {
      if (answers.length < count) answers = new Uint8Array(count);
      this[question](hashes, count, answers);
      take(answers, count);
    };
    if (question === "addHashes" && this.byteLength > LARGE_FILTER_BYTES) gather(produce, SWEEP_BATCH, sink);
    else produce(sink);
  }

  private countNew(produce: (sink: HashSink) => void): number {
    let added = 0;
    this.ask("addHashes", produce, (isNew, count) => {
      let sum = 0;
      for (let i = 0; i < count; i++) sum += isNew[i];
      added += sum;
    });
    return added;
  }

  private answerEach(items: Iterable<Item>, question: Question): boolean[] {
    // Growing a long array step by step costs more than the probes.
    const results = new Array<boolean>(Array.isArray(items) ? items.length : 0);
    let length = 0;
    this.ask(
      question,
      (sink) => this.hasher.hashMany(items, sink),
      (answers, count) => {
        for (let i = 0, at = length; i < count; i++) results[at++] = answers[i] !== 0;
        length += count;
      },
    );
    return results;
  }
}
