// Arithmetic on 64-bit words that wraps, with no BigInt. The engine inlines these, and then makes few of the objects.

/** Its halves are signed, since a larger number is boxed. */
export interface Word {
  readonly high: number;
  readonly low: number;
}

export function word(high: number, low: number): Word {
  return { high: high | 0, low: low | 0 };
}

/** The little-endian word at an offset. */
export function wordAt(view: DataView, at: number): Word {
  return word(view.getInt32(at + 4, true), view.getInt32(at, true));
}

export function xor(a: Word, b: Word): Word {
  return word(a.high ^ b.high, a.low ^ b.low);
}

export function plus(a: Word, b: Word): Word {
  const low = (a.low + b.low) | 0;
  const carry = ((a.low & b.low) | ((a.low | b.low) & ~low)) >>> 31;
  return word(a.high + b.high + carry, low);
}

export function minus(a: Word, b: Word): Word {
  const borrow = a.low >>> 0 < b.low >>> 0 ? 1 : 0;
  return word(a.high - b.high - borrow, a.low - b.low);
}

export function times(a: Word, b: Word): Word {
  const low = Math.imul(a.low, b.low);
  // The product of the low halves as a double, less its exact low half, is within 2^11 of the carry x 2^32.
  const carry = ((a.low >>> 0) * (b.low >>> 0) - (low >>> 0)) / 4294967296 + 0.5;
  return word((carry | 0) + Math.imul(a.low, b.high) + Math.imul(a.high, b.low), low);
}

/** To the right, by 1 to 63 bits but not 32. JavaScript takes a shift's count modulo 32. */
export function rotate({ high, low }: Word, bits: number): Word {
  const first = (high >>> bits) | (low << -bits);
  const second = (low >>> bits) | (high << -bits);
  return bits < 32 ? word(first, second) : word(second, first);
}

/** `a xor (a >> bits)`, for 32 bits or more. */
export function foldDown(a: Word, bits: number): Word {
  return word(a.high, a.low ^ (a.high >>> (bits - 32)));
}
