import type { Period } from "@pds/calendar";
import { batchesOf, decodeStored, Pacer, sharedStart } from "@pds/core";
import type { Change, Store } from "@pds/storage";
import { type Scanned, type ScanWishes, scanKeys } from "@pds/storage/internal";
import type { Selection } from "../read/selection";
import type { ReadSketches, SketchKind } from "../sketch-kind";
import { Ledger, splitValue } from "./ledger";
import type { ParsedKey, StoreKeys } from "./store-keys";

/** Keys in one call of the store. */
export const BATCH = 1000;

/** The most texts that a store is asked to look for in each key. */
const MOST_LABEL_STARTS = 6;

export interface Listed extends ParsedKey {
  readonly key: string;
  /** If it came with the key. */
  readonly value: Uint8Array | undefined;
}

/** A few texts, as long as may be, of which every key of the periods holds one. */
function labelStarts(periods: readonly Period[]): string[] {
  let starts = periods.map(({ label }) => `:${label}`);
  while (starts.length > MOST_LABEL_STARTS) starts = [...new Set(starts.map((start) => start.slice(0, -1)))];
  return starts;
}

/** A counter's sketches in its store. */
export class Archive<Sketch> {
  readonly store: Store;
  readonly keys: StoreKeys;
  readonly kind: SketchKind<Sketch>;

  constructor(store: Store, keys: StoreKeys, kind: SketchKind<Sketch>) {
    this.store = store;
    this.keys = keys;
    this.kind = kind;
  }

  /** The values are left closed, so that they are never all open at once. */
  async read(keys: readonly string[]): ReturnType<ReadSketches<Sketch>> {
    if (keys.length === 0) return [];
    const shortcut = this.kind.shortcuts?.readerOf(this.store);
    return shortcut ? shortcut(keys) : this.store.read(keys);
  }

  sketchOf(key: string, value: Uint8Array): Sketch {
    const { kind } = this;
    return decodeStored(key, () => kind.decode(kind.isIdempotent ? value : splitValue(value).sketch));
  }

  ledgerOf(key: string, value: Uint8Array | undefined): Ledger {
    return value ? decodeStored(key, () => Ledger.decode(splitValue(value).rest)) : new Ledger();
  }

  /** The bytes of the stored sketch with `sketch` in it. */
  encodeMerged(key: string, current: Uint8Array | undefined, sketch: Sketch): Uint8Array {
    if (!current) return this.kind.encode(sketch);
    const stored = this.sketchOf(key, current);
    decodeStored(key, () => this.kind.merge(stored, sketch));
    return this.kind.encode(stored);
  }

  /** What merges an idempotent sketch into the key. */
  merging(key: string, sketch: Sketch): Change["apply"] {
    const apply: Change["apply"] = (current) => this.encodeMerged(key, current, sketch);
    this.kind.shortcuts?.markAsMerge(apply, sketch);
    return apply;
  }

  /**
   * The counter's keys whose pages start with `start`, a batch at a time. A key may come twice. Given `periods`, the store
   * may leave out the keys of others.
   */
  async *list(start = "", periods?: readonly Period[], wantsValues?: () => boolean): AsyncIterable<Listed[]> {
    const containing = periods && labelStarts(periods);
    for await (const { keys, values } of this.scan(this.keys.prefix + start, { containing, wantsValues })) {
      const listed: Listed[] = [];
      for (let i = 0; i < keys.length; i++) {
        const parsed = this.keys.parse(keys[i]);
        // The store's match may have run on into the period.
        if (parsed && parsed.page.length >= start.length)
          listed.push({
            key: keys[i],
            page: parsed.page,
            label: parsed.label,
            spelling: parsed.spelling,
            value: values?.[i],
          });
      }
      yield listed;
    }
  }

  /** Deletes the pages' sketches in these periods, or in all. */
  async deletePages(selection: Selection, periods: readonly Period[] | undefined): Promise<void> {
    if (selection.named && periods) {
      const pacer = new Pacer();
      for (const batch of batchesOf(this.keysIn(selection.named, periods), BATCH)) {
        await pacer.run(() => this.store.delete(batch));
      }
      return;
    }
    const labels = periods && new Set(periods.map(({ label }) => label));
    await this.deleteListed(selection.start, ({ page, label }) => selection.has(page) && (labels?.has(label) ?? true));
    // With nothing left to count twice, any source may be loaded afresh.
    if (selection.isEverything && !periods) await this.deleteCursors();
  }

  /** Deletes the listed keys that `isUnwanted` picks, and returns how many. */
  async deleteListed(start: string, isUnwanted: (key: Listed) => boolean): Promise<number> {
    let deleted = 0;
    for await (const batch of this.list(start)) {
      const keys = new Set(batch.filter(isUnwanted).map(({ key }) => key));
      if (keys.size > 0) await this.store.delete([...keys]);
      deleted += keys.size;
    }
    return deleted;
  }

  private async deleteCursors(): Promise<void> {
    for await (const { keys } of this.scan(sharedStart(this.keys.cursorPrefixes))) {
      const cursors = keys.filter((key) => this.keys.isCursor(key));
      if (cursors.length > 0) await this.store.delete(cursors);
    }
  }

  private async *scan(prefix: string, wishes?: ScanWishes): AsyncIterable<Scanned> {
    const pacer = new Pacer();
    for await (const batch of scanKeys(this.store, prefix, wishes)) yield await pacer.run(() => batch);
  }

  private *keysIn(pages: Iterable<string>, periods: readonly Period[]): Iterable<string> {
    for (const page of pages) {
      for (const { label } of periods) yield* this.keys.keysOf(page, label);
    }
  }
}
