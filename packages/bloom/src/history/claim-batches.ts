/*
 * One item for a stream of users, handed over a batch at a time.
 *
 * A claimed user is never returned again, so whoever is claimed and not yet handed over is lost if the process dies.
 * Nothing is therefore read or claimed ahead: a batch is begun when the caller asks for it, and its claimed users are
 * handed over before any failure is reported. At every moment at most one batch is at risk.
 *
 * A batch takes its users' turns at the moment when it is cut. From a cursor that is not async, that is within the
 * caller's own call, which is what keeps `claimFor`, a single batch, in the order of calling.
 */
import { asyncBatchesOf, batchesOf, type ErrorCode, isAsyncIterable, messageOf, type PdsError } from "@pds/core";
import { type BulkOutcome, USERS_AT_ONCE } from "./bulk-claim";
import type { User } from "./user";

/** What `claimBatches` and `claimFor` reject with when some users' writes fail. `errors` has the distinct causes. */
export interface ClaimForError<U extends User = User> extends AggregateError {
  /** The first cause's, if it has one. */
  code?: ErrorCode;
  /** The users whom `claimFor` claimed all the same, in order. No later call returns them. `claimBatches` has yielded its own. */
  claimed: U[];
  /** The users whose write failed or was not tried, in order. `claimBatches` leaves out those it has not read. */
  failed: U[];
}

type ClaimEach<U extends User> = (users: readonly U[], firstIndex: number) => Promise<BulkOutcome<U>>;

function claimForError<U extends User>(claimed: U[], failed: U[], causes: unknown[]): ClaimForError<U> {
  const success = claimed.length > 0 ? `It succeeded for the ${claimed.length} in error.claimed. ` : "";
  const message = `The claim failed for ${failed.length} of the users, who are in error.failed. ${success}${messageOf(causes[0])}`;
  const { code } = (causes[0] ?? {}) as Partial<PdsError>;
  return Object.assign(new AggregateError(causes, message, { cause: causes[0] }), code && { code }, {
    claimed,
    failed,
  });
}

function* outcomesAtOnce<U extends User>(
  cursor: Iterable<U>,
  size: number,
  claimEach: ClaimEach<U>,
): Iterable<Promise<BulkOutcome<U>>> {
  let index = 0;
  for (const users of batchesOf(cursor, size)) {
    yield claimEach(users, index);
    index += size;
  }
}

async function* outcomesInTime<U extends User>(
  cursor: AsyncIterable<U>,
  size: number,
  claimEach: ClaimEach<U>,
): AsyncIterable<BulkOutcome<U>> {
  let index = 0;
  for await (const users of asyncBatchesOf(cursor, size)) {
    yield await claimEach(users, index);
    index += size;
  }
}

/** `kept` has those of the yielded users whom the caller has yet to hand over, for the error to name. */
export async function* claimInBatches<U extends User>(
  cursor: Iterable<U> | AsyncIterable<U>,
  size: number,
  claimEach: ClaimEach<U>,
  kept: () => U[] = () => [],
): AsyncGenerator<U[], void, undefined> {
  const outcomes = isAsyncIterable(cursor)
    ? outcomesInTime(cursor, size, claimEach)
    : outcomesAtOnce(cursor, size, claimEach);
  const failed: U[][] = [];
  const causes = new Map<string, unknown>();
  let failedInARow = 0;
  for await (const outcome of outcomes) {
    if (outcome.claimed.length > 0) yield outcome.claimed;
    if (outcome.failed.length > 0) failed.push(outcome.failed);
    for (const [message, cause] of outcome.causes) causes.set(message, cause);
    // One user's damaged history must not keep the item from the rest. A store that refuses everybody ends the push.
    failedInARow = outcome.failed.length === size ? failedInARow + size : 0;
    if (outcome.isStoreDown || failedInARow >= USERS_AT_ONCE) break;
  }
  if (failed.length > 0) throw claimForError(kept(), failed.flat(), [...causes.values()]);
}
