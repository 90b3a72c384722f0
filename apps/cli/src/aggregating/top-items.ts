/*
 * A TopK's items are Unicode text, and a key is any bytes. A key that is UTF-8 is its own text, as in the library.
 * Any other byte stands as a character from the end of the last private-use plane: 0xE9 is U+10FEE9.
 * So that no two keys share a text, those characters themselves stand as their four bytes do.
 */
import { type ByteText, decode, STRAY_BYTE_BASE, toByteText } from "@pds/input";

const STAND_IN_BASE = 0x10fe00;
const STRAYS_AND_STAND_INS = /[\u{dc80}-\u{dcff}\u{10fe80}-\u{10feff}]/gu;
/** The UTF-8 of a stand-in. */
const STAND_IN_BYTES = /\xf4\x8f[\xba\xbb][\x80-\xbf]/g;

function standIn(byte: number): string {
  return String.fromCodePoint(STAND_IN_BASE + byte);
}

export function itemOf(key: ByteText): string {
  return decode(key).replace(STRAYS_AND_STAND_INS, (found) =>
    found.length === 1
      ? standIn(found.charCodeAt(0) - STRAY_BYTE_BASE)
      : Array.from(Buffer.from(found), standIn).join(""),
  );
}

export function keyOf(item: string): ByteText {
  return toByteText(item).replace(STAND_IN_BYTES, (found) =>
    String.fromCharCode(Number(decode(found).codePointAt(0)) - STAND_IN_BASE),
  );
}
