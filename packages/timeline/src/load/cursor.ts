/*
 * How far one counter has got with one source: JSON under a key of its own.
 *
 *   {"version":1,"source":"access.log","done":65536,"begun":[[70000,1791460800000]],"digests":[[1,8213]]}
 */
import { corrupt, decodeStored, describe, fromUtf8, pdsError, settle, toUtf8, viewOf } from "@pds/core";

const VERSION = 1;

/** A number of rows, and what is known of them. */
type Pair = readonly [rows: number, value: number];

export interface Cursor {
  readonly source: string;
  /** Every key has what the rows before this position gave it. Some keys may have later rows too. */
  readonly done: number;
  /** The ends of the batches past `done` that someone has begun to write, ascending, each with the time for its rows that have none. */
  readonly begun: readonly Pair[];
  /** The running hash after so many rows, if the loader hashed them. */
  readonly digests: readonly Pair[];
}

/** What stands for a source in keys and ledgers. */
export async function idOfSource(source: string): Promise<bigint> {
  const digest = await crypto.subtle.digest("SHA-256", toUtf8(source));
  return viewOf(new Uint8Array(digest)).getBigUint64(0);
}

function isPairs(pairs: unknown): boolean {
  const isPair = (pair: unknown): boolean =>
    Array.isArray(pair) && pair.length === 2 && pair.every(Number.isSafeInteger);
  return Array.isArray(pairs) && pairs.every(isPair);
}

export function decodeCursor(key: string, value: Uint8Array): Cursor {
  return decodeStored(key, () => {
    const parsed = settle(() => JSON.parse(fromUtf8(value)));
    const { version, source, done, begun, digests } = (parsed.status === "fulfilled" && parsed.value) || {};
    if (version > VERSION)
      throw pdsError("PDS_UNSUPPORTED_VERSION", `It has version ${describe(version)}. Upgrade pds.`);
    const isCursor = version === VERSION && typeof source === "string" && Number.isSafeInteger(done) && done >= 0;
    if (isCursor && isPairs(begun) && isPairs(digests)) return { source, done, begun, digests };
    throw corrupt("It is not the cursor of a load.");
  });
}

export function encodeCursor(cursor: Cursor): Uint8Array {
  return toUtf8(JSON.stringify({ version: VERSION, ...cursor }));
}

function isPowerOfTwo(rows: number): boolean {
  return 2 ** Math.round(Math.log2(rows)) === rows;
}

/** Rows that are written together. */
export interface Stretch {
  readonly start: number;
  readonly end: number;
  /** The running hash after each of them, or none. */
  readonly digests: readonly number[];
}

/** With a stretch announced. Digests are kept at the powers of two as well, so that a shorter source can be told apart. */
export function withBegun(cursor: Cursor, { start, end, digests }: Stretch, time: number): Cursor {
  if (end <= (cursor.begun.at(-1)?.[0] ?? cursor.done)) return cursor;
  const known = new Map(cursor.digests);
  if (digests.length > 0) {
    for (let rows = 1; rows < end; rows *= 2) if (rows > start) known.set(rows, digests[rows - start - 1]);
    known.set(end, digests[end - start - 1]);
  }
  return { ...cursor, begun: [...cursor.begun, [end, time]], digests: [...known] };
}

export function withDone(cursor: Cursor, done: number): Cursor {
  if (done <= cursor.done) return cursor;
  const begun = cursor.begun.filter(([end]) => end > done);
  return { ...cursor, done, begun, digests: cursor.digests.filter(([rows]) => rows >= done || isPowerOfTwo(rows)) };
}

/** After how many rows the stretch is first seen to differ from what was loaded, if it is. */
export function firstDifference(cursor: Cursor, { start, digests }: Stretch): number | undefined {
  return cursor.digests.find(([rows, digest]) => (digests[rows - start - 1] ?? digest) !== digest)?.[0];
}
