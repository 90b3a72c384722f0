// A filter must meet the same kind of key in every run, or it misses what it holds. Its hasher's seed, which is saved with it,
// records that kind. The plain kind has the default seed, so any program can query such a filter.

import { type Hasher, murmur64a } from "@pds/hash";
import { InputError, type InputOptions, nameOf } from "@pds/input";

/** "pds" and "k" in ASCII, as the seed's high half. The low half is twice the columns, plus 1 if case is ignored. */
const TAG = 0x7064_736bn;

export interface KeyKind {
  /** A whole line counts as one. */
  columns: number;
  ignoresCase: boolean;
}

const PLAIN: KeyKind = { columns: 1, ignoresCase: false };

export function keyKindOf({ column, ignoreCase = false }: InputOptions): KeyKind {
  return { columns: column?.length ?? 1, ignoresCase: ignoreCase };
}

export function isPlain({ columns, ignoresCase }: KeyKind): boolean {
  return columns === 1 && !ignoresCase;
}

export function hasherFor(kind: KeyKind): Hasher {
  if (isPlain(kind)) return murmur64a();
  return murmur64a((TAG << 32n) | BigInt(2 * kind.columns + Number(kind.ignoresCase)));
}

export function keyKindIn({ seed }: Hasher): KeyKind {
  if (seed >> 32n !== TAG) return PLAIN;
  const low = Number(BigInt.asUintN(32, seed));
  return { columns: low >>> 1, ignoresCase: low % 2 === 1 };
}

/** Equal for equal kinds. */
export function describeKeyKind({ columns, ignoresCase }: KeyKind): string {
  const key = columns === 1 ? "one --column or whole lines" : `${columns} --column options`;
  return `${key}, ${ignoresCase ? "with" : "without"} --ignore-case`;
}

/** Refuses a saved structure that was made from another kind of key than the options give. */
export function checkKeyKind(path: string, hasher: Hasher, options: InputOptions, alternative: string): void {
  const [savedKeys, keys] = [keyKindIn(hasher), keyKindOf(options)].map(describeKeyKind);
  if (savedKeys === keys) return;
  const advice = `Use the same, or ${alternative}`;
  throw new InputError(`${nameOf(path)}: it was made from ${savedKeys}, and not ${keys}. ${advice}`);
}
