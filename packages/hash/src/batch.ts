import { type Engine, MAX_TEXT_LENGTH } from "./engine";
import type { HashSink } from "./hasher";
import { decimalText, isNatural, normalizeItem } from "./item";
import { BATCH_SIZE } from "./layout";

/** Enough to spread the cost of a kernel call, few enough that the joined text dies young. */
export const TEXTS_PER_BATCH = 512;

/** Fewer integers than this among other items are joined with them as text, which saves calls. */
const SHORTEST_INTEGER_RUN = 8;

/**
 * Where a run waits until all its items have been read. Reading an element may run a getter that hashes a batch of its
 * own, which would overwrite a run in the kernel.
 */
interface Run {
  readonly numbers: Float64Array;
  readonly lengths: Int32Array;
}

/** Kept between batches. A batch within another finds none, and makes its own. */
let idleRun: Run | undefined;

/** Copies the integers from `start` on, as many as the kernel holds, and returns how many that is. */
function readIntegers({ numbers }: Run, items: readonly unknown[], start: number): number {
  const most = Math.min(BATCH_SIZE, items.length - start);
  let count = 0;
  for (; count < most; count++) {
    const item = items[start + count];
    if (!isNatural(item)) break;
    numbers[count] = item;
  }
  return count;
}

/**
 * Hashes runs of integers, and runs of texts, with one kernel call for each run.
 * `firstPosition` is that of the first item in the caller's batch, for the error message.
 */
export function hashArray(
  engine: Engine,
  items: readonly unknown[],
  seedLow: number,
  seedHigh: number,
  sink: HashSink,
  firstPosition = 0,
): void {
  const run = idleRun ?? { numbers: new Float64Array(BATCH_SIZE), lengths: new Int32Array(TEXTS_PER_BATCH) };
  idleRun = undefined;
  const { spans, hashes } = engine;
  const { lengths } = run;
  let next = 0;
  while (next < items.length) {
    const integers = readIntegers(run, items, next);
    if (integers >= SHORTEST_INTEGER_RUN) {
      engine.numbers.set(run.numbers.subarray(0, integers));
      sink(hashes, engine.kernel.integers(integers, seedLow, seedHigh));
      next += integers;
      continue;
    }
    // Appending and flattening once is 6 ns an item faster than Array.prototype.join.
    let joined = "";
    let count = 0;
    const end = Math.min(items.length, next + TEXTS_PER_BATCH);
    for (; next < end; next++) {
      const item = items[next];
      const text = typeof item === "string" ? item : decimalText(item);
      if (text === undefined || joined.length + text.length > MAX_TEXT_LENGTH) break;
      joined += text;
      lengths[count++] = text.length;
    }
    if (count > 0) {
      for (let i = 0; i < count; i++) spans[i] = lengths[i];
      engine.hashJoined(joined, count, seedLow, seedHigh);
      sink(hashes, count);
    } else {
      // Bytes, a text too long to join, or a bad item.
      sink(engine.hashItem(normalizeItem(items[next], firstPosition + next), seedLow, seedHigh), 1);
      next++;
    }
  }
  idleRun = run;
}

/** A typed array of numbers. One of bytes is an item, and is refused as a collection before this. */
export interface NumberArray extends ArrayLike<number> {
  subarray(start: number, end?: number): NumberArray;
}

/** A subclass is left to be iterated: `subarray` would call its constructor, which may take other arguments. */
export function isNumberArray(items: unknown): items is NumberArray {
  const array = items as Uint32Array;
  return (
    ArrayBuffer.isView(items) && array.constructor.name === array[Symbol.toStringTag] && typeof array[0] === "number"
  );
}

/** Hands the kernel whole stretches of a typed array. What follows a negative number or a fraction in one goes as text. */
export function hashNumbers(
  engine: Engine,
  items: NumberArray,
  seedLow: number,
  seedHigh: number,
  sink: HashSink,
): void {
  for (let start = 0; start < items.length; start += BATCH_SIZE) {
    const stretch = items.subarray(start, start + BATCH_SIZE);
    engine.numbers.set(stretch);
    const done = engine.kernel.integers(stretch.length, seedLow, seedHigh);
    if (done > 0) sink(engine.hashes, done);
    hashArray(engine, Array.from(stretch.subarray(done)), seedLow, seedHigh, sink, start + done);
  }
}

/** Passes an iterable on as arrays. Items wait here and not in a kernel, because the caller's iterator may itself hash. */
export function inArrays(items: Iterable<unknown>, take: (items: readonly unknown[]) => void): void {
  let waiting: unknown[] = [];
  let position = 0;
  try {
    for (const item of items) {
      const data = isNatural(item) ? item : normalizeItem(item, position);
      position++;
      waiting.push(data);
      // Bytes cannot wait: an iterator may yield the same buffer again with other contents.
      const canWait = typeof data === "string" ? data.length <= MAX_TEXT_LENGTH : typeof data === "number";
      if (waiting.length === TEXTS_PER_BATCH || !canWait) {
        const ready = waiting;
        waiting = [];
        take(ready);
      }
    }
  } finally {
    take(waiting);
  }
}
