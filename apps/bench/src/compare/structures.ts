import { getHeapStatistics } from "node:v8";
import type { Hasher } from "@pds/hash";
import { HyperLogLog } from "@pds/hyperloglog";
import { BITMAP, SET, SKETCH } from "./rows";

/** Thrown by a structure that cannot take this input. The others go on. */
export class CannotHold extends Error {}

/** One way to remember who came. */
export interface Structure<State, Draft = State> {
  readonly name: string;
  create(): Draft;
  addLines(draft: Draft, chunk: Buffer): void;
  /** Most are ready as they are. A ribbon filter is built only now, when it has all the lines. */
  finish(draft: Draft): State;
  count(state: State): number;
  savedBytes(state: State): number;
  /** A guess at its memory, where that is far from its saved size. */
  roughBytes?(state: State): number;
  /** An equal value that shares no memory with this one. */
  copy(state: State): unknown;
  falsePositiveRate?(state: State): number;
}

function forEachLine(chunk: Buffer, visit: (start: number, end: number) => void): void {
  for (let start = 0, stop = chunk.indexOf(10); stop >= 0; start = stop + 1, stop = chunk.indexOf(10, start)) {
    const end = chunk[stop - 1] === 13 ? stop - 1 : stop;
    if (end > start) visit(start, end);
  }
}

/** Lines are kept as one-byte strings, the smallest that V8 has, so that bytes of any encoding stay distinct. */
export const exactSet: Structure<Set<string>> = {
  name: SET,
  create: () => new Set(),
  addLines(set, chunk) {
    const { used_heap_size: used, heap_size_limit: limit } = getHeapStatistics();
    // Growing its table takes about 60 bytes an entry more, and running out of heap cannot be caught.
    if (used + 60 * set.size > 0.8 * limit) throw new CannotHold("it would not fit in Node's heap");
    try {
      forEachLine(chunk, (start, end) => set.add(chunk.toString("latin1", start, end)));
    } catch (error) {
      throw error instanceof RangeError ? new CannotHold("a Set cannot hold over 2^24 (16,777,216) entries") : error;
    }
  },
  finish: (set) => set,
  count: (set) => set.size,
  savedBytes(set) {
    let bytes = 0;
    for (const line of set) bytes += line.length + 1;
    return bytes;
  },
  roughBytes: (set) => 40 * set.size,
  copy: (set) => new Set(Array.from(set, (line) => Buffer.from(line, "latin1").toString("latin1"))),
};

/** NaN unless the bytes are an integer in its one usual spelling: "07" and "7" are different items. */
function parseId(chunk: Buffer, start: number, end: number): number {
  let id = chunk[start] === 48 && end - start > 1 ? Number.NaN : 0;
  for (let at = start; at < end; at++) id = chunk[at] >= 48 && chunk[at] <= 57 ? id * 10 + chunk[at] - 48 : Number.NaN;
  return id;
}

export const exactBitmap: Structure<{ bits: Uint8Array; count: number }> = {
  name: BITMAP,
  create: () => ({ bits: new Uint8Array(0), count: 0 }),
  addLines(bitmap, chunk) {
    const ids: number[] = [];
    forEachLine(chunk, (start, end) => ids.push(parseId(chunk, start, end)));
    const highest = ids.reduce((a, b) => Math.max(a, b), 0);
    if (!(highest < 2 ** 32)) throw new CannotHold("it holds only integer ids below 2^32");
    if (highest >>> 3 >= bitmap.bits.length) {
      const grown = new Uint8Array((highest >>> 3) + 1);
      grown.set(bitmap.bits);
      bitmap.bits = grown;
    }
    for (const id of ids) {
      bitmap.count += (~bitmap.bits[id >>> 3] >> (id & 7)) & 1;
      bitmap.bits[id >>> 3] |= 1 << (id & 7);
    }
  },
  finish: (bitmap) => bitmap,
  count: ({ count }) => count,
  savedBytes: ({ bits }) => bits.length,
  copy: ({ bits, count }) => ({ bits: bits.slice(), count }),
};

export function hyperLogLog(hasher: Hasher): Structure<HyperLogLog> {
  return {
    name: SKETCH,
    create: () => new HyperLogLog({ hasher }),
    addLines: (sketch, chunk) => sketch.addLines(chunk),
    finish: (sketch) => sketch,
    count: (sketch) => sketch.count(),
    savedBytes: (sketch) => sketch.toBytes().length,
    copy(sketch) {
      const copy = sketch.clone();
      // A dense sketch that has been counted also keeps a histogram.
      copy.count();
      return copy;
    },
  };
}
