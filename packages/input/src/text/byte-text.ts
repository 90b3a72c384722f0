import { isUtf8 } from "node:buffer";

/** Bytes held one to a character. Input stays in this form, so that text in any encoding stays distinct and unchanged. */
export type ByteText = string;

const NOT_ASCII = /[^\0-\x7f]/;
const UTF8_SEQUENCE = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;

export function toByteText(text: string): ByteText {
  return NOT_ASCII.test(text) ? Buffer.from(text).toString("latin1") : text;
}

export const STRAY_BYTE_BASE = 0xdc00;

export const PASS_ENCODING = "pass --encoding, such as windows-1252 or gbk";

/** Decodes UTF-8. Any other byte becomes a lone surrogate, U+DC80 to U+DCFF, so that nothing is lost. */
export function decode(text: ByteText): string {
  if (!NOT_ASCII.test(text)) return text;
  const whole = Buffer.from(text, "latin1");
  if (isUtf8(whole)) return whole.toString();
  return text.replace(UTF8_SEQUENCE, (sequence) => {
    const bytes = Buffer.from(sequence, "latin1");
    return isUtf8(bytes)
      ? bytes.toString()
      : String.fromCharCode(...Array.from(bytes, (byte) => STRAY_BYTE_BASE + byte));
  });
}

/** What to add to a message that shows decoded text. Empty if it was UTF-8. */
export function encodingAdvice(text: string): string {
  return /\p{Cs}/u.test(text) ? `. The text is not UTF-8: ${PASS_ENCODING}` : "";
}

/** A user's value for a message. */
export function quoted(text: string): string {
  return `"${text.length > 60 ? `${text.slice(0, 60)}...` : text}"`;
}
