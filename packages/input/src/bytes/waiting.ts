import { setTimeout } from "node:timers/promises";

/** Whether `next` is still unsettled after this long. The timer does not hold the process. */
export function isSilent(next: Promise<unknown>, milliseconds: number): Promise<boolean> {
  return Promise.race([next.then(() => false), setTimeout(milliseconds, true, { ref: false })]);
}
