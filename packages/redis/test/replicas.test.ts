import { SeenHistory } from "@pds/bloom";
import { HyperLogLog, UniqueCounter } from "@pds/hyperloglog";
import { mergeHyperLogLog, redisStore, SharedScalableBloomFilter } from "@pds/redis";
import { coded } from "@pds/testing/errors";
import {
  describeLive,
  redisCli,
  SENTINEL_GROUP,
  startRedis,
  startReplicatedCluster,
  startSentinelGroup,
  until,
} from "@pds/testing/redis";
import { numbered } from "@pds/testing/vectors";
import { Redis } from "ioredis";
import { expect, onTestFinished, test } from "vitest";
import { clientFor, LIBRARIES } from "./setups";

function stoppedAfterwards(servers) {
  onTestFinished(() => Promise.all(Object.values(servers).map((server) => server.stop())));
  return servers;
}

describeLive("replicas and failover", () => {
  test("with either library, a replica that lags decides no write", async () => {
    const { primary, replica } = stoppedAfterwards(await startReplicatedCluster());
    const sketch = new HyperLogLog();
    sketch.addAll(numbered("user", 100_000));
    // Each library has a key, a user and an item of its own name.
    const workers = await Promise.all(
      LIBRARIES.map(async (library) => {
        const client = await clientFor({ library, nodes: [primary, replica], readsFromReplicas: true });
        const history = new SeenHistory({ store: redisStore(client), window: "30d" });
        await Promise.all([mergeHyperLogLog(client, library, sketch), history.record(library, ["a"])]);
        return { name: library, client, history, queued: await SharedScalableBloomFilter.open(client, "queued") };
      }),
    );
    await until(() => redisCli(replica, "DBSIZE") === redisCli(primary, "DBSIZE"));
    // The replica goes on answering, and applies nothing more.
    redisCli(replica, "CONFIG", "SET", "masteruser", "nobody", "masterauth", "wrong");
    redisCli(replica, "CLIENT", "KILL", "TYPE", "master");

    for (const { name, client, history, queued } of workers) {
      redisCli(primary, "DEL", name);
      await history.forget(name);
      await expect.poll(() => history.unseen(name, ["a"]), { timeout: 60_000 }).toEqual([]);
      await mergeHyperLogLog(client, name, sketch);
      expect([redisCli(primary, "PFCOUNT", name), await history.claim(name, ["a"])], name).toEqual(["99725", ["a"]]);
      expect([await queued.add(name), await queued.add(name), await queued.has(name)], name).toEqual([
        true,
        false,
        true,
      ]);
    }
  });

  test("with either library, writes go on after Sentinel promotes a replica that has no scripts", async () => {
    const { primary, replica, sentinel } = stoppedAfterwards(await startSentinelGroup());
    const histories = new Map();
    for (const library of LIBRARIES) {
      const history = new SeenHistory({ store: redisStore(await clientFor({ library, sentinel })), window: "30d" });
      await history.record(library, ["a"]);
      histories.set(library, history);
    }
    await until(() => LIBRARIES.every((library) => redisCli(replica, "EXISTS", `seen:${library}`) === "1"));
    await primary.kill();
    await until(() => redisCli(sentinel, "SENTINEL", "FAILOVER", SENTINEL_GROUP) === "OK");
    await until(() =>
      redisCli(sentinel, "SENTINEL", "GET-MASTER-ADDR-BY-NAME", SENTINEL_GROUP).endsWith(`${replica.port}`),
    );
    for (const [library, history] of histories) {
      redisCli(replica, "SCRIPT", "FLUSH");
      await expect.poll(() => history.claim(library, ["a", "b"]), { timeout: 60_000, message: library }).toEqual(["b"]);
    }
  });

  test.each([{ maxRetriesPerRequest: 1 }, { retryStrategy: () => null }])(
    "client %# that gives up on its server is PDS_UNAVAILABLE too",
    async (options) => {
      const { server } = stoppedAfterwards({ server: await startRedis() });
      const redis = new Redis({ host: server.host, port: server.port, ...options }).on("error", () => {});
      onTestFinished(() => redis.disconnect());
      const visitors = new UniqueCounter({ store: redisStore(redis) });
      visitors.add("/", "a");
      await server.kill();
      await expect(visitors.close()).rejects.toThrow(coded("PDS_UNAVAILABLE", /max retries|closed/));
    },
  );
});
