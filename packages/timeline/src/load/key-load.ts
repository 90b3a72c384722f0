import type { Change } from "@pds/storage";
import type { Archive } from "../store/archive";
import type { Ledger } from "../store/ledger";

/** A ledger with this many sources is swept of those that are finished. */
const CROWDED = 32;

/** One `add` that a row made. */
export interface RowAdd<Sketch> {
  readonly row: number;
  addTo(sketch: Sketch): void;
}

/** Each source's `done`, as read from its cursor. */
export type Progress = ReadonlyMap<bigint, number>;

/**
 * What a stretch of rows gives one key. The key's ledger says up to which row it has the source, and only later ones are
 * added, so loaders need not agree on where their stretches end.
 *
 * A source leaves a ledger only once its cursor is past those rows. A slow loader may not have heard of that, so one that
 * finds a swept ledger without its source reads the cursor before it writes.
 */
export class KeyLoad<Sketch> {
  readonly key: string;
  readonly ttl: number | undefined;
  /** In order of row. */
  readonly adds: RowAdd<Sketch>[] = [];
  /** The ledger that made the last try write nothing until cursors have been read. */
  doubt: Ledger | undefined = undefined;
  private cleared: { sweeps: number; progress: Progress } | undefined = undefined;

  constructor(key: string, ttl: number | undefined) {
    this.key = key;
    this.ttl = ttl;
  }

  /** Takes what the cursors said after the doubt arose. */
  clear(progress: Progress): void {
    this.cleared = { sweeps: this.doubt?.sweeps ?? 0, progress };
  }

  /** `done` is the source's own progress. */
  change(archive: Archive<Sketch>, source: bigint, done: number): Change {
    const { key, ttl } = this;
    const { kind } = archive;
    if (kind.isIdempotent) return { key, ttl, apply: archive.merging(key, this.addFrom(done, kind.empty())) };
    const apply: Change["apply"] = (current) => {
      const ledger = archive.ledgerOf(key, current);
      const had = ledger.loads.get(source);
      this.doubt = had === undefined && this.needsCursors(ledger) ? ledger : undefined;
      const from = Math.max(done, had ?? 0);
      const end = this.adds[this.adds.length - 1].row + 1;
      if (this.doubt || from >= end) return undefined;
      if (had === undefined && ledger.loads.size >= CROWDED) this.sweep(ledger);
      ledger.loads.set(source, end);
      return ledger.around(kind.encode(this.addFrom(from, current ? archive.sketchOf(key, current) : kind.empty())));
    };
    return { key, ttl, apply };
  }

  private needsCursors({ sweeps, loads }: Ledger): boolean {
    return this.cleared ? sweeps !== this.cleared.sweeps : sweeps > 0 || loads.size >= CROWDED;
  }

  private sweep(ledger: Ledger): void {
    const finished = [...ledger.loads].filter(([source, rows]) => rows <= (this.cleared?.progress.get(source) ?? 0));
    for (const [source] of finished) ledger.loads.delete(source);
    if (finished.length > 0) ledger.sweeps++;
  }

  private addFrom(from: number, sketch: Sketch): Sketch {
    for (const add of this.adds) if (add.row >= from) add.addTo(sketch);
    return sketch;
  }
}
