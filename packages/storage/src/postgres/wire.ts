/*
 * Rows on their way to and from the driver. They come as text, which no setting of the pool changes: with `binary: true`
 * it damages bytes, and a parser of the caller's may make anything of them.
 */
import { allocateBytes, sum } from "@pds/core";
import type { Row } from "../changes";

/** Its text must fit the engine's longest string, of 2^29 characters. */
export const LARGEST_VALUE = 250_000_000;

/** Bounds the memory of one statement, here and on the server. */
const BYTES_PER_STATEMENT = 2 ** 21;

export const ROW_AS_TEXT = "encode(key, 'hex') AS key, encode(value, 'hex') AS value, expires::text AS expires";

export interface TextRow {
  key: string;
  value: string;
  expires: string | null;
}

/** The rows that `parametersOf` sends. */
export const SENT_ROWS = `(SELECT key, substring($2::bytea FROM start FOR size) AS value, expires
  FROM unnest($1::bytea[], $3::int[], $4::int[], $5::bigint[]) AS sent (key, start, size, expires)) AS sent`;

/** `pg` runs only where there is a Buffer. Every version takes one for bytes, and small ones come from a pool. */
const runtime = globalThis as unknown as { Buffer: { from(text: string, encoding: "hex" | "utf8"): Uint8Array } };

export function fromHex(text: string): Uint8Array {
  return runtime.Buffer.from(text, "hex");
}

export function encodeKey(key: string): Uint8Array {
  return runtime.Buffer.from(key, "utf8");
}

export function decodeKey(text: string): string {
  return fromHex(text).toString();
}

export function decodeRows(rows: readonly TextRow[]): Map<string, Row> {
  return new Map(
    rows.map(({ key, value, expires }) => [
      decodeKey(key),
      { value: fromHex(value), expires: Number(expires ?? Infinity) },
    ]),
  );
}

export type KeyedRow = readonly [key: string, row: Row];

export function* inStatements(rows: readonly KeyedRow[]): Iterable<KeyedRow[]> {
  let batch: KeyedRow[] = [];
  let bytes = 0;
  for (const [key, row] of rows) {
    if (batch.length > 0 && bytes + row.value.length > BYTES_PER_STATEMENT) {
      yield batch;
      batch = [];
      bytes = 0;
    }
    batch.push([key, row]);
    bytes += row.value.length;
  }
  if (batch.length > 0) yield batch;
}

/** The values go end to end in one parameter, which the driver sends as it is. An array of them would go as text. */
export function parametersOf(rows: readonly KeyedRow[]): unknown[] {
  const values = allocateBytes(sum(rows, ([, { value }]) => value.length));
  const starts: number[] = [];
  let end = 0;
  for (const [, { value }] of rows) {
    values.set(value, end);
    starts.push(end + 1);
    end += value.length;
  }
  return [
    rows.map(([key]) => encodeKey(key)),
    values,
    starts,
    rows.map(([, { value }]) => value.length),
    rows.map(([, { expires }]) => (expires === Infinity ? null : expires)),
  ];
}
