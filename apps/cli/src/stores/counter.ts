// Which of a store's counters the flags mean. What they leave out is taken from the store.

import { fitsWithin, isSameZone, PERS, type Per, splitKeyEnd, storedTimeZone, type TimeZone } from "@pds/calendar";
import { formatDuration, normalizeKey } from "@pds/core";
import { UsageError } from "@pds/input";
import type { Store } from "@pds/storage";
import { entriesIfAllowed, keysWithRepeats } from "@pds/storage/internal";
import { zoneFromOption } from "../aggregating/zones";
import { warn } from "../printing/output";

export interface CounterOptions {
  prefix: string;
  per?: Per;
  timeZone?: string;
  /** In milliseconds, or Infinity. */
  retain?: number;
}

/** The page that rows are counted under without --by. */
export const WHOLE_SITE = "all";

export interface Counter {
  readonly per: Per;
  readonly zone: TimeZone;
  /** Undefined unless the catalogue has the counter. */
  readonly recordedRetain?: number;
  /** Undefined for the default. */
  readonly hasher?: string;
}

export function describeRetain(retain: number): string {
  return retain === Infinity ? "forever" : formatDuration(retain);
}

function distinct<T>(values: readonly T[], isSame: (a: T, b: T) => boolean): T[] {
  return values.filter((value, i) => values.findIndex((other) => isSame(value, other)) === i);
}

/** The counter that each key under the prefix belongs to. Keys of one counter share one object. */
export async function* keysByCounter(
  store: Store,
  prefix: string,
): AsyncIterable<{ key: string; label: string; counter: Counter }> {
  const counters = new Map<string, Counter | undefined>();
  for await (const key of keysWithRepeats(store, `${prefix}:`)) {
    const end = splitKeyEnd(key.slice(prefix.length + 1));
    if (!end) continue;
    const name = `${end.per} ${end.zoneName}`;
    if (!counters.has(name)) {
      const zone = storedTimeZone(end.zoneName);
      counters.set(name, zone && { per: end.per, zone });
    }
    const counter = counters.get(name);
    if (counter) yield { key, label: end.label, counter };
  }
}

export function isSameCounter(first: Counter, second: Counter): boolean {
  return first.per === second.per && isSameZone(first.zone, second.zone);
}

/** The counters under one prefix of a store, set against the flags. */
export class CounterChoice {
  private readonly options: CounterOptions;
  private readonly prefix: string;
  private readonly givenZone: TimeZone | undefined;

  /** It checks the flags, before any connection is made. */
  constructor(options: CounterOptions) {
    this.options = options;
    this.prefix = normalizeKey(options.prefix);
    this.givenZone = options.timeZone === undefined ? undefined : zoneFromOption(options.timeZone, warn);
  }

  /** The counter to load, which may be new. */
  async toWrite(store: Store): Promise<Counter> {
    const counters = await this.candidates(store);
    const per = this.options.per ?? this.onlyPer(counters);
    const alike = counters.filter((counter) => counter.per === per);
    if (alike.length > 0) return this.pick(alike);
    return { per, zone: this.givenZone ?? this.onlyZone(counters), recordedRetain: this.inheritedRetain(counters) };
  }

  /** The counter to ask. Its periods may be shorter than --per, and fit into those. */
  async toAsk(store: Store): Promise<Counter> {
    const counters = await this.candidates(store);
    const per = this.options.per ?? this.onlyPer(counters);
    const fitting = counters.filter((counter) => fitsWithin(counter.per, per));
    const longest = PERS.findLast((length) => fitting.some((counter) => counter.per === length));
    if (longest) return this.pick(fitting.filter((counter) => counter.per === longest));
    const { prefix, givenZone } = this;
    const wanted = `--prefix ${prefix}${this.options.per ? ` --per ${per}` : ""}${givenZone ? ` --time-zone ${givenZone.name}` : ""}`;
    if (counters.length > 0)
      throw new UsageError(`the store has no counter for ${wanted}, only by ${this.persOf(counters).join(" and ")}`);
    const others = new Set(
      (await entriesIfAllowed(store, `${prefix}:`)).flatMap((entry) => (entry.kind === "visitors" ? entry.prefix : [])),
    );
    const advice = others.size > 0 ? `Its prefixes are ${[...others].join(", ")}` : "Check --store and --table too";
    throw new UsageError(`the store has no counter for ${wanted}. ${advice}`);
  }

  /** Those in the catalogue, and if they cannot be what is meant, those that have keys from before it. */
  private async candidates(store: Store): Promise<Counter[]> {
    const { per } = this.options;
    const { givenZone } = this;
    const isInZone = ({ zone }: Counter): boolean => !givenZone || isSameZone(zone, givenZone);
    const recorded = await this.recordedIn(store);
    const inZone = recorded.filter(isInZone);
    const ofPer = recorded.filter((counter) => counter.per === per);
    const meant = ofPer.length > 0 ? ofPer : recorded;
    const isAgainstRecord = meant.length > 0 && !meant.some(isInZone);
    if (!isAgainstRecord && inZone.some((counter) => per === undefined || counter.per === per)) return inZone;
    const likeliest = { per: per ?? "day", zone: givenZone ?? recorded[0]?.zone ?? zoneFromOption("UTC", warn) };
    const unrecorded = (await this.unrecordedIn(store, likeliest)).filter(isInZone);
    if (isAgainstRecord && !unrecorded.some((counter) => ofPer.length === 0 || counter.per === per)) {
      const zones = [...new Set(meant.map(({ zone }) => zone.name))].join(" and ");
      throw new UsageError(
        `--time-zone is ${this.options.timeZone}, but the store has ${this.prefix} in ${zones}. Leave it out`,
      );
    }
    return distinct([...inZone, ...unrecorded], isSameCounter);
  }

  private async recordedIn(store: Store): Promise<Counter[]> {
    const entries = await entriesIfAllowed(store, `${this.prefix}:`);
    return entries.flatMap(({ kind, prefix, per, timeZone = "UTC", retain = Infinity, hasher }) => {
      if (kind !== "visitors" || prefix !== this.prefix || !per) return [];
      return { per, zone: storedTimeZone(timeZone) ?? zoneFromOption(timeZone, warn), recordedRetain: retain, hasher };
    });
  }

  /** The scan ends at the first key of the likeliest, which spares a large store the rest. */
  private async unrecordedIn(store: Store, likeliest: Counter): Promise<Counter[]> {
    const found = new Set<Counter>();
    for await (const { counter } of keysByCounter(store, this.prefix)) {
      if (counter.per === likeliest.per && counter.zone.name === likeliest.zone.name) return [counter];
      found.add(counter);
    }
    return [...found];
  }

  /** For a new length of period that is given no --retain. */
  private inheritedRetain(counters: readonly Counter[]): number | undefined {
    if (this.options.retain !== undefined) return undefined;
    const retains = [...new Set(counters.flatMap(({ recordedRetain }) => recordedRetain ?? []))];
    if (retains.length <= 1) return retains[0];
    throw new UsageError(
      `the store keeps ${this.prefix} for ${retains.map(describeRetain).join(" and ")}. Pass --retain`,
    );
  }

  private persOf(counters: readonly Counter[]): Per[] {
    return PERS.filter((per) => counters.some((counter) => counter.per === per));
  }

  private onlyPer(counters: readonly Counter[]): Per {
    const pers = this.persOf(counters);
    if (pers.length === 0 || pers.includes("day")) return "day";
    if (pers.length === 1) return pers[0];
    throw new UsageError(`the store has ${this.prefix} by ${pers.join(" and ")}. Pass --per`);
  }

  private onlyZone(counters: readonly Counter[]): TimeZone {
    const zones = distinct(
      counters.map(({ zone }) => zone),
      isSameZone,
    );
    if (zones.length <= 1) return zones[0] ?? zoneFromOption("UTC", warn);
    throw new UsageError(
      `the store has ${this.prefix} in ${zones.map(({ name }) => name).join(" and ")}. Pass --time-zone`,
    );
  }

  /** One of counters that share a length of period. */
  private pick(counters: readonly Counter[]): Counter {
    const storedZone = this.onlyZone(counters);
    const [{ per, recordedRetain, hasher }] = counters;
    const { retain } = this.options;
    if (hasher)
      throw new UsageError(`the store has ${this.prefix} under ${hasher}, and pds has only the default hasher`);
    // Without an entry, only the name that the keys have finds them.
    const zone = (recordedRetain !== undefined && this.givenZone) || storedZone;
    if (retain !== undefined && recordedRetain !== undefined && retain !== recordedRetain) {
      throw new UsageError(
        `--retain is ${describeRetain(retain)}, but the store keeps ${this.prefix} with a retain of ${describeRetain(recordedRetain)}. Leave it out`,
      );
    }
    return { per, zone, recordedRetain };
  }
}
