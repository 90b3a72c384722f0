/*
 * A TopK's items are Unicode text, and a key is any bytes. A key that is UTF-8 is its own text, as in the library.
 * Any other byte stands as a character from the end of the last private-use plane: 0xE9 is U+10FEE9.
 * So that no two keys share a text, those characters themselves stand as their four bytes do.
 */
import { type ByteText, decoderWith, toByteText } from "@pds/input";

const STAND_IN_BASE = 0x10fe00;
/** The UTF-8 of a stand-in. */
const STAND_IN_BYTES = /\xf4\x8f[\xba\xbb][\x80-\xbf]/g;

function standIn(byte: number): string {
  return String.fromCodePoint(STAND_IN_BASE + byte);
}

const decodeWithStandIns = decoderWith(standIn);

export function itemOf(key: ByteText): string {
  const standIns = (found: ByteText): ByteText =>
    toByteText(Array.from(Buffer.from(found, "latin1"), standIn).join(""));
  return decodeWithStandIns(key.replace(STAND_IN_BYTES, standIns));
}

export function keyOf(item: string): ByteText {
  // The last two bytes of a stand-in hold the two high bits of its byte, and the six low ones.
  return toByteText(item).replace(STAND_IN_BYTES, (found) =>
    String.fromCharCode(((found.charCodeAt(2) & 0b11) << 6) | (found.charCodeAt(3) & 0b111111)),
  );
}
