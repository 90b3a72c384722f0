import {
  adapterFor,
  type Bytes,
  checkInteger,
  checkOptions,
  checkSameHasher,
  checkString,
  describe,
  equalBytes,
  fromBase64,
  incompatible,
  sameHasher,
  seal,
  toBase64,
  unseal,
  varint,
  viewOf,
} from "@pds/core";
import type { Hasher, Item, LoadOptions } from "@pds/hash";
import { hasherFrom, resolveHasher } from "@pds/hash/internal";
import { shinglesOf } from "../text/shingles";
import { sign, UNSET } from "./signer";

/** Options for a new `MinHash`. */
export interface MinHashOptions extends LoadOptions {
  /** How many slots of 4 bytes it has, from 1 to 65,536. Four times as many halve the error. Default: 128. */
  size?: number;
}

const MOST_SLOTS = 65_536;
const SLOT_BYTES = 4;

/** Slots of another size or hasher agree only by chance, which would read as a similarity of 0. */
export function checkComparable(ours: { size: number; hasher: Hasher }, theirs: MinHash): void {
  checkSameHasher(ours.hasher, theirs.hasher);
  if (ours.size !== theirs.size) {
    throw incompatible(`The signatures' sizes differ: expected ${ours.size}, got ${theirs.size}.`);
  }
}

/** The share of `slots` that equal those of `others` from `start` on. */
export function agreement(slots: Float32Array, others: Float32Array, start: number): number {
  if (slots[0] === UNSET) return 0;
  let equal = 0;
  for (let i = 0; i < slots.length; i++) equal += Number(slots[i] === others[start + i]);
  return equal / slots.length;
}

/**
 * A small signature of a set or a text, from which its similarity to another can be estimated.
 *
 * @example
 * ```js
 * import { MinHash } from "@pds/minhash";
 *
 * const wire = MinHash.fromText("The central bank held its main rate at four percent on Thursday.");
 * const copy = MinHash.fromText("The Central Bank held its main rate at four percent on Thursday, officials said.");
 * console.log(wire.similarity(copy) > 0.7); // true
 * ```
 */
export class MinHash {
  /** What hashes the items. */
  readonly hasher: Hasher;
  /** @internal */
  readonly slots: Float32Array;

  private constructor(slots: Float32Array, hasher: Hasher) {
    if (!ArrayBuffer.isView(slots)) throw new TypeError("Use MinHash.from(items) or MinHash.fromText(text).");
    this.slots = slots;
    this.hasher = hasher;
  }

  /** The signature of a set. Order and repeats do not matter. */
  static from(items: Iterable<Item>, options: MinHashOptions = {}): MinHash {
    if (typeof items === "string") {
      throw new TypeError(`items must be an array or another collection, got ${describe(items)}. Use fromText.`);
    }
    checkOptions(options, ["size", "hasher"]);
    const { size = 128 } = options;
    const hasher = resolveHasher(options.hasher);
    return new MinHash(sign(items, checkInteger("size", size, 1, MOST_SLOTS), hasher), hasher);
  }

  /**
   * The signature of a text's runs of three words, whatever their case and the punctuation between them. In Chinese,
   * Japanese, Korean, Thai and other scripts that spaces do not cut into words, each character counts as a word.
   *
   * Invisible characters and variants such as full-width letters make no difference, and symbols only part words: "C++"
   * equals "C#", but "U.S." is not "US". A text of one or two words matches only the same words, one of only emoji or
   * punctuation is read as those, and a blank one is the empty set.
   *
   * Case is folded with no locale, so "Straße" is not "STRASSE", nor Turkish "ı" "I". Where such texts may come in
   * capitals, sign `text.toLocaleUpperCase(locale)` every time. Characters newer than Unicode 14.0 are compared as they
   * are.
   */
  static fromText(text: string, options: MinHashOptions = {}): MinHash {
    return MinHash.from(shinglesOf(checkString("text", text)), options);
  }

  /** How many slots it has. This is not the number of items. */
  get size(): number {
    return this.slots.length;
  }

  /** The memory that the slots take. */
  get byteLength(): number {
    return this.slots.byteLength;
  }

  /**
   * An estimate of the Jaccard index: the items in both sets, as a share of those in either. It is 0 if either is
   * empty, even if both are. Another size or hasher is `PDS_INCOMPATIBLE`.
   *
   * It is unbiased, and its standard error at a similarity of s is at most √(s(1 − s) / `size`).
   */
  similarity(other: MinHash): number {
    return agreement(this.slots, this.slotsOf(other), 0);
  }

  /**
   * Becomes the signature of the union of both sets. Another size or hasher is `PDS_INCOMPATIBLE`.
   *
   * Merging the signatures of a text's parts leaves out the runs that cross between them.
   */
  merge(other: MinHash): this {
    const theirs = this.slotsOf(other);
    for (let i = 0; i < theirs.length; i++) this.slots[i] = Math.min(this.slots[i], theirs[i]);
    return this;
  }

  /** An independent copy. */
  clone(): MinHash {
    return new MinHash(this.slots.slice(), this.hasher);
  }

  /** Becomes the signature of the empty set. */
  clear(): void {
    this.slots.fill(UNSET);
  }

  /** True if the hashers and the slots are equal. */
  equals(other: MinHash): boolean {
    const theirs = local(other);
    return sameHasher(this.hasher, theirs.hasher) && equalBytes(this.slots, theirs.slots);
  }

  /** The saved form. The same set always gives the same bytes. */
  toBytes(): Bytes {
    const { slots } = this;
    const bytes = new Uint8Array(slots[0] === UNSET ? 0 : slots.byteLength);
    const view = viewOf(bytes);
    for (let at = 0; at < bytes.length; at += SLOT_BYTES) view.setFloat32(at, slots[at / SLOT_BYTES], true);
    return seal("MinHash", this.hasher, [varint(this.size), bytes]);
  }

  /** The saved form in base64. */
  toJSON(): string {
    return toBase64(this.toBytes());
  }

  /** Opens what `toBytes()` returned. */
  static fromBytes(bytes: Uint8Array | ArrayBuffer, options: LoadOptions = {}): MinHash {
    const hasher = hasherFrom(options);
    const reader = unseal(bytes, "MinHash", hasher);
    const size = reader.varint();
    reader.expect(size >= 1 && size <= MOST_SLOTS, "size");
    if (reader.remaining === 0) return new MinHash(new Float32Array(size).fill(UNSET), hasher);
    const view = viewOf(reader.bytes(size * SLOT_BYTES));
    reader.expectEnd();
    const slots = new Float32Array(size);
    for (let i = 0; i < size; i++) {
      // Adding 0 turns -0 into 0, since the index hashes the bits.
      slots[i] = view.getFloat32(i * SLOT_BYTES, true) + 0;
      reader.expect(slots[i] >= 0 && slots[i] <= size, "slot");
    }
    return new MinHash(slots, hasher);
  }

  /** Opens what `toJSON()` returned. */
  static fromJSON(json: string, options: LoadOptions = {}): MinHash {
    return MinHash.fromBytes(fromBase64(json), options);
  }

  private slotsOf(other: MinHash): Float32Array {
    const theirs = local(other);
    checkComparable(this, theirs);
    return theirs.slots;
  }
}

/** Takes a signature of any build. `expected` is what its error asks for. */
export function signatureAdapter(expected = "a MinHash"): (signature: MinHash) => MinHash {
  return adapterFor(MinHash, expected, ["similarity"]);
}

const local = /* @__PURE__ */ signatureAdapter();
