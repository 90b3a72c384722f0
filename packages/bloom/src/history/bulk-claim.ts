// One claim for each of many users, in batches, with an account of who got it whatever fails.
import { batchesOf, type ErrorCode, hasCode, messageOf, Pacer, type PdsError } from "@pds/core";
import type { Change } from "@pds/storage";
import { type User, userText } from "./user";

/** What `claimFor` rejects with when some users' writes fail. `errors` has the distinct causes. */
export interface ClaimForError<U extends User = User> extends AggregateError {
  /** The first cause's, if it has one. */
  code?: ErrorCode;
  /** The users who were claimed all the same, in order. No later call returns them. */
  claimed: U[];
  /** The users whose write failed or was not tried, in order. */
  failed: U[];
}

/** A change, and whether the attempt that the store kept claimed the item. */
export interface Claim {
  /** The text of its user. */
  readonly user: string;
  readonly change: Change;
  isClaimed(): boolean;
}

/** Bounds the histories that are in memory, or locked in a database, at one time. */
const USERS_AT_ONCE = 500;

function claimForError<U extends User>(claimed: U[], failed: U[], causes: unknown[]): ClaimForError<U> {
  const message =
    `The claim failed for ${failed.length} of the users, who are in error.failed. ` +
    `It succeeded for the ${claimed.length} in error.claimed. ${messageOf(causes[0])}`;
  const { code } = (causes[0] ?? {}) as Partial<PdsError>;
  return Object.assign(new AggregateError(causes, message, { cause: causes[0] }), code && { code }, {
    claimed,
    failed,
  });
}

/** Writes changes in their keys' turns, and gives each one's outcome. It never rejects. */
export type WriteEach = (claims: readonly Claim[]) => Promise<PromiseSettledResult<void>[]>;

/**
 * One call of `claimFor`. Its users are claimed a batch at a time, but a later call for one of them must not come first,
 * nor wait for the whole list. So that call has the user claimed early, through `hurry`.
 */
export class BulkClaim<U extends User> {
  private readonly users: readonly U[];
  private readonly claimOf: (user: U) => Claim;
  private readonly write: WriteEach;
  /** The users who have not been sent yet, as the place that each has in `users`. */
  private readonly unsent = new Map<string, number>();
  private readonly results: ("claimed" | "failed" | undefined)[];
  private readonly sent: Promise<void>[] = [];
  /** By message, since a store may make an error of its own for each user in one outage. */
  private readonly causes = new Map<string, unknown>();
  private isStoreDown = false;

  constructor(users: readonly U[], claimOf: (user: U) => Claim, write: WriteEach) {
    this.users = users;
    this.claimOf = claimOf;
    this.write = write;
    this.results = users.map(() => undefined);
    for (const [index, user] of users.entries()) {
      const text = userText(user, `The user at index ${index}`);
      if (!this.unsent.has(text)) this.unsent.set(text, index);
    }
  }

  /** Sends now the claims of any of these users that are still to come. */
  hurry(userTexts: readonly string[]): void {
    const places = userTexts.flatMap((text) => {
      const place = this.unsent.get(text);
      this.unsent.delete(text);
      return place ?? [];
    });
    if (places.length > 0) this.sent.push(this.send(places));
  }

  async run(): Promise<U[]> {
    const pacer = new Pacer();
    for (const batch of batchesOf(this.unsent.keys(), USERS_AT_ONCE)) {
      await pacer.run(() => this.hurry(batch));
      await Promise.all(this.sent.splice(0));
    }
    await Promise.all(this.sent);
    const [claimed, failed] = ["claimed", "failed"].map((result) =>
      this.users.filter((_, i) => this.results[i] === result),
    );
    if (failed.length > 0) throw claimForError(claimed, failed, [...this.causes.values()]);
    return claimed;
  }

  private async send(places: readonly number[]): Promise<void> {
    // Each further batch would wait the outage out again.
    if (this.isStoreDown) {
      for (const place of places) this.results[place] = "failed";
      return;
    }
    const claims = places.map((place) => this.claimOf(this.users[place]));
    for (const [i, outcome] of (await this.write(claims)).entries()) {
      if (outcome.status === "rejected") {
        this.results[places[i]] = "failed";
        this.causes.set(messageOf(outcome.reason), outcome.reason);
        this.isStoreDown ||= hasCode(outcome.reason, "PDS_UNAVAILABLE");
      } else if (claims[i].isClaimed()) {
        this.results[places[i]] = "claimed";
      }
    }
  }
}
