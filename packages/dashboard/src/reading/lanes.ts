/** There was no room for a job. */
export class Busy extends Error {}

/** Whoever asked for a job had gone when its turn came. */
export class Abandoned extends Error {}

/** Runs a few jobs side by side, and a bounded number of others in the order in which they came. */
export class Lanes {
  private free: number;
  private readonly mostWaiting: number;
  private readonly waiting: (() => void)[] = [];

  constructor(count: number, mostWaiting: number) {
    this.free = count;
    this.mostWaiting = mostWaiting;
  }

  /** A job whose signal is aborted when its turn comes is not run. */
  async run<T>(job: () => Promise<T>, signal: AbortSignal): Promise<T> {
    if (this.free > 0) this.free--;
    else if (this.waiting.length < this.mostWaiting) await new Promise<void>((resolve) => this.waiting.push(resolve));
    else throw new Busy("Too many questions are waiting for the store. Try again shortly.");
    try {
      if (signal.aborted) throw new Abandoned("The request was aborted.");
      return await job();
    } finally {
      const next = this.waiting.shift();
      if (next) next();
      else this.free++;
    }
  }
}
