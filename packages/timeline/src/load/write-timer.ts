import { LONGEST_TIMER } from "@pds/core";
import { idleTimer } from "../write/last-flush";

/** Has a load write at an interval, also while its source is silent, but never in the middle of a batch of rows. */
export class WriteTimer {
  /** A write that began while the source was awaited. The load must await it before it goes on. */
  private unasked: Promise<void> | undefined = undefined;
  private readonly interval: number;
  private readonly write: () => Promise<void>;
  private dueAt: number;
  private timer: ReturnType<typeof setTimeout> | undefined = undefined;
  private isWaiting = false;

  constructor(interval: number, write: () => Promise<void>) {
    this.interval = interval;
    this.write = write;
    this.dueAt = performance.now() + interval;
  }

  /** A source that never waits gives the timer no turn. */
  get isDue(): boolean {
    return performance.now() >= this.dueAt;
  }

  async writeNow(): Promise<void> {
    this.cancel();
    await this.write();
    this.dueAt = performance.now() + this.interval;
  }

  startWaiting(): void {
    this.isWaiting = true;
    this.timer ??= idleTimer(() => this.tick(), Math.min(Math.max(this.dueAt - performance.now(), 0), LONGEST_TIMER));
  }

  /** Gives the write that began meanwhile, if one did. */
  stopWaiting(): Promise<void> | undefined {
    const { unasked } = this;
    this.isWaiting = false;
    this.unasked = undefined;
    return unasked;
  }

  cancel(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }

  private tick(): void {
    this.timer = undefined;
    if (!this.isWaiting) return;
    this.unasked = this.writeNow();
    // Its failure is thrown when the source next speaks.
    this.unasked.catch(() => undefined);
  }
}
