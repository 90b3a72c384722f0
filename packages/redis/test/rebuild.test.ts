import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { BloomFilter } from "@pds/bloom";
import { murmur64a } from "@pds/hash";
import { SharedBloomFilter } from "@pds/redis";
import { bundler } from "@pds/testing/bundle";
import { coded } from "@pds/testing/errors";
import { seeded } from "@pds/testing/random";
import { numbered } from "@pds/testing/vectors";
import { expect, onTestFinished, test, vi } from "vitest";
import { clientFor, describeEverywhere, describeOnce } from "./setups";

const rebuilder = join(await bundler().entries("packages/redis/test/rebuilder.mjs"), "rebuilder.js");

/** Three shards. */
const SHARDED = { capacity: 4_000_000 };
const SMALL = { capacity: 1000, errorRate: 1e-6 };
const rebuild = (client, items, options) => SharedBloomFilter.rebuild(client, "skus", items, options);
const existing = (client, options) => SharedBloomFilter.open(client, "skus", { create: false, ...options });

/** Starts a rebuild, and resolves once it has been given `items`. `finish` lets it end. */
async function paused(client, items, options) {
  const gate = new EventEmitter();
  async function* source() {
    yield* items;
    gate.emit("reached");
    await once(gate, "resume");
  }
  const done = rebuild(client, source(), options);
  await Promise.race([once(gate, "reached"), done]);
  return { finish: () => gate.emit("resume") && done };
}

/** Runs `work` under two writers and a reader, which fails at a false negative. Its argument reads the table. */
async function underLoad(clients, work) {
  const [reader, ...writers] = await Promise.all(clients.map((client) => existing(client)));
  const [table, acknowledged] = [["first"], ["first"]];
  await reader.add("first");
  let isRunning = true;
  async function write(filter, writer) {
    for (let i = 0; isRunning; i++) {
      const items = numbered(`${writer}:${i}:`, 3);
      table.push(...items);
      await filter.addEach(items);
      acknowledged.push(...items);
    }
  }
  async function read() {
    while (isRunning) expect(await reader.hasEach(acknowledged.slice(-60))).not.toContain(false);
  }
  async function* snapshot() {
    yield* table.slice();
    // Rows that come from now on can reach the new filter only by the writers' own adds.
    for (const count = acknowledged.length; acknowledged.length < count + 12; ) await setTimeout(1);
  }
  async function expectWhole() {
    const known = acknowledged.slice();
    expect(await (await existing(clients[0])).hasEach(known)).not.toContain(false);
  }
  const working = work(snapshot, expectWhole).finally(() => (isRunning = false));
  await Promise.all([working, read(), ...writers.map(write)]);
  await expectWhole();
}

describeEverywhere("rebuilding a filter", ({ open, target, topology, isInSample, isFirstClient, cli, allKeys }) => {
  const threeClients = () => Promise.all([0, 1, 2].map(() => clientFor(target)));

  test.runIf(isInSample && topology !== "Sentinel")(
    "five times, under two writers and a reader, gives no false negative and leaves no keys",
    async () => {
      const client = await open();
      await SharedBloomFilter.open(client, "skus", SHARDED);
      await underLoad(await threeClients(), async (snapshot, expectWhole) => {
        for (const capacity of [1e5, 6e6, 2e6, 1e5, 4e6]) {
          await rebuild(client, snapshot(), { capacity });
          await expectWhole();
        }
      });
      expect(allKeys().map((key) => cli("PTTL", key))).toEqual(Array(5).fill("-1"));
    },
  );

  test.runIf(isFirstClient && topology === "a cluster").each(["another rebuild", "its lease"])(
    "one that is killed halfway gives no false negative, and %s clears it away",
    async (cleaner) => {
      const client = await open();
      await SharedBloomFilter.open(client, "skus", SHARDED);
      const before = allKeys();
      await underLoad(await threeClients(), async (snapshot, expectWhole) => {
        const child = spawn(process.execPath, [rebuilder, JSON.stringify(target.nodes)]);
        onTestFinished(() => child.kill("SIGKILL"));
        await once(child.stdout, "data");
        child.kill("SIGKILL");
        await once(child, "exit");
        await expectWhole();
        const leftovers = allKeys().filter((key) => !before.includes(key));
        expect(leftovers.map((key) => Math.ceil(cli("TTL", key) / 60))).toEqual([5, 5]);
        if (cleaner === "another rebuild") return rebuild(client, snapshot());
        for (const key of leftovers) cli("PEXPIRE", key, 1);
        while (cli("GET", "skus").includes("next")) await setTimeout(10);
      });
      expect(allKeys()).toHaveLength(cleaner === "another rebuild" ? 5 : 4);
      if (cleaner === "another rebuild") return;
      const { id, version } = JSON.parse(cli("GET", "skus"));
      expect([version, cli("GETRANGE", "skus:shard:2", 0, 15)]).toEqual([1, id]);
    },
  );
});

describeOnce("rebuilding a filter", ({ open, target, cli, allKeys, flush }) => {
  test("makes a missing one, which is PDS_MISSING until it is whole", async () => {
    const client = await open();
    await expect(existing(client)).rejects.toThrow(coded("PDS_MISSING", /skus.*rebuild/));
    await expect(rebuild(client, [])).rejects.toThrow(/capacity must be/);
    expect(allKeys()).toEqual([]);
    const items = numbered("sku", 9000);
    const { finish } = await paused(client, items, { capacity: 9000 });
    await expect(existing(client)).rejects.toThrow(coded("PDS_MISSING"));
    await expect(SharedBloomFilter.open(client, "skus", { capacity: 9000 })).rejects.toThrow(coded("PDS_MISSING"));
    await finish();
    expect(await (await existing(client)).stats()).toEqual(BloomFilter.from(items).stats());
    expect(allKeys().map((key) => cli("PTTL", key))).toEqual(["-1", "-1", "-1"]);
    for (const options of [{ capacity: 10 }, { errorRate: 0.1 }, { hasher: murmur64a(1n) }])
      await expect(existing(client, options)).rejects.toThrow(coded("PDS_INCOMPATIBLE"));
  });

  test("drops what the source lacks, keeps the settings that are left out, and is deleted whole", async () => {
    const client = await open();
    const filter = await SharedBloomFilter.open(client, "skus", { ...SMALL, ttl: "2h" });
    await filter.add("deleted");
    await expect(rebuild(client, [], { hasher: murmur64a(1n) })).rejects.toThrow(coded("PDS_INCOMPATIBLE"));
    const hours = () => allKeys().map((key) => Math.round(cli("TTL", key) / 3600));
    await rebuild(client, ["kept"], { capacity: 2000 });
    expect(await filter.stats()).toMatchObject({ capacity: 2000, errorRate: 1e-6 });
    expect([await filter.hasEach(["deleted", "kept"]), hours()]).toEqual([
      [false, true],
      [2, 2, 2],
    ]);
    await rebuild(client, [], { ttl: "1h" });
    expect(hours()).toEqual([1, 1, 1]);
    await existing(client, { ttl: "3h" });
    expect(hours()).toEqual([3, 3, 3]);
    const { finish } = await paused(client, []);
    await filter.delete();
    await expect(finish()).rejects.toThrow(coded("PDS_UNAVAILABLE", /deleted/));
    expect(allKeys()).toEqual([]);
    await rebuild(client, [], SMALL);
    await SharedBloomFilter.delete(client, "skus");
    expect(allKeys()).toEqual([]);
  });

  test.each([
    ["every key", () => flush(), "PDS_MISSING"],
    ["its manifest", () => cli("DEL", "skus"), "PDS_MISSING"],
    ["a shard", () => cli("DEL", `skus:shard:${JSON.parse(cli("GET", "skus")).id}:0`), "PDS_CORRUPT"],
  ])("repairs one that lost %s, with what its handles tried to add meanwhile", async (_, lose, code) => {
    const client = await open();
    await rebuild(client, ["old"], SMALL);
    const filter = await existing(client);
    lose();
    const { finish } = await paused(client, ["row"], SMALL);
    await expect(filter.has("row")).rejects.toThrow(coded(code));
    await expect(filter.add("meanwhile")).rejects.toThrow(coded(code));
    await finish();
    expect([await filter.hasEach(["old", "row", "meanwhile"]), allKeys().length]).toEqual([[false, true, true], 3]);
  });

  test("open makes no empty filter beside a rebuilt one that lost its manifest", async () => {
    const client = await open();
    await SharedBloomFilter.open(client, "skus", SMALL);
    for (let round = 0; round < 2; round++) {
      for (let again = 0; again <= round; again++) await rebuild(client, ["row"], SMALL);
      cli("DEL", "skus");
      await expect(SharedBloomFilter.open(client, "skus", SMALL)).rejects.toThrow(coded("PDS_CORRUPT", /its manifest/));
      await expect(existing(client)).rejects.toThrow(coded("PDS_MISSING"));
    }
    await rebuild(client, ["row"], SMALL);
    expect([await (await existing(client)).has("row"), allKeys().length]).toEqual([true, 3]);
  });

  test("a handle does not follow to an empty filter that open made", async () => {
    const client = await open();
    await rebuild(client, ["row"], SMALL);
    const filter = await existing(client);
    flush();
    await expect(filter.has("row")).rejects.toThrow(coded("PDS_MISSING"));
    await SharedBloomFilter.open(client, "skus", SMALL);
    await expect(filter.has("row")).rejects.toThrow(coded("PDS_CORRUPT", /Open it again/));
  });

  test("shuts 0.1 out before it reads an item, and lets it back in if the source fails", async () => {
    const client = await open();
    const filter = await SharedBloomFilter.open(client, "skus", SMALL);
    const { id } = JSON.parse(cli("GET", "skus"));
    const whatOldHandlesCheck = () => [
      JSON.parse(cli("GET", "skus")).version,
      cli("GETRANGE", "skus:shard:0", 0, 15) === id,
    ];
    async function* failing() {
      expect(whatOldHandlesCheck()).toEqual([2, false]);
      await filter.add("meanwhile");
      yield null;
    }
    await expect(rebuild(client, failing())).rejects.toThrow(TypeError);
    expect([whatOldHandlesCheck(), allKeys()]).toEqual([
      [1, true],
      ["skus", "skus:shard:0"],
    ]);
    expect(await filter.has("meanwhile")).toBe(true);
  });

  test("the later of two takes over", async () => {
    const client = await open();
    const filter = await SharedBloomFilter.open(client, "skus", SMALL);
    const [earlier, later] = [await paused(client, ["earlier"]), await paused(client, ["later"])];
    await expect(earlier.finish()).rejects.toThrow(coded("PDS_INCOMPATIBLE", /taken over/));
    expect(await filter.addEach(["meanwhile", "meanwhile"])).toEqual([true, false]);
    await later.finish();
    expect(await filter.hasEach(["earlier", "later", "meanwhile"])).toEqual([false, true, true]);
  });

  test("one that lost a key never comes into force", async () => {
    const client = await open();
    await rebuild(client, ["old"], SMALL);
    const before = allKeys();
    const { finish } = await paused(client, [], SHARDED);
    cli(
      "DEL",
      allKeys().find((key) => !before.includes(key)),
    );
    await expect(finish()).rejects.toThrow(coded("PDS_UNAVAILABLE", /evicted/));
    expect([await (await existing(client)).has("old"), allKeys()]).toEqual([true, before]);
  });

  test("does not wait a round trip for each script", async () => {
    const client = await open();
    const inFlight = { now: 0, most: 0 };
    async function callBuffer(...command) {
      inFlight.most = Math.max(inFlight.most, ++inFlight.now);
      return client.callBuffer(...command).finally(() => inFlight.now--);
    }
    await rebuild({ callBuffer }, numbered("sku", 4000), { capacity: 4000 });
    expect(inFlight.most).toBeGreaterThan(20);
  });

  test("a slow source keeps its lease", async () => {
    const client = await open();
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    onTestFinished(() => vi.useRealTimers());
    const { finish } = await paused(client, [], SMALL);
    for (const key of allKeys()) cli("EXPIRE", key, 100);
    vi.advanceTimersByTime(60_000);
    await expect.poll(() => allKeys().map((key) => Math.ceil(cli("TTL", key) / 60))).toEqual([5, 5]);
    await finish();
    expect(vi.getTimerCount()).toBe(0);
  });

  /** Commands overtake each other, some are sent twice, and after `life` of them the process is dead. */
  function unruly(client, random, life = Infinity) {
    return {
      async callBuffer(...command) {
        if (life-- <= 0) throw new Error("Dead.");
        if (random.below(3) === 0) await setTimeout(random.below(4));
        if (random.below(20) === 0) await client.callBuffer(...command);
        return client.callBuffer(...command);
      },
    };
  }

  test("rebuilds that race, and die at any command, give no false negative", async () => {
    const client = await open();
    const random = seeded("rebuilds");
    await SharedBloomFilter.open(client, "skus", SHARDED);
    await underLoad(
      [0, 1, 2].map(() => unruly(client, random)),
      async (snapshot, expectWhole) => {
        for (let life = 1; life < 40; life++) {
          const rival = setTimeout(random.below(40)).then(
            () => life % 3 === 0 && rebuild(unruly(client, random), snapshot()),
          );
          const outcomes = await Promise.allSettled([rebuild(unruly(client, random, life), snapshot()), rival]);
          expect(outcomes.filter(({ reason }) => reason && !/Dead|taken over/.test(reason.message))).toEqual([]);
          await expectWhole();
        }
        await rebuild(await clientFor(target), snapshot());
      },
    );
    expect(allKeys().filter((key) => cli("PTTL", key) === "-1")).toHaveLength(5);
  });
});
