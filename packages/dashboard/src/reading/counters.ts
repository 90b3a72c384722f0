import { isCounterKind } from "@pds/analytics/internal";
import { fitsWithin, PERS, storedTimeZone } from "@pds/calendar";
import { type CatalogEntry, readCatalog, type Store } from "@pds/storage";
import type { ListedCounter } from "../api";
import { Lanes } from "./lanes";
import { Memo } from "./memo";
import { StoredCounter } from "./stored-counter";

/** A scan holds up to 128 MB of keys and values. A view of one counter usually takes three, which leaves room for another's. */
const SCANS_AT_ONCE = 5;

/** Enough for twenty different views at once. Requests for the same figures share their scans. */
const MOST_WAITING_SCANS = 60;

export interface Family extends ListedCounter {
  /** One for each length of period that is stored, from the shortest. */
  readonly stored: StoredCounter[];
}

/** The counters of one store, and what they share. */
export class Counters {
  private readonly store: Store;
  private readonly memo = new Memo();
  private readonly scans = new Lanes(SCANS_AT_ONCE, MOST_WAITING_SCANS);
  /** By their entries as JSON, so that one whose `retain` has changed is opened anew. */
  private opened = new Map<string, StoredCounter>();

  constructor(store: Store) {
    this.store = store;
  }

  /** The catalogue is one small key, so it is read for every request. That also shows at once that a store is down. */
  async list(): Promise<Family[]> {
    const families = new Map<string, Family>();
    for (const counter of this.open(await readCatalog(this.store))) {
      const { prefix, kind, timeZone } = counter;
      const name = JSON.stringify([prefix, timeZone]);
      const family = families.get(name) ?? { prefix, kind, timeZone, pers: [], stored: [] };
      families.set(name, family);
      family.stored.push(counter);
      family.stored.sort((a, b) => PERS.indexOf(a.per) - PERS.indexOf(b.per));
      family.pers = PERS.filter((per) => family.stored.some((stored) => fitsWithin(stored.per, per)));
    }
    return [...families.values()];
  }

  private open(entries: readonly CatalogEntry[]): Iterable<StoredCounter> {
    const { store, memo, scans, opened: earlier } = this;
    this.opened = new Map();
    for (const entry of entries) {
      const { kind, per, timeZone = "UTC" } = entry;
      const name = JSON.stringify(entry);
      const known = earlier.get(name);
      const zone = known?.periods.zone ?? storedTimeZone(timeZone);
      if (!isCounterKind(kind) || !per || !zone) continue;
      const described = { ...entry, kind, per, timeZone };
      this.opened.set(name, known ?? new StoredCounter(described, zone, { store, memo, scans }));
    }
    return this.opened.values();
  }
}
