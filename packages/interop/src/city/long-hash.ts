// Past 32 bytes, CityHash64 1.0.2 and Fingerprint2011 are one routine with two sets of constants.
import type { Message } from "@pds/hash/internal";
import { foldDown, plus, rotate, times, type Word, word, wordAt, xor } from "./words";

export const MOST_SHORT_BYTES = 32;

export interface Variant {
  readonly k0: Word;
  readonly k1: Word;
  readonly k2: Word;
  /** The two rotations of `absorb`. */
  readonly rotations: readonly [number, number];
  /** Hashes two words into one. */
  join(a: Word, b: Word): Word;
}

type Pair = readonly [Word, Word];

export function mix(a: Word): Word {
  return foldDown(a, 47);
}

/** What both variants' `join` is made of. */
export function joinBy(multiplier: Word, a: Word, b: Word): Word {
  const first = mix(times(xor(a, b), multiplier));
  return times(mix(times(xor(b, first), multiplier)), multiplier);
}

function sum(a: Word, b: Word, c: Word, d: Word): Word {
  return plus(plus(a, b), plus(c, d));
}

/** One half of a message of 33 to 64 bytes. */
function absorbHalf(view: DataView, at: number, first: Word, last: Word): Pair {
  const second = plus(first, wordAt(view, at));
  const third = plus(second, wordAt(view, at + 8));
  const rotated = sum(rotate(plus(first, last), 52), rotate(first, 37), rotate(second, 7), rotate(third, 31));
  return [plus(third, last), rotated];
}

function hashTo64Bytes({ view, length }: Message, { k0, k2 }: Variant): Word {
  const start = plus(wordAt(view, 0), times(plus(word(0, length), wordAt(view, length - 16)), k0));
  const front = absorbHalf(view, 8, start, wordAt(view, 24));
  const back = absorbHalf(
    view,
    length - 24,
    plus(wordAt(view, 16), wordAt(view, length - 32)),
    wordAt(view, length - 8),
  );
  const both = mix(plus(times(plus(front[0], back[1]), k2), times(plus(back[0], front[1]), k0)));
  return times(mix(plus(times(both, k0), front[1])), k2);
}

/** Takes 32 bytes into a pair of words. */
function absorb(view: DataView, at: number, a: Word, b: Word, { rotations }: Variant): Pair {
  const first = plus(a, wordAt(view, at));
  const three = plus(first, plus(wordAt(view, at + 8), wordAt(view, at + 16)));
  const last = wordAt(view, at + 24);
  const rotated = plus(rotate(plus(plus(b, first), last), rotations[0]), rotate(three, rotations[1]));
  return [plus(three, last), plus(rotated, first)];
}

/** The last 64 bytes seed the state, which then takes in every 64 from the start. */
function hashBlocks({ view, length }: Message, variant: Variant): Word {
  const { k0, k1, join } = variant;
  const size = word(0, length);
  let y = xor(wordAt(view, length - 16), k1);
  let v = absorb(view, length - 64, size, y, variant);
  let w = absorb(view, length - 32, times(size, k1), k0, variant);
  let z = plus(xor(wordAt(view, length - 56), k0), times(mix(v[1]), k1));
  let x = times(rotate(plus(z, wordAt(view, 0)), 39), k1);
  y = times(rotate(y, 33), k1);
  for (let at = 0; at + 64 < length; at += 64) {
    const nextZ = xor(times(rotate(sum(x, y, v[0], wordAt(view, at + 16)), 37), k1), w[1]);
    y = xor(times(rotate(plus(plus(y, v[1]), wordAt(view, at + 48)), 42), k1), v[0]);
    x = rotate(xor(z, w[0]), 33);
    z = nextZ;
    v = absorb(view, at, times(v[1], k1), plus(z, w[0]), variant);
    w = absorb(view, at + 32, plus(x, w[1]), y, variant);
  }
  return join(plus(plus(join(v[0], w[0]), times(mix(y), k1)), z), plus(join(v[1], w[1]), x));
}

/** For a message of over MOST_SHORT_BYTES. */
export function longHash(message: Message, variant: Variant): Word {
  return message.length <= 64 ? hashTo64Bytes(message, variant) : hashBlocks(message, variant);
}
