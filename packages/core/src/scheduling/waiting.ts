import { unavailable } from "../errors/errors";

/** Timers take no more than this, and fire at once if given more. */
export const LONGEST_TIMER = 0x7fffffff;

/** Taken when the module loads, so that a test which fakes its timers afterwards does not stop our work. */
const startTimer = globalThis.setTimeout;
const startImmediate = (globalThis as { setImmediate?: (work: () => void) => unknown }).setImmediate ?? startTimer;

/** Resolves once the input that is ready has been handled, without a timer's millisecond. */
export function afterInput(): Promise<void> {
  // Jest and Vitest mark their fake timers so, and those may have been in place since before this module loaded.
  if ("clock" in startImmediate) return Promise.resolve();
  return new Promise((resolve) => startImmediate(resolve));
}

export function pause(milliseconds: number): Promise<void> {
  return new Promise((resolve) => startTimer(resolve, milliseconds));
}

/** Settles as `waiting` does, or after `timeout` milliseconds rejects with `PDS_UNAVAILABLE`, naming `whom`. */
export function within<T>(timeout: number, whom: string, waiting: Promise<T>): Promise<T> {
  if (timeout > LONGEST_TIMER) return waiting;
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(unavailable(`${whom} did not answer within the timeout of ${timeout} ms.`));
    // If this process was the one that stalled, the answer may be waiting to be read. One more turn reads it.
    let timer = setTimeout(() => {
      timer = setTimeout(giveUp, 1);
    }, timeout);
    waiting.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
