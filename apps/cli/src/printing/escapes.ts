const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;
const NAMED_ESCAPES: Record<string, string> = { "\t": "\\t", "\n": "\\n", "\r": "\\r" };

function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** One line that cannot steer a terminal. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => NAMED_ESCAPES[character] ?? unicodeEscape(character));
}

/** A cell of tab-separated output that no spreadsheet takes for a formula or a quoted field. Different texts stay different. */
export function toCell(text: string): string {
  const escaped = printable(text.replaceAll("\\", "\\\\"));
  return /^\s*[=+\-@"']/.test(escaped) ? `'${escaped}` : escaped;
}

/** JSON.stringify leaves the C1 controls raw, and some terminals obey them. */
export function toJson(value: unknown): string {
  return JSON.stringify(value).replace(UNPRINTABLE, unicodeEscape);
}

export function toPercent(share: number): string {
  return `${Number((100 * share).toPrecision(3))}%`;
}
