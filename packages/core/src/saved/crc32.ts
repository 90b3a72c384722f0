// The CRC-32 of gzip and PNG, eight bytes a step ("slicing by 8"). A byte a step makes each lookup wait for the last.
import { viewOf } from "../bytes/bytes";

const POLYNOMIAL = 0xedb88320;
const STEP = 8;

/** V8 keeps this many bytes on its heap, and a DataView of them costs five times their checksum. */
const LONGEST_SMALL = 64;

let builtTables: Int32Array | undefined;

/** Table k, at 256 k, holds the remainder of each byte followed by k zero bytes. */
function buildTables(): Int32Array {
  const tables = new Int32Array(256 * STEP);
  for (let byte = 0; byte < 256; byte++) {
    let remainder = byte;
    for (let bit = 0; bit < 8; bit++) remainder = (remainder >>> 1) ^ (remainder & 1 ? POLYNOMIAL : 0);
    tables[byte] = remainder;
  }
  for (let at = 256; at < tables.length; at++) {
    const shorter = tables[at - 256];
    tables[at] = (shorter >>> 8) ^ tables[shorter & 255];
  }
  return tables;
}

/** Of the first `length` bytes, as a signed integer. */
export function crc32(bytes: Uint8Array, length: number): number {
  builtTables ??= buildTables();
  const tables = builtTables;
  let crc = -1;
  let at = 0;
  if (length > LONGEST_SMALL) {
    const words = viewOf(bytes);
    for (; at + STEP <= length; at += STEP) {
      const first = crc ^ words.getInt32(at, true);
      const second = words.getInt32(at + 4, true);
      crc =
        tables[7 * 256 + (first & 255)] ^
        tables[6 * 256 + ((first >>> 8) & 255)] ^
        tables[5 * 256 + ((first >>> 16) & 255)] ^
        tables[4 * 256 + (first >>> 24)] ^
        tables[3 * 256 + (second & 255)] ^
        tables[2 * 256 + ((second >>> 8) & 255)] ^
        tables[256 + ((second >>> 16) & 255)] ^
        tables[second >>> 24];
    }
  }
  for (; at < length; at++) crc = (crc >>> 8) ^ tables[(crc ^ bytes[at]) & 255];
  return ~crc;
}
