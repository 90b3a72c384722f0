// One claim for each user of a list, with an account of who got it whatever fails.
import { batchesOf, hasCode, messageOf, Pacer } from "@pds/core";
import type { Change } from "@pds/storage";
import { type User, userText } from "./user";

/** What became of a list of users, in its order. Those who had seen the item are left out. */
export interface BulkOutcome<U extends User> {
  readonly claimed: U[];
  readonly failed: U[];
  /** By message, since a store may make an error of its own for each user in one outage. */
  readonly causes: ReadonlyMap<string, unknown>;
  readonly isStoreDown: boolean;
}

/** A change, and whether the attempt that the store kept claimed the item. */
export interface Claim {
  /** The text of its user. */
  readonly user: string;
  readonly change: Change;
  isClaimed(): boolean;
}

/** Bounds the histories that are in memory, or locked in a database, at one time. */
export const USERS_AT_ONCE = 500;

/** Writes changes in their keys' turns, and gives each one's outcome. It never rejects. */
export type WriteEach = (claims: readonly Claim[]) => Promise<PromiseSettledResult<void>[]>;

/**
 * One list of users. They are written a few hundred at a time, but a later call for one of them must not come first,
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
  private readonly causes = new Map<string, unknown>();
  private isStoreDown = false;

  /** `firstIndex` is the list's place in the caller's own. */
  constructor(users: readonly U[], firstIndex: number, claimOf: (user: U) => Claim, write: WriteEach) {
    this.users = users;
    this.claimOf = claimOf;
    this.write = write;
    this.results = users.map(() => undefined);
    for (const [index, user] of users.entries()) {
      const text = userText(user, `The user at index ${firstIndex + index}`);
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

  async run(): Promise<BulkOutcome<U>> {
    const pacer = new Pacer();
    for (const batch of batchesOf(this.unsent.keys(), USERS_AT_ONCE)) {
      await pacer.run(() => this.hurry(batch));
      await Promise.all(this.sent.splice(0));
    }
    await Promise.all(this.sent);
    const [claimed, failed] = ["claimed", "failed"].map((result) =>
      this.users.filter((_, i) => this.results[i] === result),
    );
    return { claimed, failed, causes: this.causes, isStoreDown: this.isStoreDown };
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
