// One of several processes that share a store. It prints a line of JSON after each step that was acknowledged.
import { writeSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { SeenHistory } from "@pds/bloom";
import { UniqueCounter } from "@pds/hyperloglog";
import { count, load } from "./counting.mjs";

/** Tries until the store is back, as a service would. */
async function despiteOutages(action) {
  for (;;) {
    try {
      return await action();
    } catch (error) {
      if (error.code !== "PDS_UNAVAILABLE") throw error;
      await setTimeout(20);
    }
  }
}

export async function work(openStore, { job, target, first, steps, worker, rows, users = 3, expectsOutages }) {
  const run = expectsOutages ? despiteOutages : (action) => action();
  const store = await openStore(target, worker);
  if (job === "count") return count(store);
  if (job === "load") return load(store, rows);
  const history = new SeenHistory({ store, window: "30d", errorRate: 1e-9 });
  const visitors = new UniqueCounter({ store });

  for (let step = first; step < first + steps; step++) {
    const done = { step };
    if (job !== "flush") {
      const candidates = Array.from({ length: 40 }, (_, i) => `article${10 * step + i}`);
      // Calls that arrive together share a transaction, and each worker asks in another order.
      const readers = [0, 1, 2].map((i) => `user${step % users}:${(worker + i) % 4}`);
      const claim = async (user) => [user, await run(() => history.claim(user, candidates, { limit: 8 }))];
      done.claims = await Promise.all(readers.map(claim));
    }
    if (job !== "claim") {
      // Page 0 gets enough visitors in each flush to be written whole.
      for (let i = 0; i < 1500; i++) visitors.add(`/page${i < 1400 ? 0 : i % 4}`, `${worker % 3}:${step}:${i}`, 0);
      await run(() => visitors.flush());
    }
    writeSync(1, `${JSON.stringify(done)}\n`);
  }
}
