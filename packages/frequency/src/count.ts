import { checkInteger } from "@pds/core";

/** `checkInteger` words its message before it checks, which is too slow for every add. */
export function checkCount(count: number): void {
  if (!Number.isSafeInteger(count) || count < 0) checkInteger("count", count, 0);
}
