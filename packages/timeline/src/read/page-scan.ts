import type { Period } from "@pds/calendar";
import { Pacer } from "@pds/core";
import type { Archive } from "../store/archive";
import type { PendingBuffer } from "../write/buffer";
import type { Slot } from "./reader";

/** About 250,000 pages. More are taken in shares of this size, each with a scan of its own. */
export const SHARE_BYTES = 64 * 2 ** 20;
/** The heap that a page takes besides its name, and that each of its keys does. */
const PAGE_BYTES = 220;
const KEY_BYTES = 10;

/** The heap that a value takes besides its bytes, if it came with its key. Those past the share's budget are read later. */
const VALUE_BYTES = 150;

/** A page's keys, each as a number that tells its period and spelling, and the values that came with them. */
interface PageKeys {
  readonly keys: number[];
  values: (Uint8Array | undefined)[] | undefined;
}

/**
 * The pages in one stretch of the alphabet, with the keys that each has. A store lists keys in any order, so a page's are
 * known only when the scan ends. The stretch is halved whenever it outgrows its memory.
 */
class Share {
  readonly keysByPage = new Map<string, PageKeys>();
  /** The first page that is left for the next share. */
  end: string | undefined = undefined;
  private readonly start: string;
  private readonly maxBytes: number;
  private bytes = 0;
  private valueBytes = 0;

  constructor(start: string, maxBytes: number) {
    this.start = start;
    this.maxBytes = maxBytes;
  }

  get wantsValues(): boolean {
    return this.valueBytes < this.maxBytes;
  }

  holds(page: string): boolean {
    return page >= this.start && (this.end === undefined || page < this.end);
  }

  add(page: string, key: number, value: Uint8Array | undefined): void {
    if (!this.holds(page)) return;
    let known = this.keysByPage.get(page);
    if (known) {
      known.keys.push(key);
    } else {
      known = { keys: [key], values: undefined };
      this.keysByPage.set(page, known);
      this.bytes += PAGE_BYTES + 2 * page.length;
    }
    this.bytes += KEY_BYTES;
    if (!value) return;
    known.values ??= [];
    known.values[known.keys.length - 1] = value;
  }

  /** A value may be a view, which keeps those that came with it, so all are counted. */
  noteValue(key: string, value: Uint8Array): void {
    this.valueBytes += VALUE_BYTES + key.length + value.length;
  }

  async halveIfFull(): Promise<void> {
    const { keysByPage } = this;
    if (this.bytes <= this.maxBytes || keysByPage.size < 2) return;
    const pacer = new Pacer();
    const dropped = (await pacer.sorted(keysByPage.keys())).slice(keysByPage.size >> 1);
    this.end = dropped[0];
    await pacer.map(dropped, (page) => {
      this.bytes -= PAGE_BYTES + 2 * page.length + KEY_BYTES * (keysByPage.get(page)?.keys.length ?? 0);
      keysByPage.delete(page);
    });
  }
}

interface Scan<Sketch> {
  readonly buffer: PendingBuffer<Sketch>;
  readonly archive: Archive<Sketch>;
  readonly periods: readonly Period[];
  /** What the pages start with, and which of those are wanted. */
  readonly start: string;
  readonly where: (page: string) => boolean;
  readonly shareBytes: number;
}

const NOTHING: readonly never[] = [];

/**
 * The pages that have anything in the periods, sorted, a share at a time. Their slots name only keys that the store
 * lists, each once. `groupOf` is given a slot's places among the share's pages and among the periods.
 */
export async function* scanPages<Sketch>(
  { buffer, archive, periods, start, where, shareBytes }: Scan<Sketch>,
  groupOf: (page: number, period: number) => number,
): AsyncIterable<{ pages: string[]; slots: Iterable<Slot<Sketch>> }> {
  const { spellings } = archive.keys;
  const positions = new Map(periods.map(({ label }, position) => [label, position]));
  // Taken before the scan, which might miss a key that a flush then writes.
  const buffered = await buffer.byPage(new Pacer(), periods);

  async function listShare(first: string): Promise<Share> {
    const share = new Share(first, shareBytes);
    for await (const batch of archive.list(start, periods, () => share.wantsValues)) {
      for (const { key, page, label, spelling, value } of batch) {
        const position = positions.get(label);
        if (value) share.noteValue(key, value);
        if (position !== undefined && where(page)) share.add(page, position * spellings + spelling, value);
      }
      await share.halveIfFull();
    }
    return share;
  }

  function slotsOfPage(page: string, place: number, { keys, values }: PageKeys): Iterable<Slot<Sketch>> {
    const slots = new Map<number, Slot<Sketch>>();
    function slotAt(position: number): Slot<Sketch> {
      const slot = slots.get(position) ?? {
        group: groupOf(place, position),
        period: position,
        stored: [],
        buffered: NOTHING,
      };
      slots.set(position, slot);
      return slot;
    }
    for (const entry of buffered.get(page) ?? NOTHING) {
      const slot = slotAt(positions.get(entry.period.label) as number);
      slot.buffered = [...slot.buffered, entry];
    }
    for (let i = 0; i < keys.length; i++) {
      const position = Math.floor(keys[i] / spellings);
      const key = archive.keys.keyOf(page, periods[position].label, keys[i] % spellings);
      const slot = slotAt(position);
      if (!slot.stored.some((other) => other.key === key)) slot.stored = [...slot.stored, { key, value: values?.[i] }];
    }
    return slots.values();
  }

  function* slotsOf(pages: readonly string[], { keysByPage }: Share): Iterable<Slot<Sketch>> {
    for (const [place, page] of pages.entries()) {
      yield* slotsOfPage(page, place, keysByPage.get(page) ?? { keys: [], values: undefined });
    }
  }

  let first: string | undefined = "";
  while (first !== undefined) {
    const share: Share = await listShare(first);
    const onlyBuffered = [...buffered.keys()].filter(
      (page) => page.startsWith(start) && share.holds(page) && !share.keysByPage.has(page) && where(page),
    );
    const pages = await new Pacer().sorted([...share.keysByPage.keys(), ...onlyBuffered]);
    yield { pages, slots: slotsOf(pages, share) };
    first = share.end;
  }
}
