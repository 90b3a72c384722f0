import { batchesOf, Pacer } from "@pds/core";
import { type Archive, BATCH } from "../store/archive";
import type { Pending } from "../write/buffer";

/** A key of the store, and its value once that has been read. */
interface Stored<Sketch> {
  readonly key: string;
  value?: Uint8Array | (() => Sketch);
}

/** Where to find what one page had in one period. */
export interface Slot<Sketch> {
  /** Which of the question's answers it belongs to. */
  readonly group: number;
  /** Its period's place among those of the scan that found it. */
  readonly period?: number;
  stored: readonly Stored<Sketch>[];
  /** Taken before the keys are read: a flush may move an entry out of the buffer after the store has answered. */
  buffered: readonly Pending<Sketch>[];
}

/** Merges what is buffered and what is stored, and counts what is in both once. */
export class Reader<Sketch> {
  private readonly archive: Archive<Sketch>;

  constructor(archive: Archive<Sketch>) {
    this.archive = archive;
  }

  /**
   * Gives `take` the union of each group, in order and to keep. The slots come in order of group.
   * `observe` sees each slot's sketch on its way, and may neither change nor keep it.
   */
  async forEachUnion(
    groups: number,
    slots: Iterable<Slot<Sketch>>,
    take: (union: Sketch, group: number) => void,
    observe?: (sketch: Sketch, period: number) => void,
  ): Promise<void> {
    let union: Sketch | undefined;
    let groupsDone = 0;
    const finishBefore = (group: number): void => {
      while (groupsDone < group) {
        take(union ?? this.archive.kind.empty(), groupsDone++);
        union = undefined;
      }
    };
    await this.forEachSketch(slots, (sketch, { group, period }) => {
      if (sketch !== undefined && period !== undefined) observe?.(sketch, period);
      finishBefore(group);
      union = this.joined(union, sketch);
    });
    finishBefore(groups);
  }

  /** Merges each slot into its group's place in `unions`. The slots come in any order. */
  gather(slots: Iterable<Slot<Sketch>>, unions: (Sketch | undefined)[]): Promise<void> {
    return this.forEachSketch(slots, (sketch, { group }) => {
      unions[group] = this.joined(unions[group], sketch);
    });
  }

  /** Memory holds two batches of values and one open sketch, however many there are. */
  private async forEachSketch(
    slots: Iterable<Slot<Sketch>>,
    take: (sketch: Sketch | undefined, slot: Slot<Sketch>) => void,
  ): Promise<void> {
    const { archive } = this;
    const pacer = new Pacer();
    for await (const batch of this.fetched(slots)) {
      await pacer.map(batch, (slot) => {
        const { stored, buffered } = slot;
        let sketch: Sketch | undefined;
        let unwritten = buffered;
        for (const { key, value } of stored) {
          if (!value) continue;
          const isOpener = typeof value === "function";
          sketch = this.joined(sketch, isOpener ? value() : archive.sketchOf(key, value));
          if (!isOpener && unwritten.length > 0) unwritten = this.missingFrom(key, value, unwritten);
        }
        for (const entry of unwritten) {
          sketch ??= archive.kind.empty();
          archive.kind.merge(sketch, entry.sketch);
        }
        take(sketch, slot);
      });
    }
  }

  /** Each batch is asked for before the last is handed over, so that a server works while this process does. */
  private async *fetched(slots: Iterable<Slot<Sketch>>): AsyncIterable<Slot<Sketch>[]> {
    const fetch = async (batch: Slot<Sketch>[]): Promise<Slot<Sketch>[]> => {
      const wanted: Stored<Sketch>[] = [];
      for (const { stored } of batch) for (const each of stored) if (!each.value) wanted.push(each);
      const values = await this.archive.read(wanted.map(({ key }) => key));
      for (const [i, each] of wanted.entries()) each.value = values[i];
      return batch;
    };
    let previous: Promise<Slot<Sketch>[]> | undefined;
    for (const batch of batchesOf(slots, BATCH)) {
      const fetching = fetch(batch);
      // If the one before it fails, nobody awaits this.
      fetching.catch(() => undefined);
      if (previous) yield await previous;
      previous = fetching;
    }
    if (previous) yield await previous;
  }

  /** The entries that must be added to a value. Whether the flush has heard back says nothing of this reading. */
  private missingFrom(key: string, value: Uint8Array, entries: readonly Pending<Sketch>[]): readonly Pending<Sketch>[] {
    const { archive } = this;
    if (archive.kind.isIdempotent) return entries;
    return entries.filter(
      ({ delivery }) => delivery?.key !== key || delivery.fateIn(archive.ledgerOf(key, value)) === "missing",
    );
  }

  /** It takes both for its own. */
  private joined(first: Sketch | undefined, second: Sketch | undefined): Sketch | undefined {
    if (first !== undefined && second !== undefined) this.archive.kind.merge(first, second);
    return first ?? second;
  }
}
