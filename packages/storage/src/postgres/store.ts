import {
  batchesOf,
  type Clock,
  checkArray,
  checkClock,
  checkOptions,
  type Duration,
  normalizeKey,
  normalizeKeys,
} from "@pds/core";
import { copyOfValue, type Row, type RowField, timeLeft, timeoutOf, writeInTransactions } from "../changes";
import { Gatherer } from "../gatherer";
import { keysIn, offerScan, type Scanned, type ScanWishes } from "../scan";
import type { Store } from "../store";
import { checkTableName } from "../table-name";
import { checkPool, isRolledBack, PostgresConnection, type PostgresPool } from "./connection";
import { PostgresTable } from "./table";
import { mayBlameRow, PostgresWriter } from "./writer";

/** Options for `postgresStore`. */
export interface PostgresStoreOptions {
  /** The table to use, of up to 63 bytes and on the pool's `search_path`. The first write creates it. Default: `"pds"`. */
  table?: string;
  /** The clock that expires keys, in epoch milliseconds. Default: `Date.now`. */
  now?: Clock;
  /** How long to wait for a connection or an answer before rejecting with `PDS_UNAVAILABLE`. Default: `"60s"`. */
  timeout?: Duration;
}

/** Keys in one transaction: enough to share its round trips, few enough that others soon get the locks. */
const BATCH = 1000;

/** Keys in one page of a scan, which locks nothing. */
const LISTED = 4000;

/** Keys in a group of reads. */
const GROUP = 200;

/**
 * A store in a table of your PostgreSQL database, safe across processes. Expired rows are deleted as others are
 * written.
 *
 * A transaction takes up to 1,000 keys, and locks them in one order, so flushes never deadlock. Calls for a locked key
 * wait on one connection, and hold up no other call for more than 50 ms. A write that timed out has changed nothing,
 * unless it was the commit whose answer did not come.
 *
 * A key may have any length, and a value up to 250 MB.
 */
export function postgresStore(pool: PostgresPool, options: PostgresStoreOptions = {}): Store {
  checkPool(pool);
  checkOptions(options, ["table", "now", "timeout"]);
  const { table: name = "pds" } = options;
  const now = checkClock(options.now);
  const timeout = timeoutOf(options.timeout);
  const connection = new PostgresConnection(pool, timeout);
  const table = new PostgresTable(connection, checkTableName(name));
  const writer = new PostgresWriter(connection, table, now, timeout);
  const reads = new Gatherer<string, { rows: ReadonlyMap<string, Row>; time: number }>(GROUP, timeout, (take) =>
    connection.read(async (query) => {
      const time = now();
      const found = { rows: await table.select(query, take().flat(), time), time };
      return take().map(() => found);
    }),
  );

  async function readEach<T>(keys: readonly string[], field: RowField<T>): Promise<(T | undefined)[]> {
    const fields: (T | undefined)[] = [];
    for (const batch of batchesOf(normalizeKeys(keys), BATCH)) {
      const found = await table.ifMade(reads.join(batch));
      for (const key of batch) {
        const row = found?.rows.get(key);
        fields.push(found && row && field(row, found.time));
      }
    }
    return fields;
  }

  async function* scan(prefix: string, wishes: ScanWishes): AsyncIterable<Scanned> {
    const start = normalizeKey(prefix, "prefix");
    let from: Uint8Array | undefined;
    do {
      const page = await table.ifMade(table.list(start, from, now(), LISTED, wishes));
      if (page) yield page;
      from = page?.next;
    } while (from);
  }

  const store: Store = {
    read: (keys) => readEach(keys, copyOfValue),
    expiries: (keys) => readEach(keys, timeLeft),
    async update(changes) {
      const write = writer.write.bind(writer);
      return writeInTransactions(checkArray("changes", changes), { size: BATCH, write, mayBlameRow, isRolledBack });
    },
    async delete(keys) {
      for (const batch of batchesOf(normalizeKeys(keys), BATCH)) await writer.remove(batch);
    },
    keys: (prefix) => keysIn(scan(prefix, {})),
  };
  return offerScan(store, scan);
}
