import { type Clock, Pacer, Turns } from "@pds/core";
import { Draft, keysOf, type Outcome, type Row } from "../changes";
import { Gatherer } from "../gatherer";
import type { Change } from "../store";
import { LOCK_TIMEOUT, type PostgresConnection, type Query, START_AGAIN, sqlStateOf } from "./connection";
import { Reclaimer } from "./reclaimer";
import type { PostgresTable } from "./table";
import { LARGEST_VALUE } from "./wire";

type Call = readonly Change[];

/** Undefined for a call that its group left out, and that is to be written alone. */
type CallOutcomes = Outcome[] | undefined;

/** Changes in a group of calls. Larger groups save little more, and the server idles while this process works on one. */
const GROUP = 32;

/** How long a group waits for a key that another transaction is adding. */
const GROUPS_PATIENCE = 50;

/** Bad data, a broken constraint, a limit passed, or an exception raised by a trigger. */
export function mayBlameRow(error: unknown): boolean {
  return /^(22|23|54|P0)/.test(sqlStateOf(error));
}

/** Writes calls, in one transaction for those that arrive together. A call that would hold its group up leaves it. */
export class PostgresWriter {
  private readonly connection: PostgresConnection;
  private readonly table: PostgresTable;
  private readonly now: Clock;
  private readonly patience: number;
  private readonly reclaimer: Reclaimer;
  private readonly groups: Gatherer<Change, CallOutcomes>;
  /** Changes to one key wait here. Waiting for its lock, each would hold a connection of the pool. */
  private readonly turns = new Turns();

  constructor(connection: PostgresConnection, table: PostgresTable, now: Clock, timeout: number) {
    this.connection = connection;
    this.table = table;
    this.now = now;
    this.patience = Math.ceil(Math.min(GROUPS_PATIENCE, timeout / 4));
    this.reclaimer = new Reclaimer(table);
    this.groups = new Gatherer(GROUP, timeout, (take) => this.writeGroup(take));
  }

  /** Writes all of the changes in one transaction, or throws. */
  write(call: Call): Promise<Outcome[]> {
    return this.turns.change(keysOf(call), async () => {
      const outcomes = (await this.groups.join(call)) ?? (await this.writeGroup(() => [call]))[0];
      // A lone call is never left out.
      return outcomes as Outcome[];
    });
  }

  async remove(keys: readonly string[]): Promise<void> {
    const { connection, table } = this;
    await this.turns.change(keys, () => table.ifMade(connection.write((query) => table.remove(query, keys))));
  }

  private async writeGroup(take: () => readonly Call[]): Promise<CallOutcomes[]> {
    try {
      return await this.table.whenMade(() => this.connection.write((query) => this.writeCalls(query, take())));
    } catch (error) {
      const mayBeOneCallsFault = mayBlameRow(error) || sqlStateOf((error as Error)?.cause) === LOCK_TIMEOUT;
      if (take().length === 1 || !mayBeOneCallsFault) throw error;
      return take().map(() => undefined);
    }
  }

  private async writeCalls(query: Query, calls: readonly Call[]): Promise<CallOutcomes[] | typeof START_AGAIN> {
    const { table } = this;
    const isLone = calls.length === 1;
    const keys = keysOf(calls.flat());
    const locked = await table.lock(query, keys, isLone);
    const missing = keys.filter((key) => !locked.has(key));
    const busy = isLone || missing.length === 0 ? undefined : await table.existing(query, missing);

    // A ttl runs from now, and the locks may have been long in coming.
    const time = this.now();
    const live = new Map<string, Row>([...locked].filter(([, { expires }]) => expires > time));
    const draft = new Draft(live, time, LARGEST_VALUE);
    const pacer = new Pacer();
    const outcomes: CallOutcomes[] = [];
    for (const call of calls) {
      const isHeldUp = busy && keysOf(call).some((key) => busy.has(key));
      outcomes.push(isHeldUp ? undefined : await pacer.map(call, (change) => draft.apply(change)));
    }

    const written = [...draft.written];
    const added = written.filter(([key]) => !locked.has(key));
    const changed = written.filter(([key]) => locked.has(key));
    if (!isLone && added.length > 0) await query(`SET LOCAL lock_timeout = ${this.patience}`);
    if (!(await table.insert(query, added))) return START_AGAIN;
    await table.replace(query, changed);
    await this.reclaimer.afterWriting(query, [...draft.written.values()], time);
    return outcomes;
  }
}
