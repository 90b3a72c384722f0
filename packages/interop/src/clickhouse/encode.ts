import { allocateBytes, type Bytes, varint, viewOf } from "@pds/core";
import type { Word } from "../city/words";
import { histogramOf } from "../estimates";
import { layoutOf, listFormFor, REGISTERS } from "./format";
import type { State } from "./state";

/** In ascending order, so that the same items give the same bytes. */
function encodeKeys(keys: Word[]): Bytes {
  keys.sort((a, b) => (a.high >>> 0) - (b.high >>> 0) || (a.low >>> 0) - (b.low >>> 0));
  const header = [listFormFor(keys.length), ...varint(keys.length)];
  const bytes = allocateBytes(header.length + 8 * keys.length);
  bytes.set(header);
  const view = viewOf(bytes.subarray(header.length));
  for (const [i, { low, high }] of keys.entries()) {
    view.setInt32(8 * i, low, true);
    view.setInt32(8 * i + 4, high, true);
  }
  return bytes;
}

export function encodeRegisters(registers: Uint8Array, precision: number): Bytes {
  const { histogramAt, zerosAt, length } = layoutOf(precision);
  const bytes = allocateBytes(length);
  bytes[0] = REGISTERS;
  for (let index = 0, at = 1; at < histogramAt; index += 4, at += 3) {
    const four =
      registers[index] | (registers[index + 1] << 6) | (registers[index + 2] << 12) | (registers[index + 3] << 18);
    bytes[at] = four;
    bytes[at + 1] = four >> 8;
    bytes[at + 2] = four >> 16;
  }
  const histogram = histogramOf(registers);
  const view = viewOf(bytes);
  for (let rank = 0, at = histogramAt; at < zerosAt; rank++, at += 4) view.setUint32(at, histogram[rank], true);
  bytes.copyWithin(zerosAt, histogramAt, histogramAt + length - zerosAt);
  return bytes;
}

export function encodeState({ keys, registers, precision }: State): Bytes {
  return registers ? encodeRegisters(registers, precision) : encodeKeys([...keys.values()]);
}
