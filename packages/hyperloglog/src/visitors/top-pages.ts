import type { Period } from "@pds/calendar";
import { Pacer } from "@pds/core";
import type { VisitArchive } from "./visit-archive";
import type { VisitBuffer } from "./visit-buffer";
import { type Source, VisitReader } from "./visit-reader";

/** One page's distinct visitors. */
export interface KeyCount {
  key: string;
  count: number;
}

/** Options for `top`. */
export interface TopOptions {
  /** The most pages to return. Default: 10. */
  limit?: number;
}

/** About 300,000 pages. More are taken in shares of this size, each with a scan of its own. */
const SHARE_BYTES = 64 * 2 ** 20;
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

/** The best `limit` of pages that are offered in order of key. */
class Leaders {
  private readonly limit: number;
  private rows: KeyCount[] = [];

  constructor(limit: number) {
    this.limit = limit;
  }

  offer(key: string, count: number): void {
    if (count > 0) this.rows.push({ key, count });
    if (this.rows.length > 2 * this.limit) this.rows = this.ranked();
  }

  /** The sort is stable, so ties stay in order of key. */
  ranked(): KeyCount[] {
    return this.rows.sort((a, b) => b.count - a.count).slice(0, this.limit);
  }
}

/** The pages with the most visitors in the periods. Only keys that the store lists are read. */
export async function topPages(
  buffer: VisitBuffer,
  archive: VisitArchive,
  periods: readonly Period[],
  limit: number,
  shareBytes = SHARE_BYTES,
): Promise<KeyCount[]> {
  const reader = new VisitReader(buffer, archive);
  const { spellings } = archive.keys;
  const positions = new Map(periods.map(({ label }, position) => [label, position]));
  // Taken before the scan, which might miss a key that a flush then writes.
  const buffered = await buffer.byPage(new Pacer(), periods);
  const leaders = new Leaders(limit);

  async function listShare(start: string): Promise<Share> {
    const share = new Share(start, shareBytes);
    for await (const batch of archive.list()) {
      for (const { page, label, spelling } of batch) {
        const position = positions.get(label);
        if (position !== undefined) share.add(page, position * spellings + spelling);
      }
      await share.halveIfFull();
    }
    return share;
  }

  function* sourcesOf(page: string, { keysByPage }: Share): Iterable<Source> {
    for (const { registers } of buffered.get(page) ?? []) yield registers;
    for (const key of new Set(keysByPage.get(page))) {
      yield archive.keys.keyOf(page, periods[Math.floor(key / spellings)].label, key % spellings);
    }
  }

  let start: string | undefined = "";
  while (start !== undefined) {
    const share: Share = await listShare(start);
    const onlyBuffered = [...buffered.keys()].filter((page) => share.holds(page) && !share.keysByPage.has(page));
    const pages = await new Pacer().sorted([...share.keysByPage.keys(), ...onlyBuffered]);
    await reader.forEachUnion(
      pages,
      (page) => sourcesOf(page, share),
      (union, page) => leaders.offer(page, union.count()),
    );
    start = share.end;
  }
  return leaders.ranked();
}
