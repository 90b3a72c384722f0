import type { DateRange } from "@pds/calendar";
import type { Keys } from "./read/selection";
import type { Timeline } from "./timeline";

/** Options for `top`. */
export interface TopOptions {
  /** The most keys to return. Default: 10. */
  limit?: number;
}

/** What every counter has, whatever it counts. */
export abstract class Counter {
  /** @internal */
  abstract readonly timeline: Timeline<unknown>;

  /** True when the buffer is large. A loop that never yields, such as an import, should then await `flush()`. */
  get needsFlush(): boolean {
    return this.timeline.needsFlush;
  }

  /** Writes everything added so far. What fails is kept for the next flush, and is never counted twice. */
  flush(): Promise<void> {
    return this.timeline.flush();
  }

  /** Flushes, and refuses further adds. If it rejects it can be called again. The store stays open. */
  close(): Promise<void> {
    return this.timeline.close();
  }

  /** The keys that had anything in the range, sorted. This scans the store's keys. */
  keys(range: DateRange = {}): Promise<string[]> {
    return this.timeline.questions.keys(range);
  }

  /**
   * Forgets the keys' counts in the range, or without one in every period, which scans the store's keys.
   * What this process has buffered goes too. What others have buffered is written at their next flush.
   *
   * It overtakes a flush in progress. On PostgreSQL a write that timed out may still land: a `delete` that waited for
   * one rejects with `PDS_UNAVAILABLE`, and one that follows an outage is best repeated.
   */
  delete(keys: Keys, range?: DateRange): Promise<void> {
    return this.timeline.delete(keys, range);
  }

  /**
   * Deletes the sketches that are older than `retain`, and returns how many. Only those written without it, or with a
   * longer one, need this. It scans the store's keys.
   */
  prune(): Promise<number> {
    return this.timeline.prune();
  }
}
