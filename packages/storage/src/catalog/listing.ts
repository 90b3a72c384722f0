import { type Clock, describe, formatDuration, incompatible } from "@pds/core";
import type { Store } from "../store";
import { entriesIfAllowed } from "./catalog";
import { type CatalogEntry, checkPrefixIsFree, editEntries, revisionOf, type StoredEntry } from "./entries";
import { unlessRefused } from "./refusal";

const READ_EVERY = 60_000;

/** What the catalogue says of one counter. */
export interface Recorded {
  /** The names of its zone, starting with the one that keys are written under. None if it has no entry. */
  readonly timeZones: readonly string[];
  /** Infinity if it has no entry. */
  readonly retain: number;
}

/** The catalogue at one time. */
interface Reading {
  readonly entries: readonly StoredEntry[];
  readonly recorded: Recorded;
  readonly time: number;
  readonly revision: number;
  /** True once all that a write needs has been seen to. */
  mayWrite: boolean;
}

function retainIsMissing(prefix: string, recorded: number): Error {
  const text = formatDuration(recorded);
  return incompatible(
    `The store has ${describe(prefix)} with a retain of ${text} (${recorded} ms), and this counter was given none, so ` +
      `its writes would never expire. Pass retain: "${text}", or retain: Infinity to change it.`,
  );
}

/** One counter's or history's place in its store's catalogue. Each use of the store is cleared here first. */
export class Listing {
  private readonly store: Store;
  private readonly wanted: CatalogEntry;
  private readonly now: Clock;
  private readonly isOwnZone: (name: string) => boolean;
  private reading: Reading | undefined = undefined;
  private refreshing: Promise<Reading> | undefined = undefined;
  private entering: Promise<Reading> | undefined = undefined;
  /** Only the first write records a `retain`, or two processes would undo each other's every minute. */
  private hasEntered = false;

  /** A counter that was given no `retain` leaves it out of `wanted`. */
  constructor(store: Store, wanted: CatalogEntry, now: Clock, isOwnZone = (_name: string): boolean => true) {
    this.store = store;
    this.wanted = wanted;
    this.now = now;
    this.isOwnZone = isOwnZone;
  }

  /** True if `beforeWrite` has nothing to do, which spares a frequent write the promise. */
  get mayWrite(): boolean {
    return this.reading?.mayWrite === true && this.isFresh(this.reading);
  }

  /** For reading keys by name, which is never refused. */
  async beforeRead(): Promise<Recorded> {
    return (await this.current()).recorded;
  }

  /** For listing or deleting keys, which could be another's. */
  async beforeScan(): Promise<Recorded> {
    const { entries, recorded } = await this.current();
    checkPrefixIsFree(this.wanted, entries);
    return recorded;
  }

  /** Makes sure of the entry. */
  async beforeWrite(): Promise<Recorded> {
    const reading = await this.current();
    if (reading.mayWrite) return reading.recorded;
    this.entering ??= this.enter(reading).finally(() => {
      this.entering = undefined;
    });
    return (await this.entering).recorded;
  }

  private isFresh({ time, revision }: Reading): boolean {
    return Math.abs(this.now() - time) < READ_EVERY && revision === revisionOf(this.store);
  }

  private current(): Reading | Promise<Reading> {
    if (this.reading && this.isFresh(this.reading)) return this.reading;
    this.refreshing ??= this.refresh().finally(() => {
      this.refreshing = undefined;
    });
    return this.refreshing;
  }

  private async refresh(): Promise<Reading> {
    const revision = revisionOf(this.store);
    try {
      return this.keep(await entriesIfAllowed(this.store, `${this.wanted.prefix}:`), revision);
    } catch (error) {
      // The last reading serves for another minute, so that a cluster's other nodes can be used while this key's is down.
      if (this.reading) this.reading = { ...this.reading, time: this.now() };
      throw error;
    }
  }

  private async enter(reading: Reading): Promise<Reading> {
    const { store, wanted } = this;
    let entered = reading;
    if (this.withOwnEntry(reading.entries) !== reading.entries) {
      const revision = revisionOf(store);
      const entries = await unlessRefused(
        () => editEntries(store, (stored) => this.withOwnEntry(stored)),
        () => store.update([{ key: `${wanted.prefix}:`, apply: () => undefined }]),
      );
      if (entries) entered = this.keep(entries, Math.min(revision + 1, revisionOf(store)));
      this.hasEntered ||= entries !== undefined;
    } else {
      this.hasEntered = true;
    }
    entered.mayWrite = true;
    return entered;
  }

  private keep(entries: readonly StoredEntry[], revision: number): Reading {
    const own = this.ownAmong(entries);
    const recorded = {
      timeZones: own.flatMap(({ timeZone, aliases = [] }) => (timeZone === undefined ? [] : [timeZone, ...aliases])),
      retain: Math.min(...own.map(({ retain = Infinity }) => retain)),
    };
    this.reading = { entries, recorded, time: this.now(), revision, mayWrite: false };
    return this.reading;
  }

  /** There are several only if `copyStore` has brought together two names of one zone. */
  private ownAmong(entries: readonly StoredEntry[]): StoredEntry[] {
    const { kind, prefix, per } = this.wanted;
    return entries.filter(
      (entry) =>
        entry.kind === kind && entry.prefix === prefix && entry.per === per && this.isOwnZone(entry.timeZone ?? ""),
    );
  }

  /** The entries as a write needs them, which is the same array if they are so already. It throws if none may be made. */
  private withOwnEntry(entries: readonly StoredEntry[]): readonly StoredEntry[] {
    const { wanted } = this;
    checkPrefixIsFree(wanted, entries);
    const own = this.ownAmong(entries);
    if (own.length === 0) return [...entries, wanted.per ? { ...wanted, retain: wanted.retain ?? Infinity } : wanted];
    const updated = entries.map((entry) => (own.includes(entry) ? this.updated(entry) : entry));
    return updated.some((entry, i) => entry !== entries[i]) ? updated : entries;
  }

  private updated(entry: StoredEntry): StoredEntry {
    const { prefix, retain, timeZone } = this.wanted;
    const { retain: recorded = Infinity, aliases = [] } = entry;
    if (retain === undefined && recorded !== Infinity) throw retainIsMissing(prefix, recorded);
    const changesRetain = retain !== undefined && retain !== recorded && !this.hasEntered;
    const retained = changesRetain ? { ...entry, retain } : entry;
    const isNewName = timeZone !== undefined && timeZone !== entry.timeZone && !aliases.includes(timeZone);
    return isNewName ? { ...retained, aliases: [...aliases, timeZone] } : retained;
  }
}
