/*
 * A sketch is a protocol buffer, whose fields are named below. The entries are varints, each the gap from the one before.
 * An empty sketch of strings at precision 15:
 *
 *   08 70 | 10 00 | 18 02 | 20 0b | 82 07 06 | 18 0f | 20 14 | 32 00
 */
import { type Bytes, incompatible, joinBytes, type Payload, writeVarint } from "@pds/core";
import { BIGQUERY_HLL, Source } from "../source";
import { Cursor } from "./cursor";
import { entryOfHash, flagOf, hashOfEntry, MAX_PRECISION, MAX_SPARSE_PRECISION, supersedes } from "./entries";
import { bytesField, type Fields, numberField, readFields } from "./protobuf";
import { MIN_READ_PRECISION, State, savedSizeOf } from "./state";

// The fields of the whole.
const AGGREGATOR = 1;
const ROWS = 2;
const ENCODING = 3;
const VALUE_TYPE = 4;
/** Both HLL++'s id as an aggregator and the field of its state. */
const HLL = 112;

// The fields of the state.
const ENTRY_COUNT = 2;
const PRECISION = 3;
const SPARSE_PRECISION = 4;
const REGISTERS = 5;
const ENTRIES = 6;

const KNOWN_ENCODING = 2;

// Value types.
export const UNTYPED = 0;
export const INT64 = 8;
export const STRING = 11;

export interface Contents {
  state: State;
  valueType: number;
  /** How many items were added, repeats included. */
  rows: number;
}

function unlessZero(field: number, value: number): Payload {
  return value === 0 ? [] : numberField(field, value);
}

function encodeEntries(entries: Int32Array): Uint8Array {
  const bytes = new Uint8Array(savedSizeOf(entries));
  let end = 0;
  for (let i = 0, previous = 0; i < entries.length; previous = entries[i++]) {
    end = writeVarint(bytes, end, entries[i] - previous);
  }
  return bytes;
}

function encodeState(state: State): Payload {
  const { entries, registers, precision, sparsePrecision } = state.settle();
  const header = [
    ...unlessZero(ENTRY_COUNT, entries.length),
    ...numberField(PRECISION, precision),
    ...unlessZero(SPARSE_PRECISION, sparsePrecision),
  ];
  if (registers) return [...header, ...bytesField(REGISTERS, [registers])];
  return sparsePrecision === 0 ? header : [...header, ...bytesField(ENTRIES, [encodeEntries(entries)])];
}

export function encodeContents({ state, valueType, rows }: Contents): Bytes {
  const parts = [
    ...numberField(AGGREGATOR, HLL),
    ...numberField(ROWS, Math.min(rows, Number.MAX_SAFE_INTEGER)),
    ...numberField(ENCODING, KNOWN_ENCODING),
    ...unlessZero(VALUE_TYPE, valueType),
    ...bytesField(HLL, encodeState(state)),
  ];
  return joinBytes(parts);
}

function decodeEntries(source: Source, saved: Uint8Array, count: number, state: State): Int32Array {
  source.expect(count <= saved.length && (count === 0 || state.sparsePrecision > 0), "number of entries");
  const cursor = new Cursor(source, saved);
  const entries = new Int32Array(count);
  const flag = flagOf(state);
  for (let i = 0, previous = 0; i < count; previous = entries[i++]) {
    const entry = previous + cursor.varint();
    // Only an entry that some hash makes comes back from its hash.
    const isPossible = entryOfHash(hashOfEntry(entry, state), state) === entry;
    source.expect(isPossible && !supersedes(entry, previous, flag), "entry");
    entries[i] = entry;
  }
  source.expect(cursor.remaining === 0, "number of entries");
  return entries;
}

function decodeState(source: Source, { numbers, bytes }: Fields): State {
  const precision = numbers.get(PRECISION) ?? 0;
  const sparsePrecision = numbers.get(SPARSE_PRECISION) ?? 0;
  source.expect(precision >= MIN_READ_PRECISION && precision <= MAX_PRECISION, "precision");
  const canBeSparse = sparsePrecision >= precision && sparsePrecision <= MAX_SPARSE_PRECISION;
  source.expect(canBeSparse || sparsePrecision === 0, "sparse precision");
  const state = new State(precision, sparsePrecision);
  const [registers, entries] = [REGISTERS, ENTRIES].map((field) => bytes.get(field) ?? new Uint8Array(0));
  if (registers.length === 0) {
    state.entries = decodeEntries(source, entries, numbers.get(ENTRY_COUNT) ?? 0, state);
    return state;
  }
  source.expect(registers.length === 2 ** precision && entries.length === 0, "number of registers");
  const highestRank = 65 - precision;
  source.expect(!registers.some((rank) => rank > highestRank), "register");
  state.registers = new Uint8Array(registers);
  return state;
}

export function decodeContents(saved: Uint8Array | ArrayBuffer): Contents {
  const source = new Source(saved, BIGQUERY_HLL);
  const { numbers, bytes } = readFields(source, source.bytes);
  const aggregator = numbers.get(AGGREGATOR);
  const rows = numbers.get(ROWS) ?? -1;
  source.expect(aggregator !== undefined && rows >= 0 && rows < 2 ** 63, "header");
  if (aggregator !== HLL) {
    throw incompatible(`The data is of BigQuery's aggregator ${aggregator}. Only HLL_COUNT's sketches are supported.`);
  }
  const state = bytes.get(HLL);
  source.expect(state !== undefined, "length (it has no state)");
  const encoding = numbers.get(ENCODING) ?? 1;
  if (encoding !== KNOWN_ENCODING) throw source.unsupported(`encoding version ${encoding}`);
  const valueType = numbers.get(VALUE_TYPE) ?? UNTYPED;
  source.expect(valueType < 2 ** 31, "type");
  return { state: decodeState(source, readFields(source, state as Uint8Array)), valueType, rows };
}
