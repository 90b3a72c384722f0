// Expiries: an import never changes whether a key has one, and a question never counts an expired period as empty.
import { Periods, periodOfText } from "@pds/calendar";
import { asyncBatchesOf } from "@pds/core";
import { UsageError } from "@pds/input";
import type { Change, Store } from "@pds/storage";
import { type Counter, type CounterOptions, describeRetain, isSameCounter, keysByCounter } from "./counter";

const KEYS_AT_ONCE = 1000;

async function livesOf(store: Store, keys: readonly string[]): Promise<(number | undefined)[]> {
  return (await store.expiries?.(keys)) ?? [];
}

/** The period of each of the counter's stored keys, and its remaining milliseconds. */
async function* storedLives(
  store: Store,
  prefix: string,
  wanted: Counter,
): AsyncIterable<{ label: string; life: number }> {
  const answers = new Map<Counter, boolean>();
  for await (const batch of asyncBatchesOf(keysByCounter(store, prefix), KEYS_AT_ONCE)) {
    for (const { counter } of batch) if (!answers.has(counter)) answers.set(counter, isSameCounter(counter, wanted));
    const own = batch.filter(({ counter }) => answers.get(counter));
    const keys = own.map(({ key }) => key);
    for (const [i, life] of (await livesOf(store, keys)).entries()) {
      if (life !== undefined) yield { label: own[i].label, life };
    }
  }
}

/** The longest `retain` that keys from before the catalogue show: how long after its period's end one expires. */
export async function impliedRetain(store: Store, counter: Counter, prefix: string): Promise<number> {
  const periods = new Periods(counter.per, counter.zone);
  const ends = new Map<string, number>();
  let longest = 0;
  for await (const { label, life } of storedLives(store, prefix, counter)) {
    if (life === Infinity) return Infinity;
    const end = ends.get(label) ?? periodOfText("period", label, periods).end;
    ends.set(label, end);
    longest = Math.max(longest, Date.now() + life - end);
  }
  return longest || Infinity;
}

/**
 * The `retain` to write with. Keys from before the catalogue show whether they expire, but not how long new ones should
 * live. Some of a counter's may be endless and others not, if its service was given a `retain` late.
 */
export async function retainFor(
  store: Store,
  counter: Counter,
  { prefix, retain }: CounterOptions & { prefix: string },
): Promise<number> {
  if (counter.recordedRetain !== undefined) return counter.recordedRetain;
  let isContradicted = false;
  for await (const { life } of storedLives(store, prefix, counter)) {
    const expires = life !== Infinity;
    if (retain === undefined && expires) {
      throw new UsageError(
        `keys under ${prefix} expire, and the store does not record after how long. Pass the service's --retain`,
      );
    }
    if (retain !== undefined && expires === (retain !== Infinity)) return retain;
    isContradicted = true;
  }
  if (retain === undefined || !isContradicted) return retain ?? Infinity;
  const found = retain === Infinity ? "expire. Pass the service's" : "are kept for ever. Leave it out";
  throw new UsageError(`--retain is ${describeRetain(retain)}, but the keys under ${prefix} ${found}`);
}

/** A store on which a key that is written stays as endless, or as mortal, as it was. */
export function keepingExpiries(store: Store): Store {
  function keeping(change: Change, life: number | undefined): Change {
    if (life === undefined) return change;
    return { ...change, ttl: life === Infinity ? undefined : (change.ttl ?? Math.max(1, life)) };
  }
  return {
    ...store,
    async update(changes) {
      const lives = await livesOf(
        store,
        changes.map(({ key }) => key),
      );
      return store.update(changes.map((change, i) => keeping(change, lives[i])));
    },
  };
}
