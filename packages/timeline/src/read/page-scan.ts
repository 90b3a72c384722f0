import type { Period } from "@pds/calendar";
import { Pacer } from "@pds/core";
import type { Archive } from "../store/archive";
import type { Pending, PendingBuffer } from "../write/buffer";
import type { Slot } from "./reader";

/** About 300,000 pages. More are taken in shares of this size, each with a scan of its own. */
export const SHARE_BYTES = 64 * 2 ** 20;
/** The heap that a page takes besides its name, and that each of its keys does. */
const PAGE_BYTES = 180;
const KEY_BYTES = 10;

/**
 * The pages in one stretch of the alphabet, with the keys that each has. A store lists keys in any order, so a page's are
 * known only when the scan ends. The stretch is halved whenever it outgrows its memory.
 */
class Share {
  /** Each key is a number, which tells its period and spelling. */
  readonly keysByPage = new Map<string, number[]>();
  /** The first page that is left for the next share. */
  end: string | undefined = undefined;
  private readonly start: string;
  private readonly maxBytes: number;
  private bytes = 0;

  constructor(start: string, maxBytes: number) {
    this.start = start;
    this.maxBytes = maxBytes;
  }

  holds(page: string): boolean {
    return page >= this.start && (this.end === undefined || page < this.end);
  }

  add(page: string, key: number): void {
    if (!this.holds(page)) return;
    const keys = this.keysByPage.get(page);
    if (keys) keys.push(key);
    else this.keysByPage.set(page, [key]);
    this.bytes += KEY_BYTES + (keys ? 0 : PAGE_BYTES + 2 * page.length);
  }

  async halveIfFull(): Promise<void> {
    const { keysByPage } = this;
    if (this.bytes <= this.maxBytes || keysByPage.size < 2) return;
    const pacer = new Pacer();
    const dropped = (await pacer.sorted(keysByPage.keys())).slice(keysByPage.size >> 1);
    this.end = dropped[0];
    await pacer.map(dropped, (page) => {
      this.bytes -= PAGE_BYTES + 2 * page.length + KEY_BYTES * (keysByPage.get(page)?.length ?? 0);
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
    for await (const batch of archive.list(start)) {
      for (const { page, label, spelling } of batch) {
        const position = positions.get(label);
        if (position !== undefined && where(page)) share.add(page, position * spellings + spelling);
      }
      await share.halveIfFull();
    }
    return share;
  }

  function* slotsOf(pages: readonly string[], { keysByPage }: Share): Iterable<Slot<Sketch>> {
    for (const [place, page] of pages.entries()) {
      const keysByPeriod = new Map<number, string[]>();
      const inBuffer = new Map<number, Pending<Sketch>[]>();
      for (const entry of buffered.get(page) ?? NOTHING) {
        const position = positions.get(entry.period.label) as number;
        inBuffer.set(position, [...(inBuffer.get(position) ?? NOTHING), entry]);
        keysByPeriod.set(position, []);
      }
      for (const listed of keysByPage.get(page) ?? NOTHING) {
        const position = Math.floor(listed / spellings);
        const key = archive.keys.keyOf(page, periods[position].label, listed % spellings);
        const keys = keysByPeriod.get(position);
        if (!keys) keysByPeriod.set(position, [key]);
        else if (!keys.includes(key)) keys.push(key);
      }
      for (const [position, keys] of keysByPeriod) {
        yield { group: groupOf(place, position), keys, buffered: inBuffer.get(position) ?? NOTHING };
      }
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
