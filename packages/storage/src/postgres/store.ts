import {
  batchesOf,
  type Clock,
  checkArray,
  checkClock,
  checkOptions,
  type Duration,
  messageOf,
  normalizeKey,
  normalizeKeys,
  Pacer,
  Turns,
} from "@pds/core";
import {
  copyOfValue,
  Draft,
  keysOf,
  type Outcome,
  type RowField,
  timeLeft,
  timeoutOf,
  writeInTransactions,
} from "../changes";
import type { Change, Store } from "../store";
import { checkTableName } from "../table-name";
import { checkPool, PostgresConnection, type PostgresPool, type Query, sqlStateOf } from "./connection";
import { PostgresTable } from "./table";

/** Options for `postgresStore`. */
export interface PostgresStoreOptions {
  /** The table to use, of up to 63 bytes and on the pool's `search_path`. The first write creates it. Default: `"pds"`. */
  table?: string;
  /** The clock that expires keys, in epoch milliseconds. Default: `Date.now`. */
  now?: Clock;
  /** How long to wait for a connection or an answer before rejecting with `PDS_UNAVAILABLE`. Default: `"60s"`. */
  timeout?: Duration;
}

/** Keys in one transaction or page: enough to share its round trips, few enough that others soon get the locks. */
const BATCH = 1000;

/** Bad data, a broken constraint, a limit passed, or an exception raised by a trigger. */
const A_ROWS_FAULT = /^(22|23|54|P0)/;

/** A store in a table of your PostgreSQL database, safe across processes. Expired rows are deleted as others are written. */
export function postgresStore(pool: PostgresPool, options: PostgresStoreOptions = {}): Store {
  checkPool(pool);
  checkOptions(options, ["table", "now", "timeout"]);
  const { table: name = "pds" } = options;
  const now = checkClock(options.now);
  const connection = new PostgresConnection(pool, timeoutOf(options.timeout));
  const table = new PostgresTable(connection, checkTableName(name));
  // Changes to one key wait here. Waiting for its lock, each would hold a connection of the pool.
  const turns = new Turns();

  async function writeAll(query: Query, changes: readonly Change[]): Promise<Outcome[]> {
    const rows = await table.lock(query, keysOf(changes), now());
    // A ttl runs from now, and the locks may have been long in coming.
    const time = now();
    const draft = new Draft(rows, time);
    const outcomes = await new Pacer().map(changes, (change) => draft.apply(change));
    await table.upsert(query, draft.written);
    // More than were locked, so that expired rows never pile up.
    await table.reclaim(query, time, BATCH + changes.length);
    return outcomes;
  }

  async function readEach<T>(keys: readonly string[], field: RowField<T>): Promise<(T | undefined)[]> {
    const found: (T | undefined)[] = [];
    for (const batch of batchesOf(normalizeKeys(keys), BATCH)) {
      const time = now();
      const rows = await table.ifMade(table.select(batch, time));
      for (const key of batch) {
        const row = rows?.get(key);
        found.push(row && field(row, time));
      }
    }
    return found;
  }

  return {
    read: (keys) => readEach(keys, copyOfValue),
    expiries: (keys) => readEach(keys, timeLeft),
    async update(changes) {
      return writeInTransactions(checkArray("changes", changes), {
        size: BATCH,
        write: (batch) =>
          turns.change(keysOf(batch), () => table.whenMade(() => connection.write((query) => writeAll(query, batch)))),
        // A value of hundreds of megabytes does not fit the string that the driver makes of it.
        mayBlameRow: (error) =>
          A_ROWS_FAULT.test(sqlStateOf(error)) || /string length|string longer than/i.test(messageOf(error)),
      });
    },
    async delete(keys) {
      for (const batch of batchesOf(normalizeKeys(keys), BATCH)) {
        await turns.change(batch, () => table.ifMade(connection.write((query) => table.remove(query, batch))));
      }
    },
    async *keys(prefix) {
      const start = normalizeKey(prefix, "prefix");
      let from: Uint8Array | undefined;
      do {
        const { keys, next } = (await table.ifMade(table.list(start, from, now(), BATCH))) ?? { keys: [] };
        yield* keys.filter((key) => key.startsWith(start));
        from = next;
      } while (from);
    },
  };
}
