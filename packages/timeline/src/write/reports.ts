import { messageOf, pdsError } from "@pds/core";
import type { SketchKind } from "../sketch-kind";

type Names = SketchKind<unknown>["names"];

const EXPLAIN = {
  full: (count: number, event: string): Error =>
    pdsError(
      "PDS_FULL",
      `Dropped ${count} ${event}(s): the buffer reached maxBufferBytes. Is the store down, or does an import ignore needsFlush?`,
    ),
  old: (count: number, event: string): Error => new RangeError(`Dropped ${count} ${event}(s) older than retain.`),
  expired: (count: number, event: string): Error =>
    new RangeError(
      `Dropped the buffered ${event}s of ${count} page-period(s) that became older than retain. Did the clock jump?`,
    ),
  doubtful: (count: number, event: string): Error =>
    new Error(
      `The ${event}s of ${count} write(s) may be lost. The store did not confirm them, and over 64 other writers reached ` +
        "their keys before the retry, which could therefore have counted them twice.",
    ),
};

/** Without `onError`, how often one kind of trouble is printed. */
const PRINT_EVERY = 60_000;

type Cause = keyof typeof EXPLAIN;

/** One error for several, with the first one's message and the first code among them. */
export function combineErrors(errors: readonly unknown[]): unknown {
  const distinct = [...new Set(errors)] as (Error & { code?: unknown })[];
  if (distinct.length === 1) return distinct[0];
  const combined = new AggregateError(distinct, `${distinct[0]?.message} (and ${distinct.length - 1} more)`);
  return Object.assign(combined, { code: distinct.find((error) => error?.code)?.code });
}

/**
 * Tells the user of trouble without a flood. `onError` hears of the first drop at once, and of a total at each
 * flush. Without it, what no call can reject with is printed.
 */
export class Reports {
  private readonly names: Names;
  private readonly onError: ((error: Error) => void) | undefined;
  /** Drops not yet reported, for each cause that has occurred since the last flush. */
  private readonly dropped = new Map<Cause, number>();
  /** What `onError` last threw, which must not escape from `add` or a timer. */
  private handlerErrors: unknown[] = [];
  private readonly lastPrinted = new Map<string, { time: number; message: string }>();

  constructor(names: Names, onError: ((error: Error) => void) | undefined) {
    this.names = names;
    this.onError = onError;
  }

  drop(cause: Cause): void {
    const count = this.dropped.get(cause);
    if (count === undefined && this.onError) {
      this.dropped.set(cause, 0);
      this.tell(EXPLAIN[cause](1, this.names.event));
    } else {
      this.dropped.set(cause, (count ?? 0) + 1);
    }
  }

  /** For a flush that nobody awaited. */
  tellOfFailure(error: unknown): void {
    if (this.onError) this.tell(error);
    else
      this.print(
        "failure",
        `A background flush failed, and its ${this.names.event}s stay buffered: ${messageOf(error)}`,
      );
  }

  tellOfLoss(): void {
    const message = `The process ended with ${this.names.event}s that were never written. Await close() before closing the store or exiting.`;
    if (this.onError) this.tell(new Error(message));
    else this.print("loss", message);
  }

  /** As `deliver`, but without `onError` it prints the totals, since a service may never call `flush()`. */
  deliverUnasked(): void {
    this.deliver();
    for (const [cause, count] of this.dropped) {
      const { message } = EXPLAIN[cause](count, this.names.event);
      if (count > 0 && message !== this.lastPrinted.get(cause)?.message) this.print(cause, message);
    }
  }

  /** Gives `onError` the totals, if there is one. */
  deliver(): void {
    if (this.onError) for (const error of this.takeTotals()) this.tell(error);
  }

  /** What nobody has been told, for `flush()` to reject with. */
  takeUndelivered(): unknown[] {
    this.deliver();
    return this.onError ? this.handlerErrors.splice(0) : this.takeTotals();
  }

  private tell(error: unknown): void {
    try {
      this.onError?.(error as Error);
    } catch (thrown) {
      this.handlerErrors = [thrown];
    }
  }

  private print(kind: string, message: string): void {
    const time = Date.now();
    if (Math.abs(time - (this.lastPrinted.get(kind)?.time ?? -Infinity)) < PRINT_EVERY) return;
    this.lastPrinted.set(kind, { time, message });
    console.error(`pds: ${this.names.counter}: ${message}`);
  }

  private takeTotals(): Error[] {
    const totals = [...this.dropped].filter(([, count]) => count > 0);
    this.dropped.clear();
    return totals.map(([cause, count]) => EXPLAIN[cause](count, this.names.event));
  }
}
