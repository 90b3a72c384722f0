import {
  batchesOf,
  type Clock,
  checkArray,
  checkClock,
  checkOptions,
  normalizeKey,
  normalizeKeys,
  Pacer,
  settle,
} from "@pds/core";
import { changedRow, copyOfValue, type Row, type RowField, timeLeft } from "./changes";
import type { Change, Store } from "./store";

/** Options for `memoryStore`. */
export interface MemoryStoreOptions {
  /** The clock that expires keys, in epoch milliseconds. Default: `Date.now`. */
  now?: Clock;
}

/** A sweep reads every row, so it waits for this long or for enough writes to pay for it. */
const SWEEP_INTERVAL = 60_000;

const LISTED_AT_ONCE = 1000;

/** A store in this process's memory. Expired keys are dropped as others are written. */
export function memoryStore(options: MemoryStoreOptions = {}): Store {
  checkOptions(options, ["now"]);
  const now = checkClock(options.now);
  const rows = new Map<string, Row>();
  let firstExpiry = Infinity;
  let sweptAt = -Infinity;
  let writesSinceSweep = 0;

  function live(key: string, time: number): Row | undefined {
    const row = rows.get(key);
    return row && row.expires > time ? row : undefined;
  }

  function sweep(time: number): void {
    const isDue = writesSinceSweep >= rows.size / 8 || time >= sweptAt + SWEEP_INTERVAL;
    if (time < firstExpiry || !isDue) return;
    firstExpiry = Infinity;
    sweptAt = time;
    writesSinceSweep = 0;
    for (const [key, { expires }] of rows) {
      if (expires <= time) rows.delete(key);
      else firstExpiry = Math.min(firstExpiry, expires);
    }
  }

  function write(change: Change, time: number): void {
    const key = normalizeKey(change.key);
    const row = changedRow(change, live(key, time), time);
    if (!row) return;
    rows.set(key, row);
    firstExpiry = Math.min(firstExpiry, row.expires);
    writesSinceSweep++;
  }

  async function readEach<T>(keys: readonly string[], field: RowField<T>): Promise<(T | undefined)[]> {
    const time = now();
    return new Pacer().map(normalizeKeys(keys), (key) => {
      const row = live(key, time);
      return row && field(row, time);
    });
  }

  return {
    read: (keys) => readEach(keys, copyOfValue),
    expiries: (keys) => readEach(keys, timeLeft),
    async update(changes) {
      const time = now();
      sweep(time);
      return new Pacer().map(checkArray("changes", changes), (change) => settle(() => write(change, time)));
    },
    async delete(keys) {
      for (const key of normalizeKeys(keys)) rows.delete(key);
    },
    async *keys(prefix) {
      const start = normalizeKey(prefix, "prefix");
      const time = now();
      const pacer = new Pacer();
      for (const batch of batchesOf([...rows.keys()], LISTED_AT_ONCE)) {
        yield* await pacer.run(() => batch.filter((key) => key.startsWith(start) && live(key, time)));
      }
    },
  };
}
