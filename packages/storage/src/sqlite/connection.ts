import { hasCode, Pacer, pause, unavailable } from "@pds/core";
import { besideIterators, isBusy, type SqliteDatabase, type SqliteStatement, withoutBlocking } from "./driver";
import type { SqliteTable } from "./table";

/** How long a commit holds the event loop, insisting, before it gives way to readers. */
const INSISTENCE = 5;
const LONGEST_PAUSE = 30;

/** Outside WAL mode a commit has to wait for readers. It bars new ones while it does, so a moment's insisting succeeds. */
function commit(database: SqliteDatabase): void {
  const deadline = performance.now() + INSISTENCE;
  for (;;) {
    try {
      database.exec("COMMIT");
      return;
    } catch (error) {
      if (!isBusy(error) || performance.now() > deadline) throw error;
    }
  }
}

/** Runs `work` holding the write lock. It never awaits, so nothing else on the caller's handle joins the transaction. */
function writing<T>(database: SqliteDatabase, work: () => T): T {
  database.exec("BEGIN IMMEDIATE");
  try {
    const result = work();
    commit(database);
    return result;
  } catch (error) {
    try {
      database.exec("ROLLBACK");
    } catch {
      // After some errors, such as a full disk, SQLite has rolled back already.
    }
    throw error;
  }
}

/** Runs `work` on one snapshot, taking the lock once. A savepoint also works inside a transaction of the caller's. */
function reading<T>(database: SqliteDatabase, work: () => T): T {
  database.exec("SAVEPOINT pds_read");
  try {
    return work();
  } finally {
    database.exec("RELEASE pds_read");
  }
}

/** Runs `work` in a write transaction. */
export type Transact = <T>(work: () => T) => Promise<T>;

/** Writes wait their turn, so that however many there are only one is trying for the lock. */
class WriteQueue {
  readonly pacer = new Pacer();
  last: Promise<unknown> | undefined = undefined;
  noteLock = (): void => {};
  private readonly hasMetLock = new Promise<void>((resolve) => {
    this.noteLock = resolve;
  });

  /** Resolves when the writes asked for so far have ended, or are held up by another connection. */
  caughtUp(): Promise<unknown> {
    return Promise.race([Promise.allSettled([this.last]), this.hasMetLock]);
  }
}

/** Transactions on the caller's database, which wait for other connections without holding the event loop. */
export class SqliteConnection {
  private readonly database: SqliteDatabase;
  private readonly table: SqliteTable;
  private readonly timeout: number;
  private readTimeout: SqliteStatement | undefined = undefined;
  private queue: WriteQueue | undefined = undefined;
  private lastWrittenAt = 0;
  /** Why the queue's latest attempt failed and when, if it met a lock. */
  private lockedOut: { cause: unknown; at: number } | undefined = undefined;

  constructor(database: SqliteDatabase, table: SqliteTable, timeout: number) {
    this.database = database;
    this.table = table;
    this.timeout = timeout;
  }

  /**
   * It sees the writes that were asked for before it, unless they have to wait for a lock that it may not need.
   * Undefined if there is no table yet.
   */
  async read<T>(work: () => T): Promise<T | undefined> {
    if (this.queue) await this.queue.caughtUp();
    const { database, table } = this;
    return this.whenFree(performance.now() + this.timeout, () => table.ifMade(() => reading(database, work)));
  }

  write<T>(work: () => T): Promise<T> {
    return this.inTurn((transact) => transact(work));
  }

  /** Runs `job` after the writes that were asked for before it. No later write comes between its transactions. */
  inTurn<T>(job: (transact: Transact) => Promise<T>): Promise<T> {
    const askedAt = performance.now();
    this.queue ??= new WriteQueue();
    const { queue } = this;
    const takeTurn = (): Promise<T> => job((work) => queue.pacer.run(() => this.writeInTurn(askedAt, work)));
    const turn = queue.last ? queue.last.then(takeTurn, takeTurn) : takeTurn();
    queue.last = turn;
    return turn.finally(() => {
      if (queue.last === turn) this.queue = undefined;
    });
  }

  private async writeInTurn<T>(askedAt: number, work: () => T): Promise<T> {
    // Time in the queue counts towards the timeout only while the queue stands still.
    const deadline = Math.max(askedAt, this.lastWrittenAt) + this.timeout;
    const { lockedOut } = this;
    if (lockedOut && lockedOut.at > askedAt && performance.now() > deadline) throw this.timedOut(lockedOut.cause);
    try {
      const result = await this.whenFree(deadline, () => this.table.whenMade(() => writing(this.database, work)));
      this.lastWrittenAt = performance.now();
      this.lockedOut = undefined;
      return result;
    } catch (error) {
      const isLocked = hasCode(error, "PDS_UNAVAILABLE");
      this.lockedOut = isLocked ? { cause: (error as Error).cause, at: performance.now() } : undefined;
      throw error;
    }
  }

  private async whenFree<T>(deadline: number, work: () => T): Promise<T> {
    const { database } = this;
    this.readTimeout ??= database.prepare("PRAGMA busy_timeout") as SqliteStatement;
    const { readTimeout } = this;
    for (let attempt = 1; ; attempt++) {
      try {
        return besideIterators(database, () => withoutBlocking(database, readTimeout, work));
      } catch (error) {
        if (!isBusy(error)) throw error;
        this.queue?.noteLock();
        if (performance.now() > deadline) throw this.timedOut(error);
      }
      // Random, so that processes which met do not meet again.
      await pause(Math.random() * Math.min(attempt, LONGEST_PAUSE));
    }
  }

  private timedOut(cause: unknown): Error {
    return unavailable(`The SQLite database stayed locked for the timeout of ${this.timeout} ms.`, cause);
  }
}
