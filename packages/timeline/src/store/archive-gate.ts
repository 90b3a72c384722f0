import { isSameZone, type Periods, storedTimeZone } from "@pds/calendar";
import { formatDuration, incompatible } from "@pds/core";
import type { Clock, Store } from "@pds/storage";
import { Listing, type Recorded } from "@pds/storage/internal";
import type { SketchKind } from "../sketch-kind";
import { Archive } from "./archive";
import { Retention } from "./retention";
import { StoreKeys } from "./store-keys";

interface Settings<Sketch> {
  readonly store: Store;
  readonly prefix: string;
  readonly periods: Periods;
  /** Undefined if the counter was given none. */
  readonly retain: number | undefined;
  readonly kind: SketchKind<Sketch>;
  readonly now: Clock;
}

/** A counter's sketches, as the store's catalogue has them. */
export interface Stored<Sketch> {
  readonly archive: Archive<Sketch>;
  /** How far back they can be trusted: the shorter of the counter's own `retain` and the recorded one. */
  readonly retention: Retention;
}

/** The only way to a counter's archive, so that every use of it is cleared with the store's catalogue. */
export class ArchiveGate<Sketch> {
  private readonly settings: Settings<Sketch>;
  private readonly listing: Listing;
  private latest: { recorded: Recorded; stored: Stored<Sketch> } | undefined = undefined;

  constructor(settings: Settings<Sketch>) {
    const { store, prefix, periods, retain, kind, now } = settings;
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
    const { kind: name, ...particulars } = kind.entry;
    const entry = { kind: name, prefix, per, timeZone: zone.name, retain, ...particulars };
    this.listing = new Listing(store, entry, now, isOwnZone);
  }

  async toRead(): Promise<Stored<Sketch>> {
    return this.open(await this.listing.beforeRead());
  }

  /** Also for deleting. */
  async toScan(): Promise<Stored<Sketch>> {
    return this.open(await this.listing.beforeScan());
  }

  /** To prune by a shorter `retain` than the recorded one is to shorten that, or readers would count what is gone as 0. */
  async toPrune(): Promise<Stored<Sketch>> {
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

  async toWrite(): Promise<Stored<Sketch>> {
    return this.open(await this.listing.beforeWrite());
  }

  private open(recorded: Recorded): Stored<Sketch> {
    if (this.latest?.recorded === recorded) return this.latest.stored;
    const { store, prefix, periods, retain = Infinity, kind } = this.settings;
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
      archive: new Archive(store, keys, kind),
      retention: new Retention(Math.min(retain, recorded.retain)),
    };
    this.latest = { recorded, stored };
    return stored;
  }
}
