// How one cell spells a number. Which decimal mark and unit its column has is decided elsewhere.
import { COMMA, DOT, isDigit, MINUS, ZERO } from "../bytes/ascii";

export const DECIMAL_MARKS = ["point", "comma"] as const;
export type DecimalMark = (typeof DECIMAL_MARKS)[number];

/** The value under each decimal mark, or NaN where the cell is no number under it. `1,234` has two, and `12` one twice. */
export interface Spelling extends Record<DecimalMark, number> {
  /** Such as "ms" or "$". Empty if there is none. */
  unit: string;
}

const CURRENCY = String.raw`[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|CNY|JPY|INR`;
const MEASURE = "%|[nuµμm]?s|sec|min|h|(?:[KMGT]i?)?B|元";
const SIGN = "[+−-]";
const CELL = new RegExp(
  String.raw`^(${SIGN})?(?:(${CURRENCY})\s*(${SIGN})?)?([.,]?\d(?:[\d.,'’_\s]*[\d.,])?)(e${SIGN}?\d+)?(?:\s?(${CURRENCY}|${MEASURE}))?$`,
  "iu",
);

/** Far more than any number needs. A line may be 64 MiB, which is too much to backtrack over. */
export const LONGEST_NUMBER = 1000;

/** Digits in threes under one separator, or as India groups them (12,34,567), and then a fraction. */
function digitsPattern(mark: string, separator: string): RegExp {
  const inThrees = String.raw`[1-9]\d{0,2}(?<separator>[${separator}'’_ \u00a0\u2009\u202f])\d{3}(?:\k<separator>\d{3})*`;
  const indian = mark === "." ? String.raw`|[1-9]\d?(?:,\d\d)+,\d{3}` : "";
  const fraction = mark === "." ? String.raw`\.(?<fraction>\d*)` : String.raw`,(?<fraction>\d+)`;
  return new RegExp(String.raw`^(?<whole>\d*|${inThrees}${indian})(?:${fraction})?$`);
}

const DIGITS = { point: digitsPattern(".", ","), comma: digitsPattern(",", ".") };

/** Chinese and Japanese keyboards type digits and signs that lie this far above ASCII's. */
const FULL_WIDTH = /[\uff01-\uff5e]/g;
const FULL_WIDTH_SHIFT = 0xfee0;

/** In German, 12,- is a whole amount, as 12.- is in Switzerland. */
const NO_CENTS = /(\d[.,])[-–—]{1,2}(?!\d)/;

/** Accounts write -12 as (12) or 12-, with the currency inside or outside, and 0 as a dash beside the currency. */
const IN_BRACKETS = /^([^\d(]*)\(([^()]+)\)(\D*)$/;
const MINUS_LAST = /^(.+)-$/;
const DASH_FOR_ZERO = new RegExp(String.raw`^(?:(${CURRENCY})\s*-|-\s*(${CURRENCY}))$`, "u");

/** A heading such as £000 or (000s), which says that a column is in thousands, and is no 0. */
export const IN_THOUSANDS = /^[\p{Sc}('’][\p{Sc}('’ ]*000s?\)?$/u;

function normalized(text: string): string {
  const narrow = text.replace(FULL_WIDTH, (wide) => String.fromCharCode(wide.charCodeAt(0) - FULL_WIDTH_SHIFT));
  return narrow
    .replace(NO_CENTS, (_, whole) => `${whole}00`)
    .replace(DASH_FOR_ZERO, "0 $1$2")
    .replace(IN_BRACKETS, "-$1$2$3")
    .replace(MINUS_LAST, "-$1");
}

/** Undefined for what is no number under either mark: words, hex, NaN, and what is too large for a double. */
export function spellingOf(text: string): Spelling | undefined {
  if (IN_THOUSANDS.test(text)) return undefined;
  const [, outerSign = "", before = "", innerSign = "", digits, exponent = "", after = ""] =
    CELL.exec(normalized(text)) ?? [];
  if (digits === undefined || (outerSign && innerSign) || (before && after)) return undefined;
  const [point, comma] = DECIMAL_MARKS.map((mark) => {
    const { whole, separator, fraction = "0" } = DIGITS[mark].exec(digits)?.groups ?? {};
    // Nobody groups the digits before an exponent, so 1.234e5 has only one reading.
    if (whole === undefined || (separator && exponent)) return Number.NaN;
    const plain = `${outerSign}${innerSign}${whole.replace(/\D/g, "")}.${fraction}${exponent}`;
    const value = Number(plain.replaceAll("−", "-"));
    return Number.isFinite(value) ? value : Number.NaN;
  });
  // ￥ is ¥, and the micro sign is μ.
  const unit = (before + after).normalize("NFKC");
  return Number.isNaN(point) && Number.isNaN(comma) ? undefined : { point, comma, unit };
}

/** A number of JSON's own has one reading, whatever mark the file's text has. */
export function typedSpellingOf(text: string): Spelling | undefined {
  const value = Number(text);
  return Number.isFinite(value) ? { point: value, comma: value, unit: "" } : undefined;
}

/** Up to this many digits make an exact integer, and one division by an exact power of ten rounds as Number() does. */
const MOST_EXACT_DIGITS = 15;

/** A double printed in full is no longer. */
const LONGEST_PLAIN = 25;

const MARK_BYTES = { point: DOT, comma: COMMA };

/** The fast path for `-12`, and for `-12.5` or `-12,5` once the mark is known. NaN for anything else. */
export function plainNumber(bytes: Buffer, start: number, end: number, mark: DecimalMark | undefined): number {
  const first = bytes[start] === MINUS ? start + 1 : start;
  if (first >= end || end - first > LONGEST_PLAIN) return Number.NaN;
  const markByte = mark && MARK_BYTES[mark];
  let digits = 0;
  let divisor = 0;
  for (let at = first; at < end; at++) {
    if (isDigit(bytes[at])) {
      digits = 10 * digits + (bytes[at] - ZERO);
      divisor *= 10;
    } else if (bytes[at] === markByte && divisor === 0 && at < end - 1) {
      divisor = 1;
    } else {
      return Number.NaN;
    }
  }
  if (end - first > MOST_EXACT_DIGITS) return Number(bytes.toString("latin1", start, end).replace(",", "."));
  return (first > start ? -digits : digits) / (divisor || 1);
}
