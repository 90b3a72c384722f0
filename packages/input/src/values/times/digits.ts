// Times that are one number: an epoch, or a date and time with the separators left out.
import { RowError } from "../../errors";
import { quoted } from "../../text/byte-text";
import { partsOf, readingOf } from "./forms";

/** A spreadsheet, and awk, keep six digits of a large number, which is hours off. */
const FEWEST_EXACT_DIGITS = 7;

/** A number with an exponent, written out. Any other text is returned as it is. */
export function withoutExponent(text: string): string {
  const [, whole, fraction, mark, power] = /^(\d)\.(\d+)(e\+?)(\d\d?)$/i.exec(text) ?? [];
  if (!whole) return text;
  const digits = whole + fraction;
  // Java and Go leave out trailing zeros. A spreadsheet rounds, and is known by its E+.
  if (digits.length < (mark === "E+" ? 10 : FEWEST_EXACT_DIGITS)) {
    throw new RowError(
      `the time ${quoted(text)} has been rounded, as a spreadsheet's number is; save it with all its digits`,
    );
  }
  return digits.padEnd(Number(power) + 1, "0").slice(0, Number(power) + 1);
}

/** Seconds, or milli-, micro- or nanoseconds, from 1973 to 2286. In that span their lengths tell them apart. */
export function epochOf(text: string): number | undefined {
  const digits = /^(\d{9,19})(?:\.\d+)?$/.exec(text)?.[1];
  if (!digits || digits.length % 3 === 2) return undefined;
  return Number(digits.slice(0, digits.length % 3 === 0 ? 9 : 10)) * 1000;
}

/** A date and then an hour, a minute, a second or a millisecond, with a T after the date. Other text is returned as it is. */
export function withSeparator(text: string): string {
  return text.replace(/^(\d{8})(\d{6})(\d{3})$/, "$1T$2.$3").replace(/^(\d{8})((?:\d\d){1,3})(?!\d)/, "$1T$2");
}

/** Ten or twelve digits that start as a recent year does, and so may be either kind. */
export function isAmbiguous(text: string): boolean {
  return /^(19|20)\d{8}(\d\d)?$/.test(text);
}

export function spellsDate(digits: string): boolean {
  const parts = partsOf(withSeparator(digits));
  return parts !== undefined && readingOf(parts, Number(parts.day), Number(parts.month)) !== undefined;
}
