import type { Row } from "../rows";
import type { OverlapGuard } from "./guard";
import { COMPARED_ROWS, KnownStarts } from "./known-starts";

/** The guard sees this many rows past those that are written, so an overlap that begins in the last few is found first. */
const ROWS_AHEAD = 1024;

/** Parts a file's rows where a source that the counters know starts, as after `cat a b`, so each goes on from its cursor. */
export class JoinedFiles {
  /** That of the next part. Undefined after the last. */
  origin: string | undefined;
  private readonly batches: AsyncIterator<Row[]>;
  /** Read, and not yet known to be of the present part. */
  private unplaced: Row[] = [];
  private hasEnded = false;

  constructor(origin: string, batches: AsyncIterable<Row[]>) {
    this.origin = origin;
    this.batches = batches[Symbol.asyncIterator]();
  }

  /** The rows of the next part. Without a guard, all that there are. */
  async *next(guard: OverlapGuard | undefined): AsyncIterable<Row[]> {
    this.origin = undefined;
    if (!guard) {
      while (!this.hasEnded) yield await this.read();
      return;
    }
    const starts = new KnownStarts(guard);
    await starts.learnDaysOf(this.unplaced);
    const held: Row[][] = [];
    let heldRows = 0;
    for (;;) {
      const rows = this.place(guard, starts);
      guard.trail.push(rows);
      held.push(rows);
      heldRows += rows.length;
      if (this.origin !== undefined || this.hasEnded) break;
      while (heldRows - held[0].length >= ROWS_AHEAD) {
        heldRows -= held[0].length;
        yield held.shift() as Row[];
      }
      const more = await this.read();
      await starts.learnDaysOf(more);
      this.unplaced = this.unplaced.concat(more);
    }
    yield* held;
  }

  /** Takes out the rows that are surely of the present part, and sets `origin` if another starts after them. */
  private place(guard: OverlapGuard, starts: KnownStarts): Row[] {
    const { unplaced } = this;
    const decidable = this.hasEnded ? unplaced.length : Math.max(0, unplaced.length - COMPARED_ROWS);
    // Rows that were once loaded as this source's stay so.
    const found = starts.find(unplaced, Math.max(0, Math.max(1, guard.reach) - guard.trail.end), decidable);
    const index = found?.index ?? decidable;
    this.origin = found?.origin;
    this.unplaced = unplaced.slice(index);
    return unplaced.slice(0, index);
  }

  private async read(): Promise<Row[]> {
    for (;;) {
      const { done, value } = await this.batches.next();
      this.hasEnded = done === true;
      if (done || value.length > 0) return done ? [] : value;
    }
  }
}
