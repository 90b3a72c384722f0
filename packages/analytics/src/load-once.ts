import { checkCollection } from "@pds/core";
import type { UniqueCounter } from "@pds/hyperloglog";
import { loadBatches } from "@pds/timeline";
import type { AudienceCounter } from "./audience-counter";
import type { QuantileCounter } from "./quantile-counter";
import type { SumCounter } from "./sum-counter";
import type { TopCounter } from "./top-counter";

/** A counter of any kind. */
export type AnyCounter = UniqueCounter | SumCounter | QuantileCounter | TopCounter | AudienceCounter;

function isAsync<T>(rows: Iterable<T> | AsyncIterable<T>): rows is AsyncIterable<T> {
  return typeof (rows as AsyncIterable<T> | undefined)?.[Symbol.asyncIterator] === "function";
}

/**
 * Has each of `counters` take each row of `source` once, by its position: also when the load is repeated, killed and
 * run again, raced, or given the same rows with more after them. `take` adds a row to the counters, and must add the
 * same whenever it is given that row. It is not called for rows that they all have.
 *
 * It writes as it goes, and before it resolves. Meanwhile any other `add` to these counters throws, and another load
 * of them waits its turn.
 *
 * Adding a row to a counter that is not listed throws, and one that joins the list later gets all the rows. `take` may
 * be async, but until it resolves every `add` to these counters is taken for the row's.
 *
 * Rows older than a counter's `retain` are left out of it, and reported to `onError`. Without that, the load rejects
 * once it has written the rest. Deleting keys does not make their rows load again, unless everything is deleted, with
 * `delete({ startsWith: "" })`.
 *
 * @example
 * ```js
 * import { loadOnce, SumCounter } from "@pds/analytics";
 *
 * const views = new SumCounter({ prefix: "views" });
 * const take = (page) => views.add(page, 1, "2026-05-17");
 * await loadOnce("may.log", ["/", "/news"], [views], take);
 * await loadOnce("may.log", ["/", "/news", "/"], [views], take);
 * console.log(await views.sum("/", { from: "2026-05", to: "2026-05" })); // 2
 * ```
 */
export async function loadOnce<T>(
  source: string,
  rows: Iterable<T> | AsyncIterable<T>,
  counters: Iterable<AnyCounter>,
  take: (row: T) => unknown,
): Promise<void> {
  if (!isAsync(rows)) checkCollection("rows", rows);
  await loadBatches(source, isAsync(rows) ? oneAtATime(rows) : [rows], counters, take);
}

/**
 * Some iterators listen from the moment that they are made, and lose what came before: readline's does. So it is made
 * at once, and not after the store has answered.
 */
function oneAtATime<T>(rows: AsyncIterable<T>): AsyncIterable<T[]> {
  const iterator = rows[Symbol.asyncIterator]();
  const batches: AsyncIterator<T[]> = {
    next: () => iterator.next().then((step) => (step.done ? step : { value: [step.value] })),
    return: async () => ({ done: true, value: await iterator.return?.() }),
  };
  return { [Symbol.asyncIterator]: () => batches };
}
