import { hasCode, Turns } from "@pds/core";
import type { Change, Clock, Store } from "@pds/storage";
import { Listing } from "@pds/storage/internal";
import { BulkClaim, type BulkOutcome, type Claim } from "./bulk-claim";
import type { User } from "./user";

/** A `SeenHistory`'s way to its store. It keeps each user's calls in order, and clears them with the store's catalogue. */
export class HistoryStore {
  private readonly store: Store;
  private readonly listing: Listing;
  private readonly turns = new Turns();
  /** In the order of calling. */
  private readonly bulkClaims = new Set<Pick<BulkClaim<User>, "hurry">>();

  constructor(store: Store, prefix: string, now: Clock) {
    this.store = store;
    this.listing = new Listing(store, { kind: "history", prefix }, now);
  }

  /** Runs `work` after every earlier call for these users, and before every later one. */
  inTurn<T>(users: readonly string[], work: () => Promise<T>): Promise<T> {
    for (const bulk of this.bulkClaims) bulk.hurry(users);
    return this.turns.change(users, work);
  }

  /** Reads a user's value in its turn. */
  readInTurn(user: string, key: string): Promise<Uint8Array | undefined> {
    for (const bulk of this.bulkClaims) bulk.hurry([user]);
    return this.turns.read(user, () => this.read(key));
  }

  /** Takes each user's turn itself. */
  async claimEach<U extends User>(
    users: readonly U[],
    firstIndex: number,
    claimOf: (user: U) => Claim,
  ): Promise<BulkOutcome<U>> {
    const earlier = [...this.bulkClaims];
    const bulk = new BulkClaim(users, firstIndex, claimOf, (claims) => {
      const texts = claims.map(({ user }) => user);
      for (const other of earlier) if (this.bulkClaims.has(other)) other.hurry(texts);
      return this.writeEach(texts, claims);
    });
    this.bulkClaims.add(bulk);
    try {
      return await bulk.run();
    } finally {
      this.bulkClaims.delete(bulk);
    }
  }

  async read(key: string): Promise<Uint8Array | undefined> {
    const [stored] = await this.store.read([key]);
    return stored;
  }

  async write(change: Change): Promise<void> {
    if (!this.listing.mayWrite) await this.listing.beforeWrite();
    const [outcome] = await this.store.update([change]);
    if (outcome.status === "rejected") throw outcome.reason;
  }

  async delete(key: string): Promise<void> {
    await this.listing.beforeScan();
    await this.store.delete([key]);
  }

  private async writeEach(users: readonly string[], claims: readonly Claim[]): Promise<PromiseSettledResult<void>[]> {
    let outcomes: PromiseSettledResult<void>[] | undefined;
    try {
      await this.turns.change(users, async () => {
        await this.listing.beforeWrite();
        outcomes = await this.store.update(claims.map(({ change }) => change));
        // The calls that wait behind this one have to hear of an outage.
        for (const outcome of outcomes) {
          if (outcome.status === "rejected" && hasCode(outcome.reason, "PDS_UNAVAILABLE")) throw outcome.reason;
        }
      });
    } catch (reason) {
      // A store that rejects a whole call has failed each of its changes.
      outcomes ??= claims.map(() => ({ status: "rejected", reason }));
    }
    return outcomes ?? [];
  }
}
