import type { Period } from "@pds/calendar";
import { asyncBatchesOf, batchesOf, decodeStored, incompatible, Pacer, sameHasher } from "@pds/core";
import { type Hasher, murmur64a } from "@pds/hash";
import type { Change, Store } from "@pds/storage";
import { keysWithRepeats, markAsMerge, registersReaderOf } from "@pds/storage/internal";
import { decodeSketch, encodeSketch } from "../sketch/codec";
import { DEFAULT_PRECISION, Registers } from "../sketch/registers";
import type { ParsedKey, StoreKeys } from "./store-keys";
import type { Visits } from "./visits";

/** Keys in one call of the store. */
export const BATCH = 1000;

/** The longest text that all the pages start with, so that one scan finds them and little else. */
function sharedStart(pages: Iterable<string>): string {
  let shared: string | undefined;
  for (const page of pages) {
    shared ??= page;
    let length = 0;
    while (length < shared.length && shared[length] === page[length]) length++;
    shared = shared.slice(0, length);
  }
  // Half a surrogate pair is the start of no key.
  return (shared ?? "").replace(/\p{Cs}$/u, "");
}

/** A counter's sketches in its store. */
export class VisitArchive {
  readonly keys: StoreKeys;
  private readonly store: Store;
  private readonly hasher: Hasher;
  private readonly hasRedisHasher: boolean;

  constructor(store: Store, keys: StoreKeys, hasher: Hasher) {
    this.store = store;
    this.keys = keys;
    this.hasher = hasher;
    this.hasRedisHasher = sameHasher(hasher, murmur64a());
  }

  /** Reads the keys. What it returns opens the sketch at an index, so that they are never all open at once. */
  async read(keys: readonly string[]): Promise<(index: number) => Registers | undefined> {
    if (keys.length === 0) return () => undefined;
    const readRegisters = this.hasRedisHasher ? registersReaderOf(this.store) : undefined;
    const values = await (readRegisters ? readRegisters(keys) : this.store.read(keys));
    return (index) => {
      const value = values[index];
      return typeof value === "function" ? Registers.from(value()) : value && this.decode(keys[index], value);
    };
  }

  /** `ttlFor` gives undefined for a sketch that is kept for ever. */
  merge(
    sketches: readonly Visits[],
    ttlFor: (period: Period) => number | undefined,
  ): Promise<PromiseSettledResult<void>[]> {
    return this.store.update(sketches.map((visits) => this.changeFor(visits, ttlFor(visits.period))));
  }

  /** The counter's keys whose pages start with `start`, a batch at a time. A key may come twice. */
  async *list(start = ""): AsyncIterable<ParsedKey[]> {
    const pacer = new Pacer();
    for await (const batch of asyncBatchesOf(keysWithRepeats(this.store, this.keys.prefix + start), BATCH)) {
      yield await pacer.run(() => batch.flatMap((key) => this.keys.parse(key) ?? []));
    }
  }

  /** The periods in which the pages have a sketch, or any page if none is given. */
  async labelsOf(pages: ReadonlySet<string>): Promise<Set<string>> {
    const labels = new Set<string>();
    for await (const batch of this.list(sharedStart(pages))) {
      for (const { page, label } of batch) if (pages.size === 0 || pages.has(page)) labels.add(label);
    }
    return labels;
  }

  /** Deletes the pages' sketches in these periods, or in all. */
  async deletePages(pages: ReadonlySet<string>, periods: readonly Period[] | undefined): Promise<void> {
    if (!periods) {
      await this.deleteListed(sharedStart(pages), ({ page }) => pages.has(page));
      return;
    }
    const pacer = new Pacer();
    for (const batch of batchesOf(this.keysIn(pages, periods), BATCH)) await pacer.run(() => this.store.delete(batch));
  }

  /** Deletes the listed keys that `isUnwanted` picks, and returns how many. */
  async deleteListed(start: string, isUnwanted: (key: ParsedKey) => boolean): Promise<number> {
    let deleted = 0;
    for await (const batch of this.list(start)) {
      const keys = new Set(batch.filter(isUnwanted).map(({ key }) => key));
      if (keys.size > 0) await this.store.delete([...keys]);
      deleted += keys.size;
    }
    return deleted;
  }

  private *keysIn(pages: Iterable<string>, periods: readonly Period[]): Iterable<string> {
    for (const page of pages) {
      for (const { label } of periods) yield* this.keys.keysOf(page, label);
    }
  }

  private changeFor(visits: Visits, ttl: number | undefined): Change {
    const key = this.keys.keyOf(visits.page, visits.period.label);
    const apply = (current: Uint8Array | undefined): Uint8Array => {
      const stored = current && this.decode(key, current);
      stored?.merge(visits.registers);
      return encodeSketch(stored ?? visits.registers, this.hasher);
    };
    if (this.hasRedisHasher) markAsMerge(apply, visits.registers);
    return { key, ttl, apply };
  }

  private decode(key: string, bytes: Uint8Array): Registers {
    return decodeStored(key, () => {
      const registers = decodeSketch(bytes, this.hasher);
      if (registers.precision === DEFAULT_PRECISION) return registers;
      throw incompatible(`The sketch has precision ${registers.precision}, not ${DEFAULT_PRECISION}.`);
    });
  }
}
