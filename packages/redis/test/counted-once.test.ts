import { setTimeout } from "node:timers/promises";
import { expectCountedOnce, expectLoadedOnce, startLossyProxy, workersOpening } from "@pds/processes";
import { redisStore } from "@pds/redis";
import { describeLive, startRedis } from "@pds/testing/redis";
import { Redis } from "ioredis";
import { onTestFinished, test } from "vitest";

const { startWorker } = await workersOpening(new URL("open-impatient.mjs", import.meta.url));

async function setUp() {
  const server = await startRedis();
  onTestFinished(server.stop);
  const redis = new Redis(server.port, server.host);
  onTestFinished(() => redis.disconnect());
  return { server, store: redisStore(redis) };
}

describeLive("processes that add up in Redis", () => {
  test("eight end with exact totals, despite lost replies and a paused server", async () => {
    const { server, store } = await setUp();
    const proxy = await startLossyProxy(server);
    await expectCountedOnce({ startWorker, target: { server: proxy, timeout: 500 }, store }, async (progress) => {
      proxy.lossRate = 0.05;
      while (proxy.cuts < 30) await progress();
      proxy.lossRate = 0;
      server.freeze();
      await progress();
      await setTimeout(600);
      server.resume();
      await progress();
    });
  });

  test("a load that is raced, killed and run again is exact", async () => {
    const { server, store } = await setUp();
    await expectLoadedOnce({ startWorker, target: { server }, store });
  });
});
