import { batchesOf, hasCode } from "@pds/core";

/** Commands in flight at once: enough to fill the pipe, few enough to bound memory and other clients' wait. */
export const IN_FLIGHT = 256;

/** `Promise.all` over `work` on each item, a bounded number at a time. */
export async function inBatches<T, Result>(items: readonly T[], work: (item: T) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  for (const batch of batchesOf(items, IN_FLIGHT)) results.push(...(await Promise.all(batch.map(work))));
  return results;
}

/** `Promise.allSettled` likewise. An outage fails all that is left at once, since each batch would wait it out again. */
export async function settleInBatches<T>(
  items: readonly T[],
  work: (item: T) => Promise<void>,
): Promise<PromiseSettledResult<void>[]> {
  if (items.length <= IN_FLIGHT) return Promise.allSettled(items.map(work));
  const results: PromiseSettledResult<void>[] = [];
  for (const batch of batchesOf(items, IN_FLIGHT)) {
    const settled = await Promise.allSettled(batch.map(work));
    results.push(...settled);
    const outage = settled.find((result) => result.status === "rejected" && hasCode(result.reason, "PDS_UNAVAILABLE"));
    if (outage) return items.map((_, i) => results[i] ?? outage);
  }
  return results;
}
