import {
  checkClock,
  checkCollection,
  checkInteger,
  checkLimit,
  checkOptions,
  decodeStored,
  equalBytes,
  isAsyncIterable,
  normalizeKey,
} from "@pds/core";
import type { Hasher, Item } from "@pds/hash";
import { resolveHasher } from "@pds/hash/internal";
import { type Change, type Clock, memoryStore, type Store } from "@pds/storage";
import { checkStore, markAsBorrowing } from "@pds/storage/internal";
import { checkSettings, LIFETIME, type Settings } from "../filters/generation";
import type { WindowedBloomFilterOptions } from "../filters/windowed-bloom-filter";
import { checkSightingTime } from "./backfill";
import { type BulkOutcome, type Claim, USERS_AT_ONCE } from "./bulk-claim";
import { Candidates, type Hashed } from "./candidates";
import { claimInBatches } from "./claim-batches";
import { decodeHistory, encodeHistory } from "./codec";
import { type Hash, hashFrom } from "./hash";
import { History } from "./history";
import { HistoryStore } from "./history-store";
import { StoredHistory } from "./stored-history";
import { type User, userText } from "./user";

/** Options for a `SeenHistory`. */
export interface SeenHistoryOptions extends Omit<WindowedBloomFilterOptions, "renew"> {
  /** Where the histories live. Default: a `memoryStore` on the same clock. */
  store?: Store;
  /** What every store key starts with. Default: `"seen"`. */
  prefix?: string;
}

/** Options for the methods that take candidates. */
export interface CandidateOptions<T> {
  /** Gives a candidate's id. Needed unless the candidates are items themselves. */
  id?: (candidate: T) => Item;
}

/** Options for `claim` and `unseen`. */
export interface ClaimOptions<T> extends CandidateOptions<T> {
  /** The most to return. The candidates after those stay unseen, and are not looked at. */
  limit?: number;
}

/** Options for `record`. */
export interface RecordOptions<T> extends CandidateOptions<T> {
  /** When the items were seen, as a Date or epoch milliseconds. Default: now. */
  at?: Date | number;
}

/** Options for `claimBatches`. */
export interface ClaimBatchesOptions {
  /** How many users are read and claimed for one batch, and so the most that a crash can lose. Default: 500. */
  size?: number;
}

/** One user's history, in figures. */
export interface SeenHistoryStats {
  /** The estimated number of items. One counts again for each quarter-window and merged user that it was recorded in. */
  approximateCount: number;
  /** The size of the stored value. */
  bytes: number;
  /** The share of fresh items that it hides now. Only merging and changed settings take it past `errorRate`. */
  currentErrorRate: number;
}

/** Where a user's history is, and the salt of their items. */
interface Owner {
  readonly text: string;
  readonly key: string;
  readonly salt: Hash;
}

/** A device that is still being read from could keep a merge going for ever. */
const MOST_MERGE_ROUNDS = 4;

/**
 * What each user has seen lately, so that nothing is recommended twice. One windowed filter a user, under `PREFIX:USER`.
 * Each user's calls take effect in the order of calling, whether or not they are awaited.
 *
 * A clock that steps back loses nothing, and one that is wrong moves the window's ends by at most that much. A user's
 * key expires 1.25 windows after their last write, or later if it holds items of a longer window. A stored value that
 * does not decode is an error that names its key, until `forget` clears it.
 *
 * @example
 * ```js
 * import { SeenHistory } from "@pds/bloom";
 *
 * const history = new SeenHistory({ window: "30d" });
 * await history.record("reader-1", ["story-1"]);
 * console.log(await history.claim("reader-1", ["story-1", "story-2"])); // [ 'story-2' ]
 * ```
 */
export class SeenHistory {
  private readonly settings: Settings;
  private readonly hasher: Hasher;
  private readonly store: HistoryStore;
  private readonly prefix: string;
  private readonly now: Clock;

  constructor(options: SeenHistoryOptions) {
    checkOptions(options, ["window", "errorRate", "store", "prefix", "hasher", "now"]);
    const { now, store = memoryStore({ now }), prefix = "seen" } = options;
    this.settings = checkSettings(options);
    this.hasher = resolveHasher(options.hasher);
    this.prefix = normalizeKey(prefix, "prefix");
    this.now = checkClock(now);
    this.store = new HistoryStore(checkStore(store), this.prefix, this.now);
  }

  /** The candidates that the user has not seen, in order and without repeats. It writes nothing. */
  async unseen<T>(user: User, candidates: Iterable<T>, options: ClaimOptions<T> = {}): Promise<T[]> {
    const owner = this.ownerOf(user);
    const offered = this.offer(candidates, options);
    const history = this.view(owner, await this.read(owner), this.now());
    return offered.pick((item) => !history?.has(item)).map(({ candidate }) => candidate);
  }

  /**
   * `unseen`, and `record` of the result, as one atomic step: racing requests never get the same candidate.
   *
   * With a `limit`, the list is copied at once but looked at only until the limit is met, so a long one costs little.
   * Leave the objects in it unchanged until the call ends.
   */
  async claim<T>(user: User, candidates: Iterable<T>, options: ClaimOptions<T> = {}): Promise<T[]> {
    const owner = this.ownerOf(user);
    const offered = this.offer(candidates, options);
    let claimed: Hashed<T>[] = [];
    await this.write(
      owner,
      this.recording(owner, "claim", (history) => {
        claimed = offered.pick((item) => !history?.has(item));
        return claimed;
      }),
    );
    return claimed.map(({ candidate }) => candidate);
  }

  /**
   * Claims one item for each user, and yields those who had not seen it, in order and never as an empty batch.
   * A batch is claimed, and takes its place among its users' calls, only when it is asked for. So a process that dies
   * loses at most one, and running it again reaches the rest.
   *
   * Users whose write fails are left out, and named by a `ClaimForError` after the last batch. That comes early if the
   * store is unavailable, or has refused whole batches of 500 users in a row.
   */
  claimBatches<U extends User>(
    cursor: Iterable<U> | AsyncIterable<U>,
    item: Item,
    options: ClaimBatchesOptions = {},
  ): AsyncGenerator<U[], void, undefined> {
    if (!isAsyncIterable(cursor)) checkCollection("cursor", cursor);
    checkOptions(options, ["size"]);
    const { size = USERS_AT_ONCE } = options;
    return claimInBatches(cursor, checkInteger("size", size, 1), this.claimingEach<U>(item));
  }

  /**
   * `claimBatches` with all the users in one batch, for a list that is short enough to lose to a crash.
   * If some writes fail it rejects with a `ClaimForError`, which says who was claimed.
   */
  async claimFor<U extends User>(users: Iterable<U>, item: Item): Promise<U[]> {
    checkCollection("users", users);
    let claimed: U[] = [];
    for await (const batch of claimInBatches([...users], Infinity, this.claimingEach<U>(item), () => claimed))
      claimed = batch;
    return claimed;
  }

  /**
   * Marks items as seen, for a whole window from now or from `at`. A backfill may come in any order.
   *
   * Items that are already past their window are skipped. A time in seconds, or over a quarter of a window ahead, is
   * refused. Any order takes at most twice the bytes of time order.
   */
  async record<T>(user: User, items: Iterable<T>, options: RecordOptions<T> = {}): Promise<void> {
    const owner = this.ownerOf(user);
    checkOptions(options, ["id", "at"]);
    const { id, at } = options;
    const time = at === undefined ? undefined : checkSightingTime(at, this.settings.window, this.now());
    const hashed = new Candidates(this.hasher, items, id).pick();
    const change =
      time === undefined
        ? this.recording(owner, "record", () => hashed)
        : this.editing(owner, (history) => history.record(hashed, time));
    await this.write(owner, change);
  }

  /**
   * Lets the items be shown to this user again, until they are recorded again.
   *
   * No other item comes back with them. Each costs 8 bytes for every quarter of a window in which it was recorded, and
   * a little time in later calls, so use `forget` to show everything again.
   *
   * It concerns this user alone: a device's `unsee` takes nothing from the account. The account's outlasts further
   * merges of the device, unless the device records the item again, and even that may go unnoticed within a quarter of
   * a window of the device's first sighting.
   */
  async unsee<T>(user: User, items: Iterable<T>, options: CandidateOptions<T> = {}): Promise<void> {
    const owner = this.ownerOf(user);
    checkOptions(options, ["id"]);
    const hashed = new Candidates(this.hasher, items, options.id).pick();
    await this.write(
      owner,
      this.changeIfAltered(owner, (history) => history.unsee(hashed)),
    );
  }

  /**
   * Makes `into` have seen what `from` has, for the rest of each item's window, as when a device's reader logs in.
   * `from` stays as it is, and repeating it changes nothing. The two error rates add up.
   *
   * Claims for either user may race it, and none is lost. What `from` claims afterwards needs another merge. Copying
   * the stored bytes would not do this, since each user's items are hashed differently.
   */
  async merge(from: User, into: User): Promise<void> {
    const source = this.ownerOf(from, "The user to merge from");
    const target = this.ownerOf(into, "The user to merge into");
    if (source.key === target.key) return;
    await this.store.inTurn([source.text, target.text], () => this.mergeInto(target, source));
  }

  /** The size and load of a user's history. All are 0 if there is none. */
  async stats(user: User): Promise<SeenHistoryStats> {
    const owner = this.ownerOf(user);
    const stored = await this.read(owner);
    const { approximateCount, currentErrorRate } = this.open(owner, stored).stats();
    return { approximateCount, bytes: stored?.length ?? 0, currentErrorRate };
  }

  /** Deletes the user's history. */
  forget(user: User): Promise<void>;
  async forget(user: User, ...rest: unknown[]): Promise<void> {
    const { text, key } = this.ownerOf(user);
    // As the callback of map or forEach, it gets two more.
    if (rest.length === 1) {
      throw new TypeError("forget deletes the whole history, and takes no items. Use unsee for those.");
    }
    await this.store.inTurn([text], () => this.store.delete(key));
  }

  /** What `JSON.stringify` writes: which history this is. What users have seen is in the store. */
  toJSON(): { type: "SeenHistory"; prefix: string } {
    return { type: "SeenHistory", prefix: this.prefix };
  }

  private async mergeInto(target: Owner, source: Owner): Promise<void> {
    let merged: Uint8Array | undefined;
    // No store changes two keys at once, so the source is read again for what other processes claimed meanwhile.
    for (let round = 0; round < MOST_MERGE_ROUNDS; round++) {
      const stored = await this.store.read(source.key);
      if (!stored || (merged && equalBytes(stored, merged))) return;
      const incoming = this.open(source, stored);
      await this.store.write(this.changeIfAltered(target, (history) => history.merge(incoming), incoming.timeLeft));
      merged = stored;
    }
  }

  private ownerOf(user: User, name?: string): Owner {
    const text = userText(user, name);
    return { text, key: `${this.prefix}:${text}`, salt: hashFrom(this.hasher.hashOne(text)) };
  }

  private offer<T>(candidates: Iterable<T>, options: ClaimOptions<T>): Candidates<T> {
    checkOptions(options, ["id", "limit"]);
    const { id, limit = Infinity } = options;
    return new Candidates(this.hasher, candidates, id, checkLimit(limit));
  }

  private claimingEach<U extends User>(
    item: Item,
  ): (users: readonly U[], firstIndex: number) => Promise<BulkOutcome<U>> {
    const hash = hashFrom(this.hasher.hashOne(item));
    return (users, firstIndex) => this.store.claimEach(users, firstIndex, (user) => this.claimOf(user, hash));
  }

  private claimOf(user: User, item: Hash): Claim {
    let isClaimed = false;
    const owner = this.ownerOf(user);
    const change = this.recording(owner, "claim", (history) => {
      isClaimed = !history?.has(item);
      return isClaimed ? [item] : [];
    });
    return { user: owner.text, change, isClaimed: () => isClaimed };
  }

  private read({ text, key }: Owner): Promise<Uint8Array | undefined> {
    return this.store.readInTurn(text, key);
  }

  private open({ key, salt }: Owner, stored: Uint8Array | undefined, now = this.now()): History {
    const contents = stored
      ? decodeStored(key, () => decodeHistory(stored, this.hasher, salt))
      : { own: [], merged: [] };
    return new History(contents, this.settings, salt, now);
  }

  private view({ key, salt }: Owner, stored: Uint8Array | undefined, now: number): StoredHistory | undefined {
    return stored && decodeStored(key, () => new StoredHistory(stored, this.hasher, salt, now));
  }

  /** `apply` may run again, and its last run is the one that is kept. */
  private change({ key }: Owner, apply: Change["apply"], leastTtl = 0): Change {
    const ttl = Math.ceil(Math.max(LIFETIME * this.settings.window, leastTtl));
    markAsBorrowing(apply);
    return { key, apply, ttl: ttl === Infinity ? undefined : ttl };
  }

  /** Records, as seen now, the distinct items that `choose` gives. For a claim, those are all unseen. */
  private recording(
    owner: Owner,
    call: "claim" | "record",
    choose: (history: StoredHistory | undefined) => readonly Hash[],
  ): Change {
    return this.change(owner, (stored) => {
      const now = this.now();
      const view = this.view(owner, stored, now);
      const items = choose(view);
      if (items.length === 0) return undefined;
      const changed = view?.withRecorded(items, this.settings, call === "claim");
      if (changed) return changed;
      const history = this.open(owner, stored, now);
      history.record(items);
      return encodeHistory(history, this.hasher);
    });
  }

  /** `edit` says whether there is anything to write. */
  private editing(owner: Owner, edit: (history: History) => boolean, leastTtl?: number): Change {
    const apply = (stored: Uint8Array | undefined): Uint8Array | undefined => {
      const history = this.open(owner, stored);
      return edit(history) ? encodeHistory(history, this.hasher) : undefined;
    };
    return this.change(owner, apply, leastTtl);
  }

  /** A change that writes nothing if `edit` leaves the history as it was. */
  private changeIfAltered(owner: Owner, edit: (history: History) => void, leastTtl?: number): Change {
    const isAltered = (history: History): boolean => {
      const before = encodeHistory(history, this.hasher);
      edit(history);
      return !equalBytes(before, encodeHistory(history, this.hasher));
    };
    return this.editing(owner, isAltered, leastTtl);
  }

  private write({ text }: Owner, change: Change): Promise<void> {
    return this.store.inTurn([text], () => this.store.write(change));
  }
}
