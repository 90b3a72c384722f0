// One of several processes that count into a store. It prints a line of JSON after each step.
import { writeSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { loadOnce, QuantileCounter, SumCounter, TopCounter } from "@pds/analytics";

export function countersOn(store, options = {}) {
  const settings = { store, flushEvery: Infinity, ...options };
  return [
    new SumCounter({ prefix: "views", ...settings }),
    new QuantileCounter({ prefix: "latency", ...settings }),
    new TopCounter({ prefix: "terms", k: 3, ...settings }),
  ];
}

export function addRow([views, latency, terms], row) {
  views.add(`/${row % 20}`, row, 0);
  latency.add(`/${row % 3}`, row, 0);
  terms.add("all", row % 5, 0);
}

/** True if it met an outage. */
function fails(promise) {
  return promise.then(
    () => false,
    (error) => error.code === "PDS_UNAVAILABLE" || Promise.reject(error),
  );
}

const print = (line) => writeSync(1, `${JSON.stringify(line)}\n`);

/** Adds ten rows a step until SIGTERM, and goes on when a flush fails, as a service would. */
export async function count(store) {
  const counters = countersOn(store);
  let isTold = false;
  process.once("SIGTERM", () => {
    isTold = true;
  });
  for (let step = 0; !isTold; step++) {
    for (let row = 10 * step; row < 10 * step + 10; row++) addRow(counters, row);
    const failures = await Promise.all(counters.map((counter) => fails(counter.flush())));
    print({ step, failed: failures.includes(true) });
    await setTimeout(20);
  }
  for (const counter of counters) while (await fails(counter.close())) await setTimeout(20);
}

/** The buffer is small, so that the load is nearly always in the middle of a write. */
export async function load(store, length) {
  const counters = countersOn(store, { maxBufferBytes: 30_000 });
  let taken = 0;
  await loadOnce("log", Array(length).keys(), counters, (row) => {
    if (taken++ === 0) print({ row });
    addRow(counters, row);
  });
}
