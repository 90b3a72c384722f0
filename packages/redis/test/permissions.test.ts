import { readFileSync } from "node:fs";
import { SeenHistory } from "@pds/bloom";
import { UniqueCounter } from "@pds/hyperloglog";
import { redisStore, SharedBloomFilter, SharedScalableBloomFilter } from "@pds/redis";
import { readCatalog } from "@pds/storage";
import { describeLive, redisCli, startCluster, startRedis } from "@pds/testing/redis";
import { numbered } from "@pds/testing/vectors";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { clientFor, LIBRARIES } from "./setups";
import { sketchOf } from "./sketches";

const guide = readFileSync(new URL("../../../docs/redis.md", import.meta.url), "utf8");
const [STORE, CLUSTER, SHARED_FILTER, GROWING_FILTER] = guide.match(/^ACL SETUSER .*/gm).map((line) => line.split(" "));
const login = { username: "pds", password: "PASSWORD" };

/** Enough for a dense sketch, which is written by other commands than a small one. */
const USERS = numbered("user", 10_000);

async function useStore(client) {
  const store = redisStore(client);
  for (const retain of ["1d", Infinity]) {
    const visitors = new UniqueCounter({ store, retain, now: () => 0 });
    visitors.add("/small", "a");
    for (const user of USERS) visitors.add("/large", user);
    await visitors.close();
    expect([await visitors.keys(), await visitors.count("/large")]).toEqual([
      ["/large", "/small"],
      sketchOf(USERS).count(),
    ]);
    const history = new SeenHistory({ store, window: retain });
    expect([await history.claim("user", ["a"]), await history.unseen("user", ["a"])]).toEqual([["a"], []]);
    await history.forget("user");
  }
}

describeLive("the documented permissions", () => {
  describe.each(["one server", "a cluster"])("on %s", (topology) => {
    const nodes = [];
    beforeAll(async () => void nodes.push(...(topology === "a cluster" ? await startCluster() : [await startRedis()])));
    afterAll(() => Promise.all(nodes.map((node) => node.stop())));

    function grant(...lines) {
      for (const node of nodes) {
        redisCli(node, "FLUSHALL");
        redisCli(node, "ACL", "DELUSER", "pds");
        for (const line of [STORE, ...(nodes.length > 1 ? [CLUSTER] : []), ...lines])
          expect(redisCli(node, ...line)).toBe("OK");
      }
    }

    test.each(LIBRARIES)("are enough for a store and a shared filter with %s", async (library) => {
      grant();
      const client = await clientFor({ library, nodes, login });
      await useStore(client);
      expect(await readCatalog(redisStore(client))).toHaveLength(2);
      await expect(redisStore(client).read(["private"])).rejects.toThrow(/NOPERM/);
      for (const node of nodes) redisCli(node, ...SHARED_FILTER);
      for (const ttl of ["1h", "2h"]) {
        const urls = await SharedBloomFilter.open(client, "urls", { capacity: 100, ttl });
        await urls.add("a");
        expect([await urls.has("a"), (await urls.stats()).approximateCount]).toEqual([true, 1]);
      }
      await SharedBloomFilter.rebuild(client, "urls", ["b"], { ttl: Infinity });
      expect(await (await SharedBloomFilter.open(client, "urls", { create: false })).has("b")).toBe(true);
      await SharedBloomFilter.delete(client, "urls");
    });

    test.each(LIBRARIES)("are enough for a filter that grows and forgets with %s", async (library) => {
      grant(GROWING_FILTER);
      const client = await clientFor({ library, nodes, login });
      for (const now of [() => 0, undefined]) {
        const queued = await SharedScalableBloomFilter.open(client, "queued", { window: "1d", errorRate: 1e-9, now });
        expect(await queued.addEach(numbered("url", 2000))).not.toContain(false);
        expect([await queued.has("url0"), (await queued.stats()).layers]).toEqual([true, 2]);
      }
      await SharedScalableBloomFilter.delete(client, "queued");
    });

    test.each(LIBRARIES)("a user who may not touch the catalogue is served without it with %s", async (library) => {
      grant(["ACL", "SETUSER", "pds", "resetkeys", "~uv:*", "~seen:*"]);
      await useStore(await clientFor({ library, nodes, login }));
    });

    test.each(LIBRARIES)("a user who may not run EVALSHA is served by EVAL with %s", async (library) => {
      grant(["ACL", "SETUSER", "pds", "-evalsha"]);
      await useStore(await clientFor({ library, nodes, login }));
    });
  });
});
