// For programs that learn from the catalogue what a store holds.

import type { DateRange } from "@pds/calendar";
import { describe, incompatible } from "@pds/core";
import { type Hasher, murmur3, murmur64a, xxhash64 } from "@pds/hash";
import { UniqueCounter } from "@pds/hyperloglog";
import type { CatalogEntry, Store } from "@pds/storage";
import { entriesIfAllowed } from "@pds/storage/internal";
import type { Counter, CounterOptions, Keys } from "@pds/timeline";
import { AudienceCounter } from "./audience-counter";
import { QuantileCounter } from "./quantile-counter";
import { SumCounter } from "./sum-counter";
import { TopCounter } from "./top-counter";

const CLASSES = {
  visitors: UniqueCounter,
  sums: SumCounter,
  quantiles: QuantileCounter,
  top: TopCounter,
  audiences: AudienceCounter,
};

type Kind = keyof typeof CLASSES;

export type OpenedCounter = { [K in Kind]: { kind: K; counter: InstanceType<(typeof CLASSES)[K]> } }[Kind];

export function isCounterKind(kind: string): kind is Kind {
  return Object.hasOwn(CLASSES, kind);
}

/** From the text that `describeHasher` gives. */
async function hasherDescribed(text: string): Promise<Hasher> {
  const [, algorithm, seed] = /^(murmur64a|murmur3|xxhash64)\((0x[\da-f]{1,16})n\)$/.exec(text) ?? [];
  if (!algorithm)
    throw incompatible(`The catalogue names the hasher ${describe(text)}, which is unknown. Upgrade pds.`);
  return { murmur64a, murmur3, xxhash64 }[algorithm as Hasher["algorithm"]](BigInt(seed));
}

/**
 * The counter that an entry describes, with the hasher and sketch settings that the store has recorded for it. The entry
 * need not be in the catalogue yet. Undefined if its kind is no counter's.
 */
export async function openCounter(
  store: Store,
  { kind, prefix, per, timeZone, retain }: CatalogEntry,
  options: Pick<CounterOptions, "flushEvery" | "maxBufferBytes" | "onError" | "now"> = {},
): Promise<OpenedCounter | undefined> {
  if (!isCounterKind(kind)) return undefined;
  const entries = await entriesIfAllowed(store, `${prefix}:`);
  const alike = entries.filter(
    (entry) => entry.kind === kind && entry.prefix === prefix && entry.per === (per ?? "day"),
  );
  const recorded = alike.find((entry) => entry.timeZone === timeZone) ?? alike.at(0);
  const hasher = recorded?.hasher === undefined ? undefined : await hasherDescribed(recorded.hasher);
  const settings = { ...options, ...recorded?.settings, store, prefix, per, timeZone, retain, hasher };
  return { kind, counter: new CLASSES[kind](settings) } as OpenedCounter;
}

/** From the first to the last retained period that is stored for the keys. This scans the store's keys. */
export async function storedRange(counter: Counter, keys: Keys = { startsWith: "" }): Promise<DateRange | undefined> {
  const labels = await counter.timeline.questions.storedPeriods(keys);
  return labels.length > 0 ? { from: labels[0], to: labels.at(-1) } : undefined;
}
