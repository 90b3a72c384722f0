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
  toUtf8,
} from "@pds/core";
import {
  copyOfValue,
  Draft,
  keysOf,
  type Outcome,
  type RowField,
  type Transactions,
  timeLeft,
  timeoutOf,
  writeInTransactions,
} from "../changes";
import { byCall, Gatherer, itemsOf } from "../gatherer";
import { OnceATurn } from "../once-a-turn";
import { keysIn, offerScan, type Scanned, type ScanWishes } from "../scan";
import type { Change, Store } from "../store";
import { checkTableName } from "../table-name";
import { SqliteConnection, type Transact } from "./connection";
import { checkDatabase, type SqliteDatabase } from "./driver";
import { ROWS_PER_STATEMENT, SqliteTable } from "./table";

/** Options for `sqliteStore`. */
export interface SqliteStoreOptions {
  /** The table to use, created by the first write. Default: `"pds"`. */
  table?: string;
  /** The clock that expires keys, in epoch milliseconds. Default: `Date.now`. */
  now?: Clock;
  /** How long to wait for a locked database before rejecting with `PDS_UNAVAILABLE`. Default: `"60s"`. */
  timeout?: Duration;
}

/** Keys in one transaction or page: enough to share a commit's cost, few enough that others soon get the lock. */
const BATCH = 1000;

/** Keys in a group of calls, none of which is answered before all are. */
const GROUP = 200;

/** Errors of the connection or the file, which no smaller transaction would escape. */
const NOT_A_ROWS_FAULT = /within a transaction|readonly|not open|closed|not a database|unable to open/i;

function inTransactions(changes: readonly Change[], write: Transactions["write"]): Promise<Outcome[]> {
  const mayBlameRow = (error: unknown): boolean => !NOT_A_ROWS_FAULT.test(messageOf(error));
  return writeInTransactions(changes, { size: BATCH, write, mayBlameRow, isRolledBack: () => true });
}

/**
 * A store in a table of your SQLite database, safe across processes. Expired rows are deleted as others are written.
 *
 * It turns `busy_timeout` off during its own statements, so as not to hold the event loop, and changes no other
 * setting. A write that timed out has changed nothing.
 *
 * It cannot write while a transaction of yours is open on the same handle. It can while you iterate over a statement,
 * but in WAL mode an open iterator pins an old snapshot, so its writes time out if another process writes meanwhile.
 */
export function sqliteStore(database: SqliteDatabase, options: SqliteStoreOptions = {}): Store {
  checkDatabase(database);
  checkOptions(options, ["table", "now", "timeout"]);
  const { table: name = "pds" } = options;
  const table = new SqliteTable(database, checkTableName(name));
  const now = checkClock(options.now);
  const timeout = timeoutOf(options.timeout);
  const connection = new SqliteConnection(database, table, timeout);
  const [writing, reading] = [new OnceATurn(), new OnceATurn()];
  const writes = new Gatherer<Change, Outcome[]>(GROUP, timeout, (take) =>
    connection.inTurn((transact) => writing.run(() => writeGroup(take(), transact))),
  );
  const reads = new Gatherer<string, (Uint8Array | undefined)[]>(GROUP, timeout, (take) =>
    reading.run(async () => byCall(take(), await readEach(itemsOf(take()), copyOfValue))),
  );

  async function writeGroup(calls: readonly (readonly Change[])[], transact: Transact): Promise<Outcome[][]> {
    const write = (batch: readonly Change[]): Promise<Outcome[]> => transact(() => writeSome(batch));
    // A lone call may be a long one, so it queues again after each transaction.
    if (calls.length === 1) return [await write(calls[0])];
    return byCall(calls, await inTransactions(itemsOf(calls), write));
  }

  /** Ends early when its slice of time does, since a transaction cannot give the event loop a turn. */
  function writeSome(changes: readonly Change[]): Outcome[] {
    const time = now();
    const slice = new Pacer();
    const outcomes: Outcome[] = [];
    // More than are written, so that expired rows never pile up.
    table.reclaim(time, BATCH + changes.length);
    for (const batch of batchesOf(changes, ROWS_PER_STATEMENT)) {
      const draft = new Draft(table.select(keysOf(batch), time), time);
      let isOver = false;
      for (let i = 0; i < batch.length && !isOver; i++) {
        outcomes.push(draft.apply(batch[i]));
        isOver = slice.isDue;
      }
      table.upsert(draft.written);
      if (isOver) break;
    }
    return outcomes;
  }

  function readSome<T>(keys: readonly string[], field: RowField<T>): (T | undefined)[] {
    const time = now();
    const slice = new Pacer();
    const found: (T | undefined)[] = [];
    for (const batch of batchesOf(keys, ROWS_PER_STATEMENT)) {
      const rows = table.select(batch, time);
      for (const key of batch) {
        const row = rows.get(key);
        found.push(row && field(row, time));
      }
      if (slice.isDue) break;
    }
    return found;
  }

  async function readEach<T>(wanted: readonly string[], field: RowField<T>): Promise<(T | undefined)[]> {
    const pacer = new Pacer();
    const found: (T | undefined)[] = [];
    while (found.length < wanted.length) {
      const batch = wanted.slice(found.length, found.length + BATCH);
      const some = await pacer.run(() => connection.read(() => readSome(batch, field)));
      found.push(...(some ?? batch.map(() => undefined)));
    }
    return found;
  }

  async function* scan(prefix: string, wishes: ScanWishes): AsyncIterable<Scanned> {
    const pacer = new Pacer();
    const start = toUtf8(normalizeKey(prefix, "prefix"));
    // No UTF-8 text holds the byte 255, so this is just past every key with the prefix.
    const end = Uint8Array.from([...start, 255]);
    let next: Uint8Array | undefined = start;
    while (next) {
      const from: Uint8Array = next;
      const page = await pacer.run(() => connection.read(() => table.list(from, end, now(), BATCH, wishes)));
      if (page) yield page;
      next = page?.next;
    }
  }

  const store: Store = {
    read: async (keys) => reads.join(normalizeKeys(keys)),
    expiries: async (keys) => readEach(normalizeKeys(keys), timeLeft),
    async update(changes) {
      const pacer = new Pacer();
      return inTransactions(checkArray("changes", changes), (batch) => pacer.run(() => writes.join(batch)));
    },
    async delete(keys) {
      const pacer = new Pacer();
      for (const batch of batchesOf(normalizeKeys(keys), BATCH)) {
        const removeAll = (): void => {
          for (const some of batchesOf(batch, ROWS_PER_STATEMENT)) table.remove(some);
        };
        await pacer.run(() => {
          writes.close();
          return connection.write(removeAll);
        });
      }
    },
    keys: (prefix) => keysIn(scan(prefix, {})),
  };
  return offerScan(store, scan);
}
