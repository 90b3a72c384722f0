import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { SeenHistory } from "@pds/bloom";
import { HyperLogLog, UniqueCounter } from "@pds/hyperloglog";
import { bundler } from "@pds/testing/bundle";
import { numbered } from "@pds/testing/vectors";
import { expect } from "vitest";

export { expectCountedOnce, expectLoadedOnce } from "./counted-once";
export { startLossyProxy } from "./lossy-proxy";
export { RACERS } from "./racers";

function start(program, settings) {
  const child = spawn(process.execPath, [program, JSON.stringify({ first: 0, ...settings })], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  let output = "";
  child.stdout.on("data", (text) => {
    output += text;
  });
  const ended = once(child, "close").then(([status]) => ({
    status,
    steps: output
      .split("\n")
      .slice(0, -1)
      .map((line) => ({ ...JSON.parse(line), worker: settings.worker })),
  }));
  return { child, ended };
}

/** Ways to run a worker's module. `opener` is the URL of one whose `openStore(target, worker)` gives the shared store. */
export async function workersOpening(opener, worker = "worker.mjs") {
  const importable = (url) => JSON.stringify(fileURLToPath(url));
  const program = await bundler().program(`
    import { openStore } from ${importable(opener)};
    import { work } from ${importable(new URL(worker, import.meta.url))};
    await work(openStore, JSON.parse(process.argv[2]));
    process.exit(0);`);
  return {
    startWorker: (settings) => start(program, settings),
    /** Runs workers to their end, and returns every step they acknowledged. */
    async runWorkers(count, settings) {
      const workers = Array.from({ length: count }, (_, worker) => start(program, { ...settings, worker }));
      const results = await Promise.all(workers.map(({ ended }) => ended));
      expect(results.map(({ status }) => status)).toEqual(Array(count).fill(0));
      return results.flatMap(({ steps }) => steps);
    },
  };
}

/** Nothing was handed out twice, and all that was handed out is recorded. */
export async function expectClaimsKept(store, steps) {
  const history = new SeenHistory({ store, window: "30d", errorRate: 1e-9 });
  expect(steps.length).toBeGreaterThan(0);
  const claims = steps.flatMap((step) => step.claims);
  for (const user of new Set(claims.map(([user]) => user))) {
    const claimed = claims.flatMap(([owner, articles]) => (owner === user ? articles : []));
    expect(claimed.length).toBeGreaterThan(0);
    expect(new Set(claimed).size).toBe(claimed.length);
    expect(await history.unseen(user, claimed)).toEqual([]);
  }
}

/** The stored sketches hold every acknowledged visit; if `isAll`, they hold nothing else. */
export async function expectVisitsKept(store, steps, isAll = true) {
  const expected = [0, 1, 2, 3].map(() => new HyperLogLog());
  for (const { worker, step } of steps) {
    for (const [i, visitor] of numbered(`${worker % 3}:${step}:`, 1500).entries())
      expected[i < 1400 ? 0 : i % 4].add(visitor);
  }
  for (const [page, sketch] of expected.entries()) {
    const stored = await new UniqueCounter({ store }).sketch(`/page${page}`, { from: 0, to: 0 });
    expect(stored.equals(isAll ? sketch : sketch.merge(stored))).toBe(true);
  }
}
