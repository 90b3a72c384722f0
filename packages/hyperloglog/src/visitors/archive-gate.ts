import { isSameZone, type Periods, storedTimeZone } from "@pds/calendar";
import { describeHasher, formatDuration, incompatible, sameHasher } from "@pds/core";
import { type Hasher, murmur64a } from "@pds/hash";
import type { Clock, Store } from "@pds/storage";
import { Listing, type Recorded } from "@pds/storage/internal";
import { Retention } from "./retention";
import { StoreKeys } from "./store-keys";
import { VisitArchive } from "./visit-archive";

interface Settings {
  readonly store: Store;
  readonly prefix: string;
  readonly periods: Periods;
  /** Undefined if the counter was given none. */
  readonly retain: number | undefined;
  readonly hasher: Hasher;
  readonly now: Clock;
}

/** A counter's sketches, as the store's catalogue has them. */
export interface Stored {
  readonly archive: VisitArchive;
  /** How far back they can be trusted: the shorter of the counter's own `retain` and the recorded one. */
  readonly retention: Retention;
}

/** The only way to a counter's archive, so that every use of it is cleared with the store's catalogue. */
export class ArchiveGate {
  private readonly settings: Settings;
  private readonly listing: Listing;
  private latest: { recorded: Recorded; stored: Stored } | undefined = undefined;

  constructor(settings: Settings) {
    const { store, prefix, periods, retain, hasher, now } = settings;
    const { per, zone } = periods;
    // Comparing two zones takes milliseconds.
    const answers = new Map([[zone.name, true]]);
    function isOwnZone(name: string): boolean {
      if (!answers.has(name)) {
        const other = storedTimeZone(name);
        answers.set(name, other !== undefined && isSameZone(zone, other));
      }
      return answers.get(name) === true;
    }
    this.settings = settings;
    const unusual = !sameHasher(hasher, murmur64a()) && { hasher: describeHasher(hasher) };
    const entry = { kind: "visitors" as const, prefix, per, timeZone: zone.name, retain, ...unusual };
    this.listing = new Listing(store, entry, now, isOwnZone);
  }

  async toRead(): Promise<Stored> {
    return this.open(await this.listing.beforeRead());
  }

  /** Also for deleting. */
  async toScan(): Promise<Stored> {
    return this.open(await this.listing.beforeScan());
  }

  /** To prune by a shorter `retain` than the recorded one is to shorten that, or readers would count what is gone as 0. */
  async toPrune(): Promise<Stored> {
    const { retain = Infinity } = this.settings;
    const cutsInto = (recorded: Recorded): boolean => retain < recorded.retain && recorded.retain !== Infinity;
    let recorded = await this.listing.beforeScan();
    if (cutsInto(recorded)) recorded = await this.listing.beforeWrite();
    if (!cutsInto(recorded)) return this.open(recorded);
    throw incompatible(
      `Another counter has since recorded a retain of ${formatDuration(recorded.retain)}, so this one may not prune ` +
        `by its own ${formatDuration(retain)}.`,
    );
  }

  async toWrite(): Promise<Stored> {
    return this.open(await this.listing.beforeWrite());
  }

  private open(recorded: Recorded): Stored {
    if (this.latest?.recorded === recorded) return this.latest.stored;
    const { store, prefix, periods, retain = Infinity, hasher } = this.settings;
    const { zone } = periods;
    const synonyms = recorded.timeZones.flatMap((name) =>
      name === zone.name ? [] : (storedTimeZone(name)?.otherNames ?? []),
    );
    const keys = new StoreKeys(prefix, periods.per, [
      ...recorded.timeZones,
      zone.name,
      ...zone.otherNames,
      ...synonyms,
    ]);
    const stored = {
      archive: new VisitArchive(store, keys, hasher),
      retention: new Retention(Math.min(retain, recorded.retain)),
    };
    this.latest = { recorded, stored };
    return stored;
  }
}
