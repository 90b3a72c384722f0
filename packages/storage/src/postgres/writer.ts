import { type Clock, Pacer, Turns } from "@pds/core";
import { Draft, keysOf, type Outcome, type Row } from "../changes";
import { Gatherer } from "../gatherer";
import type { Change } from "../store";
import { LOCK_TIMEOUT, type PostgresConnection, type Query, ROLL_BACK, sqlStateOf } from "./connection";
import { Reclaimer } from "./reclaimer";
import type { PostgresTable } from "./table";
import { LARGEST_VALUE } from "./wire";

type Call = readonly Change[];

/** Undefined for a call that its group left out, and that is to be written alone. */
type CallOutcomes = Outcome[] | undefined;

/** Changes in a group of calls. Larger groups save little more, and the server idles while this process works on one. */
const GROUP = 32;

/** How long a transaction that holds other keys waits for one that another is adding. */
const PATIENCE = 50;

/** Bad data, a broken constraint, a limit passed, or an exception raised by a trigger. */
export function mayBlameRow(error: unknown): boolean {
  return /^(22|23|54|P0)/.test(sqlStateOf(error));
}

/** Any refusal may be of one call alone, as by a row's policy. But after trouble of the server's own, a commit may stand. */
function mayBlameCall(error: unknown): boolean {
  const state = sqlStateOf(error);
  if (state === "") return sqlStateOf((error as Error)?.cause) === LOCK_TIMEOUT;
  return !/^(53|58|XX000)/.test(state);
}

/**
 * Writes calls, in one transaction for those that arrive together. That locks the rows which exist, and hopes that nobody
 * adds the others meanwhile. A call that would hold its group up, or whose group hoped in vain, is then written alone.
 */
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
    this.patience = Math.ceil(Math.min(PATIENCE, timeout / 4));
    this.reclaimer = new Reclaimer(table);
    this.groups = new Gatherer(GROUP, timeout, (take) => this.writeGroup(take));
  }

  /** Writes all of the changes in one transaction, or throws. */
  write(call: Call): Promise<Outcome[]> {
    const { connection, table } = this;
    return this.turns.change(keysOf(call), async () => {
      const outcomes = await this.groups.join(call);
      return outcomes ?? table.whenMade(() => connection.write((query) => this.writeAlone(query, call)));
    });
  }

  async remove(keys: readonly string[]): Promise<void> {
    const { connection, table } = this;
    await this.turns.change(keys, () => table.ifMade(connection.write((query) => table.remove(query, keys))));
  }

  private async writeGroup(take: () => readonly Call[]): Promise<CallOutcomes[]> {
    const { connection, table } = this;
    try {
      const outcomes = await table.whenMade(() => connection.write((query) => this.writeTogether(query, take())));
      if (outcomes !== ROLL_BACK) return outcomes;
    } catch (error) {
      if (take().length === 1 || !mayBlameCall(error)) throw error;
    }
    return take().map(() => undefined);
  }

  private async writeTogether(query: Query, calls: readonly Call[]): Promise<CallOutcomes[] | typeof ROLL_BACK> {
    const { table } = this;
    const isLone = calls.length === 1;
    const keys = keysOf(calls.flat());
    const locked = await table.lock(query, keys, isLone);
    const missing = keys.filter((key) => !locked.has(key));
    const busy = isLone || missing.length === 0 ? undefined : await table.existing(query, missing);

    const { draft, time } = this.draftOf(locked);
    const pacer = new Pacer();
    const outcomes: CallOutcomes[] = [];
    for (const call of calls) {
      const isHeldUp = busy && keysOf(call).some((key) => busy.has(key));
      outcomes.push(isHeldUp ? undefined : await pacer.map(call, (change) => draft.apply(change)));
    }

    const written = [...draft.written];
    const added = written.filter(([key]) => !locked.has(key));
    const changed = written.filter(([key]) => locked.has(key));
    const isImpatient = added.length > 0 && keys.length > 1;
    if (isImpatient) await query(`SET LOCAL lock_timeout = ${this.patience}`);
    try {
      if (!(await table.insert(query, added))) return ROLL_BACK;
      await table.replace(query, changed);
      await this.reclaimer.afterWriting(query, [...draft.written.values()], time);
      return outcomes;
    } catch (error) {
      if (isImpatient && sqlStateOf(error) === LOCK_TIMEOUT) return ROLL_BACK;
      throw error;
    }
  }

  /** It waits for every key, also one that has no row yet, and so cannot lose a race. A new row is written twice. */
  private async writeAlone(query: Query, call: Call): Promise<Outcome[]> {
    const { table } = this;
    const keys = keysOf(call);
    const reserved = await table.reserve(query, keys);
    const locked = await table.lock(query, keys, true);
    for (const key of reserved) locked.delete(key);

    const { draft, time } = this.draftOf(locked);
    const outcomes = await new Pacer().map(call, (change) => draft.apply(change));

    await table.replace(query, [...draft.written]);
    const unused = reserved.filter((key) => !draft.written.has(key));
    if (unused.length > 0) await table.remove(query, unused);
    await this.reclaimer.afterWriting(query, [...draft.written.values()], time);
    return outcomes;
  }

  /** A ttl runs from now, and the locks may have been long in coming. */
  private draftOf(locked: ReadonlyMap<string, Row>): { draft: Draft; time: number } {
    const time = this.now();
    const live = new Map([...locked].filter(([, { expires }]) => expires > time));
    return { draft: new Draft(live, time, LARGEST_VALUE), time };
  }
}
