import { isUtf8 } from "node:buffer";
import { viewOf } from "@pds/core";

/** Bytes held one to a character. Input stays in this form, so that text in any encoding stays distinct and unchanged. */
export type ByteText = string;

const NOT_ASCII = /[^\0-\x7f]/;

export function toByteText(text: string): ByteText {
  return NOT_ASCII.test(text) ? Buffer.from(text).toString("latin1") : text;
}

export const PASS_ENCODING = "pass --encoding, such as windows-1252 or gbk";

/** The length of the UTF-8 sequence that starts with a byte above ASCII, or 0 if none does. */
function sequenceLength(bytes: Buffer, at: number): number {
  const first = bytes[at];
  const second = bytes[at + 1];
  if (first < 0xc2 || first > 0xf4 || second >> 6 !== 0b10) return 0;
  // These would be spelled longer than they need, be surrogates, or lie past U+10FFFF.
  if ((first === 0xe0 && second < 0xa0) || (first === 0xf0 && second < 0x90)) return 0;
  if ((first === 0xed && second >= 0xa0) || (first === 0xf4 && second >= 0x90)) return 0;
  const length = Math.clz32(~first << 24);
  for (let next = 2; next < length; next++) if (bytes[at + next] >> 6 !== 0b10) return 0;
  return length;
}

/** Makes a decoder of UTF-8 that writes any other byte as `spell` does. */
export function decoderWith(spell: (byte: number) => string): (text: ByteText) => string {
  const spellings = Array.from({ length: 0x80 }, (_, i) => spell(0x80 + i));
  const widest = Math.max(...spellings.map(({ length }) => length));
  return (text) => {
    if (!NOT_ASCII.test(text)) return text;
    const bytes = Buffer.from(text, "latin1");
    if (isUtf8(bytes)) return bytes.toString();
    // A replacement for each stray byte would take the heap dozens of times the text's size.
    const wide = Buffer.allocUnsafe(2 * widest * bytes.length);
    const view = viewOf(wide);
    let end = 0;
    for (let at = 0; at < bytes.length; ) {
      const length = bytes[at] < 0x80 ? 1 : sequenceLength(bytes, at);
      const units = length === 0 ? spellings[bytes[at] - 0x80] : characterAt(bytes, at, length);
      for (let i = 0; i < units.length; i++, end += 2) view.setUint16(end, units.charCodeAt(i), true);
      at += length || 1;
    }
    return wide.toString("utf16le", 0, end);
  };
}

function characterAt(bytes: Buffer, at: number, length: number): string {
  if (length === 1) return String.fromCharCode(bytes[at]);
  let point = bytes[at] & (0x7f >> length);
  for (let next = 1; next < length; next++) point = (point << 6) | (bytes[at + next] & 0x3f);
  return String.fromCodePoint(point);
}

/** Decodes UTF-8. Any other byte becomes a lone surrogate, U+DC80 to U+DCFF, so that nothing is lost. */
export const decode = /* @__PURE__ */ decoderWith((byte) => String.fromCharCode(0xdc00 + byte));

/** What to add to a message that shows decoded text. Empty if it was UTF-8. */
export function encodingAdvice(text: string): string {
  return /\p{Cs}/u.test(text) ? `. The text is not UTF-8: ${PASS_ENCODING}` : "";
}

/** A user's value for a message. */
export function quoted(text: string): string {
  return `"${text.length > 60 ? `${text.slice(0, 60)}...` : text}"`;
}
