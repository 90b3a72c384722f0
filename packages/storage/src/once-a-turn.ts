import { afterInput } from "@pds/core";

/**
 * For a group that needs nothing before it can start, and so would never gather. This runs the first work of a turn of
 * the event loop at once, and holds later work until the requests that are ready have made their calls too.
 */
export class OnceATurn {
  private endOfTurn: Promise<void> | undefined = undefined;

  async run<T>(work: () => Promise<T>): Promise<T> {
    if (this.endOfTurn) await this.endOfTurn;
    this.endOfTurn ??= afterInput().then(() => {
      this.endOfTurn = undefined;
    });
    return work();
  }
}
