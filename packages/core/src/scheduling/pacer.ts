import { batchesOf } from "../collections/batches";
import { afterInput, pause } from "./waiting";

/** How long work may hold the event loop. A rest takes a millisecond, so this costs a few percent. */
const SLICE = 15;

/** Few enough for the engine to sort or merge well within a slice. */
const SORTED_AT_ONCE = 4096;

/** Cuts one long job into slices, between which the event loop runs. A short job never waits. */
export class Pacer {
  private sliceEnd = performance.now() + SLICE;
  private hasBeenAsked = false;
  private resting: Promise<void> | undefined = undefined;

  /** Never at the first asking: a stall just then would put one call's work behind that of later calls. */
  get isDue(): boolean {
    if (this.hasBeenAsked) return performance.now() > this.sliceEnd;
    this.hasBeenAsked = true;
    return false;
  }

  /** Runs `work` at once if the slice has time left, else in a later one. Concurrent callers share the slices. */
  async run<T>(work: () => T | Promise<T>): Promise<T> {
    while (this.isDue) await this.rest();
    return work();
  }

  async map<T, Result>(items: readonly T[], work: (item: T, index: number) => Result): Promise<Result[]> {
    const results: Result[] = [];
    for (const item of items) {
      while (this.isDue) await this.rest();
      results.push(work(item, results.length));
    }
    return results;
  }

  /** A copy in the order of `sort()`. */
  async sorted(texts: Iterable<string>): Promise<string[]> {
    const runs: string[][] = [];
    for (const batch of batchesOf(texts, SORTED_AT_ONCE)) runs.push(await this.run(() => batch.sort()));
    while (runs.length > 1) {
      const [first, second] = runs.splice(0, 2);
      runs.push(await this.merged(first, second));
    }
    return runs[0] ?? [];
  }

  private async merged(first: readonly string[], second: readonly string[]): Promise<string[]> {
    const merged: string[] = [];
    let i = 0;
    let j = 0;
    while (i < first.length && j < second.length) {
      if (merged.length % SORTED_AT_ONCE === 0 && this.isDue) await this.rest();
      merged.push(first[i] <= second[j] ? first[i++] : second[j++]);
    }
    return merged.concat(first.slice(i), second.slice(j));
  }

  /** Node runs timers for as long as any is due, so two jobs that woke by timers alone would keep all input waiting. */
  private rest(): Promise<void> {
    this.resting ??= pause(0)
      .then(afterInput)
      .then(() => {
        this.resting = undefined;
        this.sliceEnd = performance.now() + SLICE;
      });
    return this.resting;
  }
}
