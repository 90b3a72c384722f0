import { isUtf8 } from "node:buffer";

/** Bytes held one to a character. Input stays in this form, so that text in any encoding stays distinct and unchanged. */
export type ByteText = string;

const NOT_ASCII = /[^\0-\x7f]/;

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
  // A replacement for each stray byte would take the heap dozens of times the text's size.
  const wide = Buffer.allocUnsafe(2 * whole.length);
  let length = 0;
  for (let at = 0; at < whole.length; ) {
    const byte = whole[at];
    // A sequence has as many bytes as its first has leading ones, and its second starts with the bits 10.
    const sequence = byte >= 0xc2 && whole[at + 1] >> 6 === 0b10 && whole.subarray(at, at + Math.clz32(~byte << 24));
    if (sequence && isUtf8(sequence)) {
      length += wide.write(sequence.toString(), length, "utf16le");
      at += sequence.length;
    } else {
      length = wide.writeUInt16LE(byte < 0x80 ? byte : STRAY_BYTE_BASE + byte, length);
      at++;
    }
  }
  return wide.toString("utf16le", 0, length);
}

/** What to add to a message that shows decoded text. Empty if it was UTF-8. */
export function encodingAdvice(text: string): string {
  return /\p{Cs}/u.test(text) ? `. The text is not UTF-8: ${PASS_ENCODING}` : "";
}

/** A user's value for a message. */
export function quoted(text: string): string {
  return `"${text.length > 60 ? `${text.slice(0, 60)}...` : text}"`;
}
