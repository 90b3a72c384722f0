import { describe, hasCode, LONGEST_TIMER, messageOf, unavailable, within } from "@pds/core";

/** What the store uses of a `pg` Pool. */
export interface PostgresPool {
  /** Checks out a client. Its type is the driver's own, so this asks only for an object. */
  connect(): Promise<object>;
}

interface Client {
  query(text: string, values?: unknown[]): Promise<{ rows: unknown[] }>;
  release(destroy: boolean): void;
  on(event: "error", listener: (error: unknown) => void): unknown;
  off(event: "error", listener: (error: unknown) => void): unknown;
}

/** Sends one statement, and gives its rows. */
export type Query = <Row>(text: string, values?: unknown[]) => Promise<Row[]>;

/** What work gives to have its transaction rolled back. Throwing would close the connection too. */
export const ROLL_BACK = Symbol("roll back");

/** A pool may hand out a connection or two that died while idle. */
const ATTEMPTS = 4;

/** The server ends a transaction that has been silent this long, or a vanished process would keep its rows locked. */
const LONGEST_SILENCE = 60_000;

const DEADLOCK = "40P01";
const STATEMENT_CANCELLED = "57014";
export const LOCK_TIMEOUT = "55P03";
const DRIVER_TIMEOUT = /^(Query read timeout|timeout exceeded when trying to connect)/;

/** The server's five-character code for an error. A socket's error has a code of another form. */
export function sqlStateOf(error: unknown): string {
  const { code, severity } = (error ?? {}) as { code?: unknown; severity?: unknown };
  return typeof code === "string" && severity !== undefined ? code : "";
}

/** True if the connection broke or the server turned it away, as opposed to refusing what was asked. */
function isOutage(error: unknown): boolean {
  // Ours has been explained already, and is final.
  if (hasCode(error, "PDS_UNAVAILABLE")) return false;
  // Connection exceptions; too many connections; shutting down or starting up; a transaction ended for its silence.
  if (/^(08|53300|57P|25P03)/.test(sqlStateOf(error))) return true;
  const { code } = (error ?? {}) as { code?: unknown };
  if (/^E(CONN|PIPE|TIMEDOUT|HOSTUNREACH|NETUNREACH|AI_AGAIN|NOTFOUND|NOENT)/.test(`${code}`)) return true;
  return /^Connection terminated|is not queryable/.test(messageOf(error));
}

function explain(error: unknown, outcome = ""): unknown {
  const isWaitOver =
    [STATEMENT_CANCELLED, LOCK_TIMEOUT].includes(sqlStateOf(error)) || DRIVER_TIMEOUT.test(messageOf(error));
  if (!isWaitOver && !isOutage(error)) return error;
  return unavailable(`PostgreSQL is unavailable: ${messageOf(error)}.${outcome}`, error);
}

/** The errors that ended a transaction before its commit was sent. They are the driver's, so they get no property of ours. */
const beforeCommit = new WeakSet<Error>();

export function isRolledBack(error: unknown): boolean {
  return beforeCommit.has(error as Error);
}

export function checkPool(pool: PostgresPool): void {
  const isSingleClient = typeof (pool as { escapeIdentifier?: unknown })?.escapeIdentifier === "function";
  if (typeof pool?.connect !== "function" || isSingleClient) {
    // A connection string may hold a password.
    const given = typeof pool === "string" ? "a string" : describe(pool);
    throw new TypeError(
      `pool must be a Pool of the pg package, as in new pg.Pool({ connectionString }), got ${given}.`,
    );
  }
}

/** Without a listener, the pool ends the process when an idle connection is cut. It replaces the connection anyway. */
function surviveIdleErrors(pool: PostgresPool): void {
  const emitter = pool as Partial<Pick<Client, "on"> & { listenerCount(event: "error"): number }>;
  if (emitter.listenerCount?.("error") === 0) emitter.on?.("error", () => undefined);
}

/** Statements on the caller's pool. Nothing outlasts a transaction, so a pooler may put each on any session. */
export class PostgresConnection {
  private readonly pool: PostgresPool;
  private readonly timeout: number;
  private readonly begin: string;

  constructor(pool: PostgresPool, timeout: number) {
    surviveIdleErrors(pool);
    this.pool = pool;
    this.timeout = timeout;
    // The server gives up too: it does not notice that a client which waits for a lock has gone. 0 is no limit.
    const limit = timeout > LONGEST_TIMER ? 0 : timeout;
    this.begin = `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL statement_timeout = ${limit};
      SET LOCAL idle_in_transaction_session_timeout = ${limit && Math.max(limit, LONGEST_SILENCE)}`;
  }

  /** Runs `work` that changes nothing. It has a transaction for the sake of the server's own timeout. */
  read<T>(work: (query: Query) => Promise<T>): Promise<T> {
    return this.withRetries(async (query) => {
      await query(this.begin);
      const result = await work(query);
      await query("COMMIT");
      return result;
    });
  }

  /** Runs `work` in a transaction, and again in another if the first certainly came to nothing. */
  write<T>(work: (query: Query) => Promise<T>): Promise<T> {
    let hasSentCommit = false;
    const writing = this.withRetries(async (query) => {
      await query(this.begin);
      const result = await work(query);
      if (result === ROLL_BACK) {
        await query("ROLLBACK");
        return result;
      }
      hasSentCommit = true;
      // The server may have committed before its answer was lost, and a change must not apply twice.
      await query("COMMIT").catch((error) => {
        throw explain(error, " The write may have been stored.");
      });
      return result;
    });
    return writing.catch((error) => {
      if (!hasSentCommit && error instanceof Error) beforeCommit.add(error);
      throw error;
    });
  }

  private async withRetries<T>(work: (query: Query) => Promise<T>): Promise<T> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.withClient(work);
      } catch (error) {
        const mayPass = isOutage(error) || sqlStateOf(error) === DEADLOCK;
        if (!mayPass || attempt === ATTEMPTS) throw explain(error);
      }
    }
  }

  private async withClient<T>(work: (query: Query) => Promise<T>): Promise<T> {
    const client = await this.checkOut();
    // A client emits the loss of its connection, which would end the process if nobody listened.
    let loss: unknown;
    const noteLoss = (error: unknown): void => {
      loss ??= error;
    };
    client.on("error", noteLoss);
    const query: Query = async <Row>(text: string, values?: unknown[]) => {
      if (loss !== undefined) throw loss;
      const { rows } = await within(this.timeout, "PostgreSQL", client.query(text, values));
      return rows as Row[];
    };
    let isClean = false;
    try {
      const result = await work(query);
      isClean = true;
      return result;
    } finally {
      // Closing rolls back whatever was begun, without another wait for a server that may be hung.
      client.release(!isClean);
      client.off("error", noteLoss);
    }
  }

  private async checkOut(): Promise<Client> {
    const connecting = this.pool.connect() as Promise<Client>;
    try {
      return await within(this.timeout, "PostgreSQL's pool", connecting);
    } catch (error) {
      // One that comes too late goes straight back.
      connecting.then(
        (client) => client.release(false),
        () => undefined,
      );
      // The pool has waited already, or was refused at once. Asking again would only repeat that.
      throw explain(error);
    }
  }
}
