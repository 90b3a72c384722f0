import { setTimeout } from "node:timers/promises";
import { SumCounter } from "@pds/analytics";
import { expectCountedOnce, expectLoadedOnce, startLossyProxy, workersOpening } from "@pds/processes";
import { redisStore } from "@pds/redis";
import { describeLive, redisCli, startRedis } from "@pds/testing/redis";
import { Redis } from "ioredis";
import { expect, onTestFinished, test, vi } from "vitest";
import { startProxy } from "./proxy";

const { startWorker } = await workersOpening(new URL("open-impatient.mjs", import.meta.url));

async function setUp() {
  const server = await startRedis();
  onTestFinished(server.stop);
  const redis = new Redis(server.port, server.host);
  onTestFinished(() => redis.disconnect());
  return { server, store: redisStore(redis) };
}

describeLive("processes that add up in Redis", () => {
  test("end with exact totals, despite lost replies and a paused server", async () => {
    const { server, store } = await setUp();
    const proxy = await startLossyProxy(server);
    await expectCountedOnce({ startWorker, target: { server: proxy, timeout: 500 }, store }, async (progress) => {
      proxy.lossRate = 0.1;
      while (proxy.cuts < 16) await progress();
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

describeLive("a sum's write that a hundred other writers pass", () => {
  /** Flushes 1,000, calling `beforeSwap` when the value has been read and changed. Gives the flush's error and the total. */
  async function flushAmid(beforeSwap) {
    const { server, store } = await setUp();
    const proxy = await startProxy(server);
    const client = new Redis(proxy.port, proxy.host).on("error", () => {});
    onTestFinished(() => client.disconnect());
    const open = (store) => new SumCounter({ prefix: "views", store, flushEvery: Infinity });
    async function crowd() {
      for (let i = 0; i < 100; i++) {
        const other = open(store);
        other.add("/", 1, 0);
        await other.close();
      }
    }
    const views = open(redisStore(client));
    views.add("/warm");
    await views.flush();
    const send = client.callBuffer.bind(client);
    const spy = vi.spyOn(client, "callBuffer").mockImplementation(async (name, args) => {
      if (args.some((arg) => typeof arg !== "string")) {
        spy.mockRestore();
        await beforeSwap(crowd, proxy);
      }
      return send(name, args);
    });
    views.add("/", 1000, 0);
    return [await views.close().catch(({ message }) => message), await views.sum("/", { from: 0, to: 0 })];
  }

  test("is made again if the server refused it", async () => {
    const { server, store } = await setUp();
    const writers = Array.from({ length: 101 }, () => new SumCounter({ prefix: "views", store, flushEvery: Infinity }));
    for (const writer of writers) {
      writer.add("/warm");
      await writer.flush();
      writer.add("/", 1, 0);
    }
    redisCli(server, "CONFIG", "SET", "maxmemory", 1);
    for (const writer of writers) await expect(writer.flush()).rejects.toThrow(/OOM/);
    redisCli(server, "CONFIG", "SET", "maxmemory", 0);
    for (const writer of writers) await writer.close();
    expect(await writers[0].sum("/", { from: 0, to: 0 })).toBe(101);
  });

  test("is made again if it only lost the race", async () => {
    expect(await flushAmid((crowd) => crowd())).toEqual([undefined, 1100]);
  });

  test("is not, and is reported, if the client resent it after a lost reply", async () => {
    const outcome = await flushAmid((crowd, proxy) => Object.assign(proxy, { loseReply: crowd }));
    expect(outcome).toEqual([expect.stringMatching(/may be lost/), 1100]);
  });
});
