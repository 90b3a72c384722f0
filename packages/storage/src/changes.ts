// What every store does with a change, wherever it keeps the result.
import {
  checkFunction,
  checkNumber,
  copyBytes,
  describe,
  hasCode,
  isBytes,
  normalizeKey,
  parseDuration,
  settle,
} from "@pds/core";
import { borrows, discardListenerOf } from "./shortcuts";
import type { Change } from "./store";

/** A key's value, and when it expires in epoch milliseconds or Infinity. */
export interface Row {
  readonly value: Uint8Array;
  readonly expires: number;
}

/** What a question wants to know of a live row at some time. */
export type RowField<T> = (row: Row, time: number) => T;

export const copyOfValue: RowField<Uint8Array> = ({ value }) => copyBytes(value);
export const timeLeft: RowField<number> = ({ expires }, time) => expires - time;

export type Outcome = PromiseSettledResult<void>;

/** Whole milliseconds, or Infinity. */
export function ttlOf({ ttl = Infinity }: Change): number {
  return Math.ceil(checkNumber("ttl", ttl, "a positive number of milliseconds", (value) => value > 0));
}

/** A store's `timeout` option, in milliseconds. */
export function timeoutOf(timeout: unknown = "60s"): number {
  return parseDuration("timeout", timeout);
}

export function applyChange(change: Change, current: Uint8Array | undefined): Uint8Array | undefined {
  checkFunction("apply", change.apply);
  const value = change.apply(current);
  if (value === undefined || isBytes(value)) return value;
  throw new TypeError(`apply must return a Uint8Array or undefined, got ${describe(value)}.`);
}

/** The row that a change leaves, or undefined if it writes nothing. `apply` cannot harm either row. */
export function changedRow(change: Change, current: Row | undefined, time: number): Row | undefined {
  const expires = Math.max(time + ttlOf(change), current?.expires ?? -Infinity);
  const isBorrowed = borrows(change);
  const value = applyChange(change, current && (isBorrowed ? current.value : copyBytes(current.value)));
  if (!value) return undefined;
  // No clock gets past exact integers, and a database would refuse such a time.
  return {
    value: isBorrowed ? value : copyBytes(value),
    expires: expires > Number.MAX_SAFE_INTEGER ? Infinity : expires,
  };
}

/** The distinct keys of some changes. A bad key is left out, and fails when its change is applied. */
export function keysOf(changes: readonly Change[]): string[] {
  return [...new Set(changes.filter((change) => typeof change?.key === "string").map(({ key }) => normalizeKey(key)))];
}

/** The rows of one transaction: those that it read, and what its changes have made of them. */
export class Draft {
  readonly written = new Map<string, Row>();
  private readonly read: ReadonlyMap<string, Row>;
  private readonly time: number;
  private readonly largestValue: number;

  constructor(read: ReadonlyMap<string, Row>, time: number, largestValue = Infinity) {
    this.read = read;
    this.time = time;
    this.largestValue = largestValue;
  }

  apply(change: Change): Outcome {
    return settle(() => {
      const key = normalizeKey(change.key);
      const row = changedRow(change, this.written.get(key) ?? this.read.get(key), this.time);
      if (!row) return;
      if (row.value.length > this.largestValue) {
        throw new RangeError(`This store takes values of up to ${this.largestValue} bytes, got ${row.value.length}.`);
      }
      this.written.set(key, row);
    });
  }
}

export function rejected(reason: unknown): Outcome {
  return { status: "rejected", reason };
}

/** A change, and what tells its listener that the value which it last gave was rolled back. */
interface Watched {
  readonly change: Change;
  noteRollback?(): void;
}

/** Within one call, a database runs `apply` again only after a rollback: a commit that is in doubt ends the call. */
function watchingForRollbacks(change: Change): Watched {
  const listener = discardListenerOf(change);
  if (!listener) return { change };
  let last: Uint8Array | undefined;
  function noteRollback(): void {
    if (last) listener?.();
    last = undefined;
  }
  function apply(current: Uint8Array | undefined): Uint8Array | undefined {
    noteRollback();
    last = change.apply(current);
    return last;
  }
  return { change: { ...change, apply }, noteRollback };
}

/** How a database writes changes. */
export interface Transactions {
  /** The most changes in one. */
  readonly size: number;
  /** Writes the first of `changes`, at least one, in one transaction. It throws if the database refuses that. */
  write(changes: readonly Change[]): Promise<Outcome[]>;
  /** True if the error may be the fault of one row. */
  mayBlameRow(error: unknown): boolean;
  /** True if a change that failed with this error was certainly not stored. */
  isRolledBack(error: unknown): boolean;
}

/** Writes changes in order, in as few transactions as may be. */
export async function writeInTransactions(given: readonly Change[], transactions: Transactions): Promise<Outcome[]> {
  const watched = Array.from(given, watchingForRollbacks);
  const changes = watched.map(({ change }) => change);
  const outcomes = await writeHalving(changes, transactions);
  for (const [i, outcome] of outcomes.entries()) {
    if (outcome.status === "rejected" && transactions.isRolledBack(outcome.reason)) watched[i].noteRollback?.();
  }
  return outcomes;
}

/**
 * A transaction that the database refuses is halved until the row at fault fails alone. An outage fails all that is left
 * at once, since each would wait it out again.
 */
async function writeHalving(changes: readonly Change[], transactions: Transactions): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  let size = transactions.size;
  while (outcomes.length < changes.length) {
    const batch = changes.slice(outcomes.length, outcomes.length + size);
    try {
      outcomes.push(...(await transactions.write(batch)));
      size = Math.min(transactions.size, 2 * size);
    } catch (error) {
      if (hasCode(error, "PDS_UNAVAILABLE")) return changes.map((_, i) => outcomes[i] ?? rejected(error));
      if (batch.length > 1 && transactions.mayBlameRow(error)) size = batch.length >> 1;
      else outcomes.push(...batch.map(() => rejected(error)));
    }
  }
  return outcomes;
}
