import { equalBytes, settle } from "@pds/core";
import type { Store } from "../store";
import { CATALOG_KEY, decodeEntries, encodeEntries, type StoredEntry } from "./entries";

/** Gives the new entries, or its argument to change nothing. */
export type Edit = (entries: readonly StoredEntry[]) => readonly StoredEntry[];

interface Version {
  readonly value: Uint8Array | undefined;
  readonly entries: readonly StoredEntry[];
}

const catalogs = /* @__PURE__ */ new WeakMap<Store, KnownCatalog>();

/**
 * A store's catalogue as this process last saw it. All the store's counters share it, and share the reads and writes
 * that they ask for together, or one counter for each of a thousand sites would cost a million entries.
 */
export class KnownCatalog {
  /** When it was last read, by the clock of the counter or history that asked. */
  readAt = Number.NaN;
  private readonly store: Store;
  private latest: Version = { value: undefined, entries: [] };
  private reading: Promise<readonly StoredEntry[]> | undefined = undefined;
  private gathering: { edits: Edit[]; outcomes: Promise<PromiseSettledResult<void>[]> } | undefined = undefined;
  private lastWrite: Promise<unknown> = Promise.resolve();

  private constructor(store: Store) {
    this.store = store;
  }

  static of(store: Store): KnownCatalog {
    const known = catalogs.get(store) ?? new KnownCatalog(store);
    catalogs.set(store, known);
    return known;
  }

  /** The same array for as long as the stored value is the same. */
  get entries(): readonly StoredEntry[] {
    return this.latest.entries;
  }

  read(): Promise<readonly StoredEntry[]> {
    this.reading ??= this.fetch().finally(() => {
      this.reading = undefined;
    });
    return this.reading;
  }

  /** Changes the entries atomically, and gives those that stand. */
  async edit(edit: Edit): Promise<readonly StoredEntry[]> {
    if (!this.gathering) {
      const edits: Edit[] = [];
      const write = (): Promise<PromiseSettledResult<void>[]> => this.write(edits);
      const outcomes = this.lastWrite.then(write, write);
      this.gathering = { edits, outcomes };
      this.lastWrite = outcomes;
    }
    const { edits, outcomes } = this.gathering;
    const place = edits.push(edit) - 1;
    const outcome = (await outcomes)[place];
    if (outcome.status === "rejected") throw outcome.reason;
    return this.entries;
  }

  private async fetch(): Promise<readonly StoredEntry[]> {
    const before = this.latest;
    const [value] = await this.store.read([CATALOG_KEY]);
    // An edit that ended meanwhile may be newer than this answer.
    if (this.latest === before) this.latest = this.open(value);
    return this.entries;
  }

  /** Each edit fails alone. */
  private async write(edits: readonly Edit[]): Promise<PromiseSettledResult<void>[]> {
    this.gathering = undefined;
    let outcomes: PromiseSettledResult<void>[] = [];
    let result = this.latest;
    const apply = (current: Uint8Array | undefined): Uint8Array | undefined => {
      result = this.open(current);
      let { entries } = result;
      outcomes = edits.map((edit) =>
        settle(() => {
          entries = edit(entries);
        }),
      );
      if (entries === result.entries) return undefined;
      result = { value: encodeEntries(entries), entries };
      return result.value?.slice();
    };
    const [outcome] = await this.store.update([{ key: CATALOG_KEY, apply }]);
    if (outcome.status === "rejected") throw outcome.reason;
    this.latest = result;
    return outcomes;
  }

  private open(value: Uint8Array | undefined): Version {
    const known = this.latest.value;
    const isKnown = value && known ? equalBytes(value, known) : value === known;
    return isKnown ? this.latest : { value, entries: decodeEntries(value) };
  }
}
