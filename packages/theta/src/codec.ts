/*
 * The payload, which docs/formats/theta.md specifies:
 *
 *   precision, plus 0x80 if theta follows | theta | count | the hashes, ascending
 *
 * Theta and each hash are a varint for the high half and four bytes for the low. A hash's high half is written as its
 * gap from the one before, which in a sketch of a million items takes two bytes.
 */
import { type Bytes, type FieldReader, seal, unseal, varintLength, writeVarint } from "@pds/core";
import type { Hasher } from "@pds/hash";
import { allocateList, countOf, type HashList, isBelow } from "./hash-list";
import { MAX_PRECISION, MIN_PRECISION } from "./options";
import { Sample } from "./sample";

const THETA_FOLLOWS = 0x80;
const LOW_BYTES = 4;

/** Returns where the next field goes. */
function writeHash(payload: Uint8Array, offset: number, low: number, highGap: number): number {
  const at = writeVarint(payload, offset, highGap);
  for (let i = 0; i < LOW_BYTES; i++) payload[at + i] = low >> (8 * i);
  return at + LOW_BYTES;
}

function highGapAt(list: HashList, at: number): number {
  return at === 0 ? list[1] : list[at + 1] - list[at - 1];
}

function readHigh(reader: FieldReader, previous: number): number {
  const high = previous + reader.varint();
  reader.expect(high < 2 ** 31, "hash");
  return high | 0;
}

function readLow(reader: FieldReader): number {
  return reader.byte() | (reader.byte() << 8) | (reader.byte() << 16) | (reader.byte() << 24);
}

export function encodeSample(sample: Sample, hasher: Hasher): Bytes {
  const { precision, list, isExact, thetaLow, thetaHigh } = sample.settle();
  let size = 1 + (isExact ? 0 : varintLength(thetaHigh) + LOW_BYTES) + varintLength(countOf(list));
  for (let at = 0; at < list.length; at += 2) size += varintLength(highGapAt(list, at)) + LOW_BYTES;
  const payload = new Uint8Array(size);
  payload[0] = isExact ? precision : precision | THETA_FOLLOWS;
  const countAt = isExact ? 1 : writeHash(payload, 1, thetaLow, thetaHigh);
  let end = writeVarint(payload, countAt, countOf(list));
  for (let at = 0; at < list.length; at += 2) end = writeHash(payload, end, list[at], highGapAt(list, at));
  return seal("ThetaSketch", hasher, [payload]);
}

export function decodeSample(bytes: Uint8Array | ArrayBuffer, hasher: Hasher): Sample {
  const reader = unseal(bytes, "ThetaSketch", hasher);
  const first = reader.byte();
  const precision = first & ~THETA_FOLLOWS;
  reader.expect(precision >= MIN_PRECISION && precision <= MAX_PRECISION, "precision");
  const sample = new Sample(precision);
  if (first & THETA_FOLLOWS) {
    const high = readHigh(reader, 0);
    sample.setTheta(readLow(reader), high);
    reader.expect(sample.rate > 0 && !sample.isExact, "theta");
  }
  const count = reader.varint();
  reader.expect(count <= 1 << precision && (1 + LOW_BYTES) * count <= reader.remaining, "count");
  const list = allocateList(count);
  let low = 0;
  let high = 0;
  for (let at = 0; at < list.length; at += 2) {
    list[at + 1] = readHigh(reader, high);
    list[at] = readLow(reader);
    reader.expect(at === 0 || isBelow(low, high, list[at], list[at + 1]), "order");
    low = list[at];
    high = list[at + 1];
  }
  reader.expect(isBelow(low, high, sample.thetaLow, sample.thetaHigh), "hash");
  reader.expectEnd();
  sample.list = list;
  return sample;
}
