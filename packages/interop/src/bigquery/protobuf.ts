// As much of the protocol buffer encoding as a sketch needs. A field is a varint of 8 x its number + its wire type, then its value.
import { lengthOfParts, type Payload, varint } from "@pds/core";
import type { Source } from "../source";
import { Cursor } from "./cursor";

const VARINT = 0;
const FIXED_64 = 1;
const BYTES = 2;
const FIXED_32 = 5;

export function numberField(field: number, value: number): Payload {
  return [varint(8 * field + VARINT), varint(value)];
}

export function bytesField(field: number, parts: Payload): Payload {
  return [varint(8 * field + BYTES), varint(lengthOfParts(parts)), ...parts];
}

/** A message's fields by number. They may come in any order, and of a repeated one the last counts. */
export interface Fields {
  readonly numbers: ReadonlyMap<number, number>;
  readonly bytes: ReadonlyMap<number, Uint8Array>;
}

export function readFields(source: Source, message: Uint8Array): Fields {
  const numbers = new Map<number, number>();
  const bytes = new Map<number, Uint8Array>();
  const cursor = new Cursor(source, message);
  while (cursor.remaining > 0) {
    const tag = cursor.varint();
    const field = Math.floor(tag / 8);
    const wireType = tag % 8;
    source.expect(field > 0 && [VARINT, BYTES, FIXED_64, FIXED_32].includes(wireType), "field");
    if (wireType === VARINT) numbers.set(field, cursor.varint());
    else if (wireType === BYTES) bytes.set(field, cursor.take(cursor.varint()));
    else cursor.take(wireType === FIXED_64 ? 8 : 4);
  }
  return { numbers, bytes };
}
