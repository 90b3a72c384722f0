import { once } from "node:events";
import { UniqueCounter } from "@pds/hyperloglog";
import { postgresStore } from "@pds/storage";
import { manualClock } from "@pds/testing/clock";
import { expectDashboardWorks } from "@pds/testing/dashboard";
import { coded } from "@pds/testing/errors";
import { describePostgres, poolFor } from "@pds/testing/postgres";
import { keysOf } from "@pds/testing/stores";
import { numbered } from "@pds/testing/vectors";
import { expect, test, vi } from "vitest";
import { feedsOpening } from "../src/feeds";
import {
  expectClaimsKept,
  expectCountedOnce,
  expectLoadedOnce,
  expectVisitsKept,
  RACERS,
  startLossyProxy,
  workersOpening,
} from "../src/workers";

const { runWorkers, startWorker } = await workersOpening(new URL("open-postgres.mjs", import.meta.url));
const feeds = await feedsOpening(new URL("open-postgres.mjs", import.meta.url));

describePostgres("processes sharing a PostgreSQL table", (server) => {
  const storeOn = (table) => postgresStore(poolFor(server.address), { table });

  test("several that start together and claim for new users hand out nothing twice, and count as one", async () => {
    const target = { address: server.address, table: "racing" };
    const steps = await runWorkers(RACERS, { job: "both", target, steps: 25, users: 25 });
    await expectClaimsKept(storeOn("racing"), steps);
    await expectVisitsKept(storeOn("racing"), steps);
  });

  test("lose nothing that was acknowledged to cut connections or a crash of the server", async () => {
    const target = { address: server.address, table: "crashing" };
    const workers = [0, 1, 2].map((worker) =>
      startWorker({ job: "both", target, worker, steps: 1e6, expectsOutages: true }),
    );
    const progress = () => Promise.all(workers.map(({ child }) => once(child.stdout, "data")));
    const pool = poolFor(server.address);
    try {
      for (let round = 0; round < 10; round++) {
        await progress();
        await pool.query(
          "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'pds' AND backend_type = 'client backend' AND pid <> pg_backend_pid()",
        );
      }
      for (let round = 0; round < 2; round++) {
        await progress();
        await server.crashAndRestart();
      }
      await progress();
    } finally {
      for (const { child } of workers) child.kill("SIGKILL");
    }
    const steps = (await Promise.all(workers.map(({ ended }) => ended))).flatMap((ended) => ended.steps);
    await expectClaimsKept(storeOn("crashing"), steps);
    await expectVisitsKept(storeOn("crashing"), steps, false);
  });

  test("several that add up end with exact totals, despite lost replies and a paused server", async () => {
    const proxy = await startLossyProxy(server.address);
    const target = { address: { ...server.address, port: proxy.port, max: 2 }, table: "adding", timeout: 1000 };
    await expectCountedOnce({ startWorker, target, store: storeOn("adding") }, async (progress) => {
      proxy.lossRate = 0.05;
      while (proxy.cuts < 40) await progress();
      proxy.lossRate = 0;
      server.freeze();
      await progress();
      server.resume();
      await progress();
    });
  });

  test("a load that is raced, killed and run again is exact", () =>
    expectLoadedOnce({
      startWorker,
      target: { address: server.address, table: "loading" },
      store: storeOn("loading"),
    }));
  test("several that race copies of the same stories split none and join no two", () =>
    feeds.expectStoriesAgreed({ address: server.address, table: "stories" }));

  test("a push that is killed three times loses at most three batches, and reaches nobody twice", () =>
    feeds.expectPushSurvivesKills({ address: server.address, table: "push" }));

  test("a dashboard's questions, deleting and pruning work", async () => {
    const store = storeOn("dashboard");
    const { now } = manualClock();
    await expectDashboardWorks((options) => new UniqueCounter({ store, now, ...options }), now());
  });

  test("a flush to a stopped server rejects after one wait, and the next one writes everything", async () => {
    const pool = poolFor(server.address);
    const store = postgresStore(pool, { timeout: "3s" });
    const visitors = new UniqueCounter({ store, flushEvery: Infinity });
    await visitors.count("/");
    for (const page of numbered("/", 10_000)) visitors.add(page, "user");
    const connect = vi.spyOn(pool, "connect");
    server.freeze();
    const outcomes = await Promise.allSettled([visitors.flush(), visitors.close()]);
    server.resume();
    expect(outcomes.map(({ reason }) => reason)).toEqual(Array(2).fill(coded("PDS_UNAVAILABLE", /3000 ms/)));
    expect(connect).toHaveBeenCalledTimes(1);
    await visitors.close();
    expect(await keysOf(store)).toHaveLength(10_000);
  });
});
