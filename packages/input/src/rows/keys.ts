/*
 * How a row's values become the bytes that are hashed. Saved states and sketches depend on it, so it never changes.
 *
 * One value is its own bytes. Several are joined by tabs, with a backslash put before each backslash or tab in them:
 * the values `a\b`, an empty one and `c` give `a\\b` TAB TAB `c`.
 */

import { isUtf8 } from "node:buffer";
import { BACKSLASH, TAB } from "../bytes/ascii";
import { RowError } from "../errors";
import type { Fields } from "../formats/format-reader";
import type { ByteText } from "../text/byte-text";
import type { ByteList } from "./byte-list";

/** Appends `count` fields from `first` on to the list's open item. */
export function appendValues(list: ByteList, fields: Fields, first: number, count: number): void {
  const { buffers, starts, ends } = fields;
  if (count === 1) {
    list.append(buffers[first], starts[first], ends[first]);
    return;
  }
  for (let index = first; index < first + count; index++) {
    if (index > first) list.appendByte(TAB);
    const buffer = buffers[index];
    for (let at = starts[index]; at < ends[index]; at++) {
      if (buffer[at] === BACKSLASH || buffer[at] === TAB) list.appendByte(BACKSLASH);
      list.appendByte(buffer[at]);
    }
  }
}

/** Text that is kept is decoded and escaped in the end, which takes many times its size. */
const MOST_KEPT_BYTES = 2 ** 16;

/** Ends the list's open item, which will be kept and not only hashed. */
export function closeKept(list: ByteList, what: string): void {
  if (list.length - list.startOf(list.count) > MOST_KEPT_BYTES) {
    throw new RowError(`${what} is longer than the limit of 64 KiB for one that is kept`);
  }
  list.close();
}

/** The `count` values that were joined into `joined`. */
export function splitValues(joined: ByteText, count: number): ByteText[] {
  if (count === 1) return [joined];
  if (!joined.includes("\\")) return joined.split("\t");
  const values = [""];
  for (let at = 0; at < joined.length; at++) {
    if (joined[at] === "\t") values.push("");
    else values[values.length - 1] += joined[joined[at] === "\\" ? ++at : at];
  }
  return values;
}

const [CAPITAL_A, CAPITAL_Z, SMALL_A] = Buffer.from("AZa");

/**
 * Puts the list's open item in lower case, by Unicode's rules for no language, with ς as σ.
 * False, changing nothing, if it is not UTF-8: in GBK or Shift JIS a letter's byte may be half of another character.
 */
export function foldCase(list: ByteList): boolean {
  const { bytes, length } = list;
  const start = list.startOf(list.count);
  let allBits = 0;
  for (let at = start; at < length; at++) allBits |= bytes[at];
  if (allBits < 0x80) {
    for (let at = start; at < length; at++) {
      if (bytes[at] >= CAPITAL_A && bytes[at] <= CAPITAL_Z) bytes[at] += SMALL_A - CAPITAL_A;
    }
    return true;
  }
  const key = bytes.subarray(start, length);
  if (!isUtf8(key)) return false;
  const folded = Buffer.from(key.toString().toLowerCase().replaceAll("ς", "σ"));
  list.length = start;
  list.append(folded, 0, folded.length);
  return true;
}
