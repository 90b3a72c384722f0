// What depends on how commands reach their server. It is one file so that the cluster and the Sentinel start once.
import { setTimeout } from "node:timers/promises";
import { BloomFilter } from "@pds/bloom";
import { HyperLogLog, UniqueCounter } from "@pds/hyperloglog";
import { expectClaimsKept, expectVisitsKept, RACERS, workersOpening } from "@pds/processes";
import { feedsOpening } from "@pds/processes/feeds";
import {
  mergeHyperLogLog,
  readHyperLogLog,
  redisStore,
  SharedBloomFilter,
  SharedScalableBloomFilter,
} from "@pds/redis";
import { checkStoreContract } from "@pds/storage/testing";
import { DAY, manualClock } from "@pds/testing/clock";
import { expectDashboardWorks } from "@pds/testing/dashboard";
import { coded } from "@pds/testing/errors";
import { redisCli } from "@pds/testing/redis";
import { expectCareful, forwarding } from "@pds/testing/stores";
import { numbered } from "@pds/testing/vectors";
import { describe, expect, test } from "vitest";
import { migrateSlotOf } from "./migration";
import { clientFor, describeEverywhere } from "./setups";
import { expectPlainKeys, sketchOf } from "./sketches";

const { runWorkers } = await workersOpening(new URL("clients.mjs", import.meta.url));
const feeds = await feedsOpening(new URL("clients.mjs", import.meta.url));

const SHARDED = { capacity: 5_000_000, errorRate: 0.01 };
const EXACT = { errorRate: 1e-9, initialCapacity: 16 };

describeEverywhere("everywhere", ({ open, flush, target, topology, isInSample, isFirstClient, cli, allKeys }) => {
  const isCluster = topology === "a cluster";
  // Once a Sentinel has named the primary, it is one server. Quick tests show that each command gets there.
  const isDirect = topology !== "Sentinel";

  describe("redisStore", () => {
    test.runIf(isInSample && isDirect)("keeps the contract", async () => {
      const store = redisStore(await open());
      // One protocol is enough for each side of the wrapper, which knows nothing of either.
      const subject = target.protocol === 2 ? store : forwarding(store);
      await checkStoreContract(() => {
        flush();
        return subject;
      });
    });

    test.runIf(isInSample)("counts are plain HyperLogLog keys, and other values are kept as given", async () => {
      const store = redisStore(await open());
      await expectPlainKeys(store, { cli, allKeys });
      await expectCareful(store);
    });

    test.runIf(isInSample && isDirect && target.protocol === 3)(
      "a dashboard's questions, deleting and pruning work",
      async () => {
        const store = redisStore(await open());
        const { now } = manualClock();
        await expectDashboardWorks((options) => new UniqueCounter({ store, now, ...options }), now());
      },
    );

    test.runIf(isInSample)("sketches of any registers merge into keys and keep their TTL", async () => {
      const client = await open();
      const everyRank = HyperLogLog.fromRegisters(
        new Uint8Array(16384).map((_, i) => (i % 300 === 0 ? (i / 300) % 52 : 0)),
      );
      const sketches = [new HyperLogLog(), everyRank, sketchOf(numbered("user", 30_000))];
      cli("PFADD", "timed");
      cli("EXPIRE", "timed", 1000);
      for (const [i, sketch] of sketches.entries()) {
        for (const key of ["timed", `own${i}`]) await mergeHyperLogLog(client, key, sketch);
        expect((await readHyperLogLog(client, `own${i}`)).equals(sketch)).toBe(true);
        expect([cli("TTL", "timed") > 500, cli("TTL", `own${i}`)]).toEqual([true, "-1"]);
      }
      for (const keys of ["timed", ["own1", "missing", "own2"]])
        expect((await readHyperLogLog(client, keys)).equals(HyperLogLog.union(sketches))).toBe(true);
      await expect(mergeHyperLogLog(client, "timed", new HyperLogLog({ precision: 12 }))).rejects.toThrow(
        coded("PDS_INCOMPATIBLE"),
      );
    });

    test.runIf(isFirstClient && isDirect)(
      "processes of both libraries never hand out an article twice, and count as one, while any slots migrate",
      async () => {
        const store = redisStore(await open());
        let isRunning = true;
        const running = runWorkers(RACERS, { job: "both", target: target.nodes, steps: 25 }).finally(() => {
          isRunning = false;
        });
        let moves = 0;
        for (; isCluster && isRunning; await setTimeout(20)) {
          const key = ["seen:user0:2", "uv:/page0:1970-01-01", "uv:/page1:1970-01-01"][moves % 3];
          if (await migrateSlotOf(target.nodes, key)) moves++;
        }
        expect(moves > 0).toBe(isCluster);
        await expectClaimsKept(store, await running);
        await expectVisitsKept(store, await running);
      },
    );
  });

  test.runIf(isFirstClient && isCluster)(
    "processes that race copies of the same stories split none and join no two",
    async () => {
      flush();
      await feeds.expectStoriesAgreed(target.nodes);
    },
  );

  test.runIf(isFirstClient && topology === "one server")(
    "a push that is killed three times loses at most three batches, and reaches nobody twice",
    async () => {
      flush();
      await feeds.expectPushSurvivesKills(target.nodes);
    },
  );

  describe.runIf(isInSample).each([
    [SharedBloomFilter, SHARDED],
    [SharedScalableBloomFilter, EXACT],
  ])("shared filter %#", (Filter, options) => {
    test("of workers that open and add at once, exactly one hears that an item is new", async () => {
      const clients = [await open(), await clientFor(target), await clientFor(target)];
      const answers = await Promise.all(
        clients.map(async (client) => (await Filter.open(client, "urls", options)).addEach(numbered("url", 1200))),
      );
      expect(answers[0].map((isNew, i) => isNew + answers[1][i] + answers[2][i])).toEqual(Array(1200).fill(1));
    });

    test("a lost shard or manifest is an error, also after reopening, and so is a filter made anew", async () => {
      const client = await open();
      const reopen = () => Filter.open(client, "urls", options);
      const first = await reopen();
      cli("DEL", "urls:shard:2");
      for (const filter of [first, await reopen()]) {
        for (const method of ["addEach", "hasEach", "stats"])
          await expect(filter[method](numbered("url", 100))).rejects.toThrow(coded("PDS_CORRUPT", /shard 2/));
      }
      cli("DEL", "urls");
      await expect(reopen()).rejects.toThrow(coded("PDS_CORRUPT", new RegExp(`manifest.*${Filter.name}.delete`)));
      await Filter.delete(client, "urls");
      expect(await (await reopen()).add("url")).toBe(true);
      await expect(first.has("url")).rejects.toThrow(coded("PDS_CORRUPT"));
    });
  });

  test("SharedBloomFilter answers as a BloomFilter does, expires whole, and is deleted", async () => {
    const shared = await SharedBloomFilter.open(await open(), "urls", { ...SHARDED, ttl: "2h" });
    const items = Array.from({ length: 300 }, (_, i) => `url${(i * i) % 199}`);
    const local = new BloomFilter(SHARDED);
    expect(await shared.addEach(items)).toEqual(local.addEach(items));
    expect(await shared.hasEach(numbered("url", 200))).toEqual(local.hasEach(numbered("url", 200)));
    expect(allKeys().map((key) => Math.round(cli("TTL", key) / 3600))).toEqual(Array(5).fill(2));
    await shared.delete();
    expect(allKeys()).toEqual([]);
  });

  describe("SharedScalableBloomFilter", () => {
    test("answers as a Set does while it grows, then forgets, and is deleted", async () => {
      const clock = manualClock();
      const options = { ...EXACT, window: "1d", now: clock.now };
      const filter = await SharedScalableBloomFilter.open(await open(), "urls", options);
      const items = Array.from({ length: 900 }, (_, i) => `url${(i * i) % 599}`);
      expect(await filter.addEach(items)).toEqual(items.map((item, i) => items.indexOf(item) === i));
      expect(await filter.hasEach(numbered("url", 600))).toEqual(
        numbered("url", 600).map((url) => items.includes(url)),
      );
      expect(await filter.stats()).toMatchObject({ layers: 2, approximateCount: expect.closeTo(300, -1.5) });
      for (const node of target.nodes) expect(redisCli(node, "DBSIZE")).not.toBe("0");
      clock.advance(1.25 * DAY);
      expect([await filter.has("url0"), await filter.add("url0"), await filter.has("url0")]).toEqual([
        false,
        true,
        true,
      ]);
      await filter.delete();
      expect(allKeys()).toEqual([]);
      await expect(filter.add("url0")).rejects.toThrow(coded("PDS_CORRUPT"));
    });

    test.runIf(isCluster || isInSample)("names with braces or wildcards are filters of their own", async () => {
      const client = await open();
      const names = ["{site}:urls", "a{}b", "}{", "ur*", "urls"];
      for (const name of names) {
        const filter = await SharedScalableBloomFilter.open(client, name, { window: "1h" });
        expect(await filter.addEach(["a", "b", "a"])).toEqual([true, true, false]);
      }
      for (const name of names.slice(0, -1)) await SharedScalableBloomFilter.delete(client, name);
      expect(allKeys()).toEqual(["urls", ...numbered("urls:shard:", 16)].sort());
    });

    test.runIf(isCluster)("nothing is lost to SCRIPT FLUSH, or at any stage of a slot's migration", async () => {
      const { nodes, keyPrefix = "" } = target;
      const filter = await SharedScalableBloomFilter.open(await open(), "urls", EXACT);
      let added = 0;
      async function addMore() {
        for (const node of nodes) redisCli(node, "SCRIPT", "FLUSH");
        const expected = [...Array(added).fill(false), ...Array(150).fill(true)];
        added += 150;
        expect(await filter.addEach(numbered("url", added))).toEqual(expected);
      }
      expect(await migrateSlotOf(nodes, `${keyPrefix}urls:shard:3`, addMore)).toBe(true);
      await addMore();
    });
  });
});
