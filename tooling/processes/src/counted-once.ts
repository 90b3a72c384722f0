// What every real store must do for the counters that add up.
import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { seeded } from "@pds/testing/random";
import { expect, onTestFinished } from "vitest";
import { addRow, countersOn } from "./counting.mjs";
import { RACERS } from "./racers";

const RANGE = { from: 0, to: 0 };

async function answersOf([views, latency, terms]) {
  return {
    views: await views.top(RANGE, { limit: Infinity }),
    latency: (await latency.sketch({ startsWith: "" }, RANGE)).toJSON(),
    terms: (await terms.sketch("all", RANGE)).list(),
  };
}

/** The store holds exactly the rows below each of `lengths`. */
async function expectRows(store, lengths) {
  const expected = countersOn(undefined);
  for (const length of lengths) for (let row = 0; row < length; row++) addRow(expected, row);
  expect(await answersOf(countersOn(store))).toEqual(await answersOf(expected));
}

function started(startWorker, settings) {
  const worker = startWorker(settings);
  onTestFinished(() => void worker.child.kill("SIGKILL"));
  return worker;
}

/** Several processes count while `disturb` runs. It is given a way to wait for a step of each, and must make a flush fail. */
export async function expectCountedOnce({ startWorker, target, store }, disturb) {
  const workers = Array.from({ length: RACERS }, (_, worker) => started(startWorker, { job: "count", target, worker }));
  const progress = () =>
    Promise.all(workers.map(({ child, ended }) => Promise.race([once(child.stdout, "data"), ended])));
  await progress();
  await disturb(progress);
  for (const { child } of workers) child.kill("SIGTERM");
  const results = await Promise.all(workers.map(({ ended }) => ended));
  expect(results.map(({ status }) => status)).toEqual(Array(RACERS).fill(0));
  expect(results.flatMap(({ steps }) => steps).some(({ failed }) => failed)).toBe(true);
  await expectRows(
    store,
    results.map(({ steps }) => 10 * steps.length),
  );
}

/** Two processes race on a growing source and are killed at random, several times, before one is let finish. */
export async function expectLoadedOnce({ startWorker, target, store }) {
  const random = seeded("kills");
  for (let round = 0; round < 3; round++) {
    const racers = [0, 1].map(async (worker) => {
      const { child, ended } = started(startWorker, { job: "load", target, worker, rows: 2000 + 500 * round });
      await Promise.race([once(child.stdout, "data"), ended]);
      await setTimeout(random.below(250));
      child.kill("SIGKILL");
      await ended;
    });
    await Promise.all(racers);
  }
  const { status } = await started(startWorker, { job: "load", target, worker: 0, rows: 3500 }).ended;
  expect(status).toBe(0);
  await expectRows(store, [3500]);
}
