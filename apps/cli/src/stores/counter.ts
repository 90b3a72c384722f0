// Which of a store's counters the flags mean. What they leave out is taken from the store.

import { isCounterKind, type OpenedCounter } from "@pds/analytics/internal";
import { fitsWithin, isSameZone, PERS, type Per, splitKeyEnd, storedTimeZone, type TimeZone } from "@pds/calendar";
import { formatDuration, normalizeKey } from "@pds/core";
import { UsageError } from "@pds/input";
import type { Store } from "@pds/storage";
import { entriesIfAllowed, keysWithRepeats } from "@pds/storage/internal";
import { zoneFromOption } from "../aggregating/zones";
import { warn } from "../printing/output";

export interface CounterOptions {
  per?: Per;
  timeZone?: string;
  /** In milliseconds, or Infinity. */
  retain?: number;
}

export type Kind = OpenedCounter["kind"];

/** What a store's counters of several lengths of period and zones may share. */
interface Name {
  readonly kind: Kind;
  readonly prefix: string;
}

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

/** The kind of counter that the catalogue has under a prefix, if it has any. */
export async function kindUnder(store: Store, prefix: string): Promise<Kind | undefined> {
  const entries = (await entriesIfAllowed(store, `${prefix}:`)).filter(
    (entry) => entry.prefix === normalizeKey(prefix),
  );
  return entries.map(({ kind }) => kind).find(isCounterKind);
}

/** The flags, set against what a store has. */
export class CounterChoice {
  private readonly options: CounterOptions;
  private readonly givenZone: TimeZone | undefined;

  /** It checks the flags, before any connection is made. */
  constructor(options: CounterOptions) {
    this.options = options;
    this.givenZone = options.timeZone === undefined ? undefined : zoneFromOption(options.timeZone, warn);
  }

  /** The zone of a counter for which the store has none. */
  get zoneOfNew(): TimeZone {
    return this.givenZone ?? zoneFromOption("UTC", warn);
  }

  /** The counter to load, which may be new. It has no zone if neither the flags nor the store give it one. */
  async toWrite(store: Store, name: Name): Promise<Omit<Counter, "zone"> & { zone?: TimeZone }> {
    const stored = await kindUnder(store, name.prefix);
    if (stored !== undefined && stored !== name.kind) {
      throw new UsageError(
        `the store has ${name.prefix} as ${stored}, so it cannot take ${name.kind}. Give another name`,
      );
    }
    return new PrefixChoice(this.options, this.givenZone, name).toWrite(store);
  }

  /** The counter to ask. Its periods may be shorter than --per, and fit into those. `asGiven` names it in a message. */
  toAsk(store: Store, name: Name, asGiven: string): Promise<Counter> {
    return new PrefixChoice(this.options, this.givenZone, name).toAsk(store, asGiven);
  }
}

/** The same, under one prefix. */
class PrefixChoice {
  private readonly options: CounterOptions;
  private readonly givenZone: TimeZone | undefined;
  private readonly kind: Kind;
  private readonly prefix: string;

  constructor(options: CounterOptions, givenZone: TimeZone | undefined, { kind, prefix }: Name) {
    this.options = options;
    this.givenZone = givenZone;
    this.kind = kind;
    this.prefix = normalizeKey(prefix);
  }

  async toWrite(store: Store): ReturnType<CounterChoice["toWrite"]> {
    const counters = await this.candidates(store);
    const per = this.options.per ?? this.onlyPer(counters);
    const alike = counters.filter((counter) => counter.per === per);
    const hasher = this.kind === "visitors" && alike[0]?.hasher;
    if (hasher)
      throw new UsageError(`the store has ${this.prefix} under ${hasher}, and import has only the default hasher`);
    if (alike.length > 0) return this.pick(alike);
    const zone = this.givenZone ?? (counters.length > 0 ? this.onlyZone(counters) : undefined);
    return { per, zone, recordedRetain: this.inheritedRetain(counters) };
  }

  async toAsk(store: Store, asGiven: string): Promise<Counter> {
    const counters = await this.candidates(store);
    const per = this.options.per ?? this.onlyPer(counters);
    const fitting = counters.filter((counter) => fitsWithin(counter.per, per));
    const longest = PERS.findLast((length) => fitting.some((counter) => counter.per === length));
    if (longest) return this.pick(fitting.filter((counter) => counter.per === longest));
    const { prefix, givenZone } = this;
    const wanted = `${asGiven}${this.options.per ? ` --per ${per}` : ""}${givenZone ? ` --time-zone ${givenZone.name}` : ""}`;
    if (counters.length > 0)
      throw new UsageError(`the store has no counter for ${wanted}, only by ${this.persOf(counters).join(" and ")}`);
    const entries = (await entriesIfAllowed(store, `${prefix}:`)).filter(({ kind }) => isCounterKind(kind));
    const namesake = entries.find((entry) => entry.prefix === prefix && entry.kind !== this.kind);
    if (namesake) throw new UsageError(`the store has ${prefix} as ${namesake.kind}. Ask it with pds query`);
    const others = new Set(entries.map((entry) => entry.prefix));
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
      if (kind !== this.kind || prefix !== this.prefix || !per) return [];
      return { per, zone: storedTimeZone(timeZone) ?? zoneFromOption(timeZone, warn), recordedRetain: retain, hasher };
    });
  }

  /** The scan ends at the first key of the likeliest, which spares a large store the rest. */
  private async unrecordedIn(store: Store, likeliest: Counter): Promise<Counter[]> {
    // Only visitors were counted before there was a catalogue.
    const kind = await kindUnder(store, this.prefix);
    if (this.kind !== "visitors" || (kind ?? "visitors") !== "visitors") return [];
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

  /** Of at least one counter. */
  private onlyZone(counters: readonly Counter[]): TimeZone {
    const zones = distinct(
      counters.map(({ zone }) => zone),
      isSameZone,
    );
    if (zones.length === 1) return zones[0];
    throw new UsageError(
      `the store has ${this.prefix} in ${zones.map(({ name }) => name).join(" and ")}. Pass --time-zone`,
    );
  }

  /** One of counters that share a length of period. */
  private pick(counters: readonly Counter[]): Counter {
    const storedZone = this.onlyZone(counters);
    const [{ per, recordedRetain }] = counters;
    const { retain } = this.options;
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
