import type { Period } from "@pds/calendar";
import { normalizeKey, type Pacer } from "@pds/core";
import type { Selection } from "../read/selection";
import type { SketchKind } from "../sketch-kind";
import type { Delivery } from "./delivery";

/** Some of what one page has had in one period, and the store has not acknowledged. */
export interface Pending<Sketch> {
  readonly page: string;
  readonly period: Period;
  readonly sketch: Sketch;
  /** Set when a flush seals the sketch, which then never changes, so that a retry sends just what the first try did. */
  delivery: Delivery | undefined;
  /** The page's sealed entry, if this one was opened behind it. That has to be written first. */
  earlier: Pending<Sketch> | undefined;
  /** What it has been counted for in the buffer's size. */
  bytes: number;
}

/** The heap that an entry and its slot in the map take, besides its sketch. */
const ENTRY_BYTES = 160;

type Pages<Sketch> = Map<string, Pending<Sketch>>;

/** An entry, with the one before it. */
export function withEarlier<Sketch>(entry: Pending<Sketch>): Pending<Sketch>[] {
  return entry.earlier ? [entry.earlier, entry] : [entry];
}

async function groupedByPage<Sketch>(
  pacer: Pacer,
  snapshots: Pending<Sketch>[][],
): Promise<Map<string, Pending<Sketch>[]>> {
  const entriesByPage = new Map<string, Pending<Sketch>[]>();
  for (const snapshot of snapshots) {
    await pacer.map(snapshot, (entry) => {
      const entries = entriesByPage.get(entry.page);
      if (entries) entries.push(entry);
      else entriesByPage.set(entry.page, [entry]);
    });
  }
  return entriesByPage;
}

/** What waits for the store. An entry stays here until it is written, so reads see it and a failure loses nothing. */
export class PendingBuffer<Sketch> {
  bytes = 0;
  private readonly kind: SketchKind<Sketch>;
  private readonly maxBytes: number;
  /** Each page's latest entry. */
  private readonly pagesByPeriod = new Map<string, Pages<Sketch>>();
  /** Nearly every add is in the same period as the last. */
  private recent: { period: Period; pages: Pages<Sketch> } | undefined = undefined;

  constructor(kind: SketchKind<Sketch>, maxBytes: number) {
    this.kind = kind;
    this.maxBytes = maxBytes;
  }

  /** The page's latest entry, which may be sealed. */
  find(page: string, period: Period): Pending<Sketch> | undefined {
    if (this.recent?.period !== period) {
      const pages = this.pagesByPeriod.get(period.label);
      if (!pages) return undefined;
      this.recent = { period, pages };
    }
    return this.recent.pages.get(page);
  }

  /** Finds or makes an entry that can be added to. Undefined if the buffer is full, and the page is not in it. */
  open(key: string, period: Period): Pending<Sketch> | undefined {
    const page = normalizeKey(key);
    const earlier = this.find(page, period);
    if (earlier ? !earlier.delivery : this.bytes >= this.maxBytes) return earlier;
    const entry = { page, period, sketch: this.kind.empty(), delivery: undefined, earlier, bytes: 0 };
    this.place(entry);
    return entry;
  }

  measure(entry: Pending<Sketch>): void {
    const bytes = ENTRY_BYTES + 2 * entry.page.length + this.kind.sizeOf(entry.sketch);
    this.bytes += bytes - entry.bytes;
    entry.bytes = bytes;
  }

  /** False once the entry has been written or deleted. Its page may have a new one by then. */
  holds(entry: Pending<Sketch>): boolean {
    const latest = this.find(entry.page, entry.period);
    return latest === entry || latest?.earlier === entry;
  }

  /** Removes the entry, and any before it. */
  remove(entry: Pending<Sketch>): void {
    if (!this.holds(entry)) return;
    if (entry.earlier) this.remove(entry.earlier);
    if (entry.delivery) entry.delivery.isOver = true;
    this.bytes -= entry.bytes;
    const { label } = entry.period;
    const pages = this.pagesByPeriod.get(label);
    const latest = pages?.get(entry.page);
    if (latest?.earlier === entry) latest.earlier = undefined;
    else pages?.delete(entry.page);
    if (pages?.size === 0) {
      this.pagesByPeriod.delete(label);
      this.recent = undefined;
    }
  }

  /** Takes out the pages' entries in these periods, or in all. */
  take(selection: Selection, periods?: readonly Period[]): Pending<Sketch>[] {
    const { named } = selection;
    const taken: Pending<Sketch>[] = [];
    for (const entries of this.mapsOf(periods)) {
      const fewer = named && named.size < entries.size ? named : entries;
      for (const page of fewer.keys()) {
        const entry = entries.get(page);
        if (!entry || !selection.has(page)) continue;
        taken.push(...withEarlier(entry));
        this.remove(entry);
      }
    }
    return taken;
  }

  /** Undoes `take`. The pages may have been added to since, but none of that has been sealed. */
  putBack(taken: readonly Pending<Sketch>[]): void {
    for (const entry of taken) {
      const latest = this.find(entry.page, entry.period);
      entry.bytes = 0;
      if (entry.delivery) entry.delivery.isOver = false;
      if (!latest || latest.delivery) {
        entry.earlier = latest;
        this.place(entry);
      } else if (entry.delivery) {
        latest.earlier = entry;
        this.measure(entry);
      } else {
        this.kind.merge(latest.sketch, entry.sketch);
        this.measure(latest);
      }
    }
  }

  /** Each page's entries in these periods, as they are when this is called. */
  byPage(pacer: Pacer, periods: readonly Period[]): Promise<Map<string, Pending<Sketch>[]>> {
    const snapshots = this.mapsOf(periods).map((entries) => {
      const snapshot = [...entries.values()];
      for (const { earlier } of entries.values()) if (earlier) snapshot.push(earlier);
      return snapshot;
    });
    return groupedByPage(pacer, snapshots);
  }

  /** The latest entries, a page at a time and the pages sorted. A B-tree takes neighbouring keys far faster than scattered ones. */
  async inKeyOrder(pacer: Pacer): Promise<Iterable<Pending<Sketch>>> {
    const entriesByPage = await groupedByPage(
      pacer,
      this.mapsOf(undefined).map((entries) => [...entries.values()]),
    );
    const pages = await pacer.sorted(entriesByPage.keys());
    function* inOrder(): Iterable<Pending<Sketch>> {
      for (const page of pages) {
        yield* entriesByPage.get(page) ?? [];
        // What has been written can then be collected while the flush goes on.
        entriesByPage.delete(page);
      }
    }
    return inOrder();
  }

  pagesIn(periods: readonly Period[]): string[] {
    return this.mapsOf(periods).flatMap((entries) => [...entries.keys()]);
  }

  private place(entry: Pending<Sketch>): void {
    const { label } = entry.period;
    this.pagesByPeriod.set(label, (this.pagesByPeriod.get(label) ?? new Map()).set(entry.page, entry));
    this.measure(entry);
  }

  private mapsOf(periods: readonly Period[] | undefined): Pages<Sketch>[] {
    if (!periods) return [...this.pagesByPeriod.values()];
    return periods.map(({ label }) => this.pagesByPeriod.get(label)).filter((entries) => entries !== undefined);
  }
}
