// Servers, and changes to them, that would lose data without an error.
import { SeenHistory } from "@pds/bloom";
import { HyperLogLog } from "@pds/hyperloglog";
import {
  downloadRedisBloom,
  mergeHyperLogLog,
  readHyperLogLog,
  redisStore,
  SharedBloomFilter,
  SharedScalableBloomFilter,
  uploadRedisBloom,
} from "@pds/redis";
import { RedisBloomFilter } from "@pds/redis-compat-encoding";
import { coded } from "@pds/testing/errors";
import { addShard, describeLive, redisCli, startCluster, startRedis } from "@pds/testing/redis";
import { keysOf, put } from "@pds/testing/stores";
import { numbered } from "@pds/testing/vectors";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { migrateSlotOf } from "./migration";
import { clientFor, LIBRARIES } from "./setups";

const EVICTING = ["--maxmemory", "100mb", "--maxmemory-policy", "volatile-lru"];

async function started(...settings) {
  const server = await startRedis(async () => settings);
  onTestFinished(server.stop);
  return server;
}

const claim = (store) => new SeenHistory({ store, window: "1d" }).claim("ann", [Math.random()]);

describeLive("one server", () => {
  test.each(LIBRARIES)("that may evict is refused until it is put right or allowed, with %s", async (library) => {
    const server = await started(...EVICTING);
    const client = await clientFor({ library, nodes: [server] });
    const store = redisStore(client);
    await expect(claim(store)).rejects.toThrow(coded("PDS_INCOMPATIBLE", /volatile-lru.*noeviction.*allowEviction/));
    expect([await store.read(["seen:ann"]), redisCli(server, "DBSIZE")]).toEqual([[undefined], "0"]);
    expect(await claim(redisStore(client, { allowEviction: true }))).toHaveLength(1);
    redisCli(server, "CONFIG", "SET", "maxmemory-policy", "noeviction");
    expect(await claim(store)).toHaveLength(1);
  });

  test("that will not tell, or is never full, is accepted", async () => {
    const [secretive, unlimited] = [await started(...EVICTING), await started("--maxmemory-policy", "allkeys-lru")];
    for (const server of [secretive, unlimited]) {
      const client = await clientFor({ library: "ioredis", nodes: [server] });
      redisCli(secretive, "ACL", "SETUSER", "default", "-info");
      expect(await claim(redisStore(client))).toHaveLength(1);
    }
  });

  test.each(LIBRARIES)("that is silent fails every call after its timeout, with %s", async (library) => {
    const server = await started();
    const client = await clientFor({ library, nodes: [server] });
    const options = { timeout: "2s" };
    const fixed = await SharedBloomFilter.open(client, "fixed", { capacity: 100, ...options });
    const growing = await SharedScalableBloomFilter.open(client, "growing", options);
    const sketch = new HyperLogLog();
    sketch.add("a");
    server.freeze();
    const outcomes = await Promise.allSettled([
      ...[fixed, growing].flatMap((filter) => [filter.add("a"), filter.has("a"), filter.stats(), filter.delete()]),
      SharedBloomFilter.open(client, "fixed", { capacity: 100, ...options }),
      SharedBloomFilter.delete(client, "fixed", options),
      SharedScalableBloomFilter.open(client, "growing", options),
      SharedScalableBloomFilter.delete(client, "growing", options),
      readHyperLogLog(client, "key", options),
      mergeHyperLogLog(client, "key", sketch, options),
      downloadRedisBloom(client, "key", options),
      uploadRedisBloom(client, "key", new RedisBloomFilter({ capacity: 10, errorRate: 0.01 }), options),
    ]);
    expect(outcomes.map(({ reason }) => reason?.code)).toEqual(Array(16).fill("PDS_UNAVAILABLE"));
  });
});

describeLive("a cluster", () => {
  const nodes = [];
  beforeAll(async () => void nodes.push(...(await startCluster())));
  afterAll(() => Promise.all(nodes.map((node) => node.stop())));

  describe.each(LIBRARIES)("with %s", (library) => {
    test("refuses a plain client on one of its nodes", async () => {
      const client = await clientFor({ library, nodes: nodes.slice(0, 1) });
      const refusal = coded("PDS_INCOMPATIBLE", /one node of a Redis Cluster/);
      const outcomes = await redisStore(client).update(numbered("k", 20).map((key) => put(key, 1)));
      expect(outcomes.map(({ reason }) => reason)).toEqual(Array(20).fill(refusal));
      await expect(keysOf(redisStore(client))).rejects.toThrow(refusal);
      await expect(SharedBloomFilter.delete(client, "urls")).rejects.toThrow(refusal);
    });

    test("is refused if one primary may evict", async () => {
      redisCli(nodes[2], "CONFIG", "SET", "maxmemory", "100mb", "maxmemory-policy", "allkeys-lru");
      onTestFinished(() => redisCli(nodes[2], "CONFIG", "SET", "maxmemory", "0"));
      await expect(claim(redisStore(await clientFor({ library, nodes })))).rejects.toThrow(/noeviction/);
    });

    test("is scanned whole after it gains a shard", async () => {
      const store = redisStore(await clientFor({ library, nodes }));
      const keys = numbered(`${library}:`, 30).sort();
      await store.update(keys.map((key) => put(key, 1)));
      expect(await keysOf(store, library)).toEqual(keys);
      nodes.push(await addShard(nodes));
      for (const key of keys.slice(0, 3)) await migrateSlotOf(nodes, key, () => {}, nodes.at(-1));
      expect([redisCli(nodes.at(-1), "DBSIZE"), await keysOf(store, library)]).toEqual(["3", keys]);
    });
  });
});
