/** Something that was read from the store, and when. */
export interface Reading<T> {
  readonly value: T;
  readonly readAt: number;
}

/** An answer is kept for this many times as long as it took, so a small store is always fresh and a large one is spared. */
const KEPT_PER_COST = 50;
const SHORTEST_KEPT = 5000;
const LONGEST_KEPT = 300_000;

const MOST_BYTES = 64 * 2 ** 20;
/** The heap that an entry takes, besides its name and value. */
const ENTRY_BYTES = 300;

interface Entry {
  readonly reading: Promise<Reading<unknown>>;
  /** Infinity while it is being read. */
  expiresAt: number;
  bytes: number;
}

export interface Terms<T> {
  /** The heap that a value takes. */
  sizeOf(value: T): number;
  /** What its cost is multiplied by. Default: 1. */
  worth?: number;
  /** The longest that it may be kept, in milliseconds. */
  atMost?: number;
}

/** Recent readings by name, in bounded memory. Those who ask for one that is under way share it, and a failure is not kept. */
export class Memo {
  /** The least recently used is first. */
  private readonly entries = new Map<string, Entry>();
  private bytes = 0;

  /** With `wantsFresh`, only a reading that is still under way will do. */
  find<T>(name: string, wantsFresh: boolean): Promise<Reading<T>> | undefined {
    const entry = this.entries.get(name);
    if (!entry) return undefined;
    this.forget(name);
    if (Date.now() >= entry.expiresAt || (wantsFresh && entry.expiresAt !== Infinity)) return undefined;
    this.entries.set(name, entry);
    this.bytes += entry.bytes;
    return entry.reading as Promise<Reading<T>>;
  }

  /** `pending` has just been started. */
  keep<T>(name: string, pending: Promise<T>, terms: Terms<T>): Promise<Reading<T>> {
    const readAt = Date.now();
    const reading = pending.then((value) => ({ value, readAt }));
    const entry: Entry = { reading, expiresAt: Infinity, bytes: 0 };
    this.forget(name);
    this.entries.set(name, entry);
    const ifStillKept = (work: () => void): void => void (this.entries.get(name) === entry && work());
    reading.then(
      ({ value }) => ifStillKept(() => this.settle(entry, readAt, 2 * name.length + terms.sizeOf(value), terms)),
      () => ifStillKept(() => this.forget(name)),
    );
    return reading;
  }

  private settle<T>(entry: Entry, readAt: number, bytes: number, { worth = 1, atMost = LONGEST_KEPT }: Terms<T>): void {
    const now = Date.now();
    entry.expiresAt = now + Math.min(atMost, Math.max(SHORTEST_KEPT, worth * KEPT_PER_COST * (now - readAt)));
    entry.bytes = ENTRY_BYTES + bytes;
    this.bytes += entry.bytes;
    for (const [name, { expiresAt }] of this.entries) {
      if (this.bytes <= MOST_BYTES && now < expiresAt) break;
      if (expiresAt !== Infinity) this.forget(name);
    }
  }

  private forget(name: string): void {
    this.bytes -= this.entries.get(name)?.bytes ?? 0;
    this.entries.delete(name);
  }
}
