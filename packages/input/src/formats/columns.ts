import { nameOf, UsageError } from "../errors";
import type { Wanted } from "../options";
import { encodingAdvice, quoted } from "../text/byte-text";

export function isNumber(name: string): boolean {
  return /^\d+$/.test(name);
}

export function looseName(name: string): string {
  return name.normalize("NFC").trim().toLowerCase();
}

export function unknownColumn(path: string, { option, name }: Wanted, names: readonly string[]): UsageError {
  const known = names.slice(0, 50).map(quoted).join(", ") + (names.length > 50 ? ", ..." : "");
  const advice = `The columns are ${known}${encodingAdvice(names.join())}`;
  return new UsageError(`${nameOf(path)}: ${option}: there is no column ${quoted(name)}. ${advice}`);
}

/** A column's index, by its exact name, its name in any case, or its number from 1. */
export function findColumn(path: string, wanted: Wanted, names: readonly string[]): number {
  const indexes = [...names.keys()];
  const exact = indexes.filter((i) => names[i] === wanted.name);
  const matches = exact.length > 0 ? exact : indexes.filter((i) => looseName(names[i]) === looseName(wanted.name));
  if (matches.length > 1) {
    const numbers = matches.map((i) => i + 1).join(" and ");
    throw new UsageError(
      `${nameOf(path)}: ${wanted.option}: columns ${numbers} are both called ${quoted(wanted.name)}. Give a number`,
    );
  }
  const index = matches[0] ?? (isNumber(wanted.name) ? Number(wanted.name) - 1 : -1);
  if (index < 0 || index >= names.length) throw unknownColumn(path, wanted, names);
  return index;
}
