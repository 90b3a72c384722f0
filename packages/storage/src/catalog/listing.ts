import { type Clock, describe, formatDuration, incompatible } from "@pds/core";
import type { Store } from "../store";
import { entriesIfAllowed } from "./catalog";
import { checkPrefixIsFree, type StoredEntry } from "./entries";
import { KnownCatalog } from "./known-catalog";
import { unlessRefused } from "./refusal";

const READ_EVERY = 60_000;

/** What the catalogue says of one counter. */
export interface Recorded {
  /** The names of its zone, starting with the one that keys are written under. None if it has no entry. */
  readonly timeZones: readonly string[];
  /** Infinity if it has no entry. */
  readonly retain: number;
}

/** What some entries mean for one counter or history. */
interface View {
  readonly entries: readonly StoredEntry[];
  readonly recorded: Recorded;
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

/** Sketches of other settings could be written to new keys, and then never be merged with the old. */
function checkSameSettings(wanted: StoredEntry, recorded: StoredEntry): void {
  if (!wanted.settings) return;
  const [ours, theirs] = [wanted, recorded].map(
    ({ settings, hasher = "the default" }): Record<string, unknown> => ({ ...settings, hasher }),
  );
  const name = Object.keys(ours).find((name) => ours[name] !== theirs[name]);
  if (name === undefined) return;
  throw incompatible(
    `The store has ${describe(wanted.prefix)} with ${theirs[name]} as its ${name}, and this counter has ${ours[name]}. ` +
      "Pass the same, or choose another prefix.",
  );
}

/** One counter's or history's place in its store's catalogue. Each use of the store is cleared here first. */
export class Listing {
  private readonly store: Store;
  private readonly known: KnownCatalog;
  private readonly wanted: StoredEntry;
  private readonly now: Clock;
  private readonly isOwnZone: (name: string) => boolean;
  private readAt = Number.NaN;
  private lastView: View | undefined = undefined;
  private refreshing: Promise<void> | undefined = undefined;
  private entering: Promise<void> | undefined = undefined;
  /** Only the first write records a `retain`, or two processes would undo each other's every minute. */
  private hasEntered = false;

  /** A counter that was given no `retain` leaves it out of `wanted`. */
  constructor(store: Store, wanted: StoredEntry, now: Clock, isOwnZone = (_name: string): boolean => true) {
    this.store = store;
    this.known = KnownCatalog.of(store);
    this.wanted = wanted;
    this.now = now;
    this.isOwnZone = isOwnZone;
  }

  /** True if `beforeWrite` has nothing to do, which spares a frequent write the promise. */
  get mayWrite(): boolean {
    return this.isRecent(this.readAt) && this.view.mayWrite;
  }

  /** For reading keys by name, which is never refused. */
  async beforeRead(): Promise<Recorded> {
    await this.catchUp();
    return this.view.recorded;
  }

  /** For listing or deleting keys, which could be another's. */
  async beforeScan(): Promise<Recorded> {
    await this.catchUp();
    checkPrefixIsFree(this.wanted, this.known.entries);
    return this.view.recorded;
  }

  /** Makes sure of the entry. */
  async beforeWrite(): Promise<Recorded> {
    await this.catchUp();
    if (!this.view.mayWrite) {
      this.entering ??= this.enter().finally(() => {
        this.entering = undefined;
      });
      await this.entering;
    }
    return this.view.recorded;
  }

  private get view(): View {
    const { entries } = this.known;
    if (this.lastView?.entries === entries) return this.lastView;
    const own = this.ownAmong(entries);
    const recorded = {
      timeZones: own.flatMap(({ timeZone, aliases = [] }) => (timeZone === undefined ? [] : [timeZone, ...aliases])),
      retain: Math.min(...own.map(({ retain = Infinity }) => retain)),
    };
    this.lastView = { entries, recorded, mayWrite: false };
    return this.lastView;
  }

  private isRecent(time: number): boolean {
    return Math.abs(this.now() - time) < READ_EVERY;
  }

  private catchUp(): Promise<void> | undefined {
    if (this.isRecent(this.readAt)) return undefined;
    this.refreshing ??= this.refresh().finally(() => {
      this.refreshing = undefined;
    });
    return this.refreshing;
  }

  /** A newcomer reads for itself. After that, another's reading serves as well. */
  private async refresh(): Promise<void> {
    const { known } = this;
    const isNewcomer = Number.isNaN(this.readAt);
    try {
      if (isNewcomer || !this.isRecent(known.readAt)) {
        await entriesIfAllowed(this.store, `${this.wanted.prefix}:`);
        known.readAt = this.now();
      }
    } catch (error) {
      // The last reading serves for another minute, so that a cluster's other nodes can be used while this key's is down.
      if (!isNewcomer) this.readAt = this.now();
      throw error;
    }
    this.readAt = known.readAt;
    // A store that refused the entry may take it now.
    this.lastView = undefined;
  }

  private async enter(): Promise<void> {
    const { store, known, wanted } = this;
    let entries: readonly StoredEntry[] | undefined = known.entries;
    if (this.withOwnEntry(entries) !== entries) {
      entries = await unlessRefused(
        () => known.edit((stored) => this.withOwnEntry(stored)),
        () => store.update([{ key: `${wanted.prefix}:`, apply: () => undefined }]),
      );
    }
    this.hasEntered ||= entries !== undefined;
    this.view.mayWrite = true;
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
    checkSameSettings(this.wanted, entry);
    if (retain === undefined && recorded !== Infinity) throw retainIsMissing(prefix, recorded);
    const changesRetain = retain !== undefined && retain !== recorded && !this.hasEntered;
    const retained = changesRetain ? { ...entry, retain } : entry;
    const isNewName = timeZone !== undefined && timeZone !== entry.timeZone && !aliases.includes(timeZone);
    return isNewName ? { ...retained, aliases: [...aliases, timeZone] } : retained;
  }
}
