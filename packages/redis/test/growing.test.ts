import { readFileSync } from "node:fs";
import { xxhash64 } from "@pds/hash";
import { SharedBloomFilter, SharedScalableBloomFilter } from "@pds/redis";
import { DAY, HOUR, manualClock } from "@pds/testing/clock";
import { coded } from "@pds/testing/errors";
import { mostHits } from "@pds/testing/random";
import { describeLive, startRedis } from "@pds/testing/redis";
import { numbered } from "@pds/testing/vectors";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { forgeFullLayer, holds, readShards, shardOf } from "./growing-reader";
import { startProxy } from "./proxy";
import { clientFor, LIBRARIES } from "./setups";

const count = (answers) => answers.filter(Boolean).length;
const sum = (values) => values.reduce((total, value) => total + value, 0);
const inShard = (shard, items) => items.filter((item) => shardOf(item) === shard);

describeLive("SharedScalableBloomFilter", () => {
  let server;
  let redis;
  let clock;
  beforeAll(async () => {
    server = await startRedis();
  });
  afterAll(() => server.stop());
  beforeEach(async () => {
    redis = await clientFor({ library: "ioredis", nodes: [server] });
    clock = manualClock();
    await redis.flushall();
  });

  const open = (options?) => SharedScalableBloomFilter.open(redis, "urls", options);
  const openMonth = (options?) => open({ window: "30d", errorRate: 1e-9, now: clock.now, ...options });
  const memoryOf = async (name) =>
    sum(await Promise.all((await redis.keys(`${name}*`)).map((key) => redis.memory("USAGE", key))));

  async function configure(setting, value) {
    const [, old] = await redis.config("GET", setting);
    await redis.config("SET", setting, value);
    const restore = () => redis.config("SET", setting, old);
    onTestFinished(restore);
    return restore;
  }

  /** The rows tell the truth about the bits, and the layers' rates, were all full, add up to no more than errorRate. */
  async function expectSound(errorRate) {
    const shards = await readShards(redis, "urls");
    for (const layers of shards) {
      expect(sum(layers.map(({ hashes }) => 2 ** -hashes))).toBeLessThan(errorRate);
      for (const { bits, setBits } of layers) {
        expect(
          BigInt(`0x${bits.toString("hex")}`)
            .toString(2)
            .replaceAll("0", "").length,
        ).toBe(setBits);
        expect(setBits).toBeLessThanOrEqual(4 * bits.length);
      }
    }
    return shards;
  }

  describe("growing", () => {
    test("it keeps its error rate, reports it, and answers as a plain reader of its keys does", async () => {
      const filter = await open({ errorRate: 0.05, initialCapacity: 1 });
      const [added, others] = [numbered("url", 40_000), numbered("other", 20_000)];
      const news = count(await filter.addEach(added));
      expect(added.length - news).toBeLessThan(0.05 * added.length);
      const shards = await expectSound(0.05);
      expect(added.filter((url) => !holds(shards, url))).toEqual([]);
      const answers = await filter.hasEach(others);
      expect(answers).toEqual(others.map((url) => holds(shards, url)));
      // A large batch reads copies of the layers, and one item probes them on the server.
      const some = [...others.slice(0, 300), ...added.slice(-100)];
      expect(await Promise.all(some.map((url) => filter.has(url)))).toEqual(some.map((url) => holds(shards, url)));

      const stats = await filter.stats();
      const expected = stats.currentErrorRate * others.length;
      expect(stats.currentErrorRate).toBeLessThan(0.05);
      expect(Math.abs(count(answers) - expected)).toBeLessThan(mostHits(expected, 1) - expected);
      expect(Math.abs(stats.approximateCount - news)).toBeLessThan(0.05 * news);
      expect(stats.capacity).toBeGreaterThan(news);
      expect(stats.bits).toBe(sum(shards.flat().map(({ bits }) => 8 * bits.length)));
    });

    test("the server holds under four times the memory of a rightly sized filter at every size", async () => {
      const filter = await open();
      for (let size = 0; size < 100_000; ) {
        await filter.addEach(numbered("url", 2500, size));
        size += 2500;
        if (size < 50_000) continue;
        const fixed = await SharedBloomFilter.open(redis, "fixed", { capacity: size });
        expect(await memoryOf("urls")).toBeLessThan(4 * (await memoryOf("fixed")));
        await fixed.delete();
      }
    });

    test("a right initialCapacity is allocated at once, and needs no second layer", async () => {
      const filter = await open({ initialCapacity: 10_000 });
      const { bits, capacity } = await filter.stats();
      expect(capacity).toBeGreaterThanOrEqual(10_000);
      await filter.addEach(numbered("url", 10_000));
      expect(await filter.stats()).toMatchObject({ bits, layers: 1 });
    });

    test("a large initialCapacity makes more shards, which a worker that leaves it out finds", async () => {
      await (await openMonth({ initialCapacity: 40e6 })).addEach(numbered("url", 500));
      expect(await (await openMonth()).hasEach(numbered("url", 500))).not.toContain(false);
      expect(await redis.dbsize()).toBe(41);
    });

    test("a shard grows up to the 512 MB of a string, and is then PDS_FULL", async () => {
      const filter = await open();
      const items = inShard(0, numbered("url", 1000));
      await forgeFullLayer(redis, "urls:shard:0", 8, 500 * 2 ** 20);
      expect(await filter.addEach([...items, ...items])).toEqual([true, false].flatMap((is) => items.map(() => is)));
      expect(await filter.hasEach(items)).not.toContain(false);
      await forgeFullLayer(redis, "urls:shard:0", 8, 2 ** 29 - 1024);
      await expect(filter.add(items[0])).rejects.toThrow(coded("PDS_FULL", /Shard 0.*512 MB/));
      expect(await filter.has(items[0])).toBe(false);
    });

    test("it is PDS_FULL where equal hashes alone would pass its error rate", async () => {
      const filter = await open({ errorRate: 1e-12 });
      await forgeFullLayer(redis, "urls:shard:0", 44, 1_600_000);
      await expect(filter.addEach(inShard(0, numbered("url", 100)))).rejects.toThrow(coded("PDS_FULL"));
    });
  });

  describe("a window", () => {
    /** The days on which a URL that is added every day is new. */
    async function daysNew(filter, days) {
      const found = [];
      for (let day = 0; day < days; day++, clock.advance(DAY)) if (await filter.add("/daily")) found.push(day);
      return found;
    }

    test("with renew: false, a URL added daily is new every 30 to 38 days", async () => {
      const days = await daysNew(await openMonth({ renew: false }), 365);
      const gaps = days.slice(1).map((day, i) => day - days[i]);
      expect(gaps.length).toBeGreaterThanOrEqual(9);
      expect(gaps.filter((gap) => gap < 30 || gap > 38)).toEqual([]);
    });

    test("by default each add renews, so it is new once", async () => {
      expect(await daysNew(await openMonth(), 100)).toEqual([0]);
    });

    test.each([true, false])(
      "with renew: %s, an item lasts from 1 to 1.25 windows, also around 1970",
      async (renew) => {
        clock.time = -40 * DAY;
        const filter = await openMonth({ renew });
        const lastAdds = new Map();
        for (let step = 0; step < 60; step++, clock.advance(41 * HOUR + 1)) {
          const items = [...numbered("url", 20, 20 * step), ...numbered("url", 5, 7 * step)];
          const answers = await filter.addEach(items);
          for (const [i, item] of items.entries()) if (renew || answers[i]) lastAdds.set(item, clock.time);
          const held = await filter.hasEach(lastAdds.keys());
          const ages = [...lastAdds.values()].map((time) => clock.time - time);
          expect(ages.filter((age, i) => (held[i] ? age >= 37.5 * DAY : age <= 30 * DAY))).toEqual([]);
        }
        await expectSound(1e-9);
      },
    );

    test("five generations together keep the error rate, and steady traffic needs few layers", async () => {
      const filter = await openMonth({ errorRate: 0.05 });
      for (let period = 0; period < 7; period++) {
        clock.advance(7.5 * DAY);
        await filter.addEach(numbered(`url${period}:`, 5000));
      }
      await expectSound(0.05);
      expect(count(await filter.hasEach(numbered("other", 5000)))).toBeLessThan(0.05 * 5000);
      expect((await filter.stats()).layers).toBe(10);
    });

    test("one write after generations expire returns every shard's memory, however long the pause", async () => {
      const filter = await openMonth();
      const empty = await memoryOf("urls");
      await filter.addEach(numbered("old", 10_000));
      const full = await memoryOf("urls");
      clock.advance(8 * DAY);
      await filter.addEach(numbered("recent", 100));
      const recent = (await memoryOf("urls")) - full;
      // The burst does not size the generation after it.
      expect(recent).toBeLessThan(full / 5);
      clock.advance(29.5 * DAY);
      await filter.add("recent0");
      expect(await memoryOf("urls")).toBeLessThan(empty + 2 * recent);
      expect(await filter.hasEach(numbered("recent", 100))).not.toContain(false);
      clock.advance(10_000 * DAY);
      expect(await filter.stats()).toMatchObject({ bits: 0, layers: 0, approximateCount: 0, fillRatio: 0 });
      expect(await (await openMonth()).add("recent1")).toBe(true);
      expect(await memoryOf("urls")).toBeLessThan(empty + 1000);
    });

    test("a server that is out of memory still returns it", async () => {
      const filter = await openMonth();
      await filter.addEach(numbered("old", 5000));
      const full = await memoryOf("urls");
      await configure("maxmemory", 1);
      clock.advance(38 * DAY);
      await expect(filter.add("new")).rejects.toThrow(/OOM/);
      expect(await memoryOf("urls")).toBeLessThan(full / 10);
    });

    test("by default it goes by the server's clock, whatever a worker's says", async () => {
      const filter = await open({ window: "30d" });
      await filter.add("a");
      const { mockRestore } = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 365 * DAY);
      onTestFinished(mockRestore);
      expect([await filter.add("a"), await (await open({ window: "30d" })).add("a")]).toEqual([false, false]);
    });

    test("by the server's clock too, it forgets and returns the memory", async () => {
      const filter = await open({ window: "200ms" });
      await filter.addEach(numbered("url", 500));
      await expect.poll(async () => (await filter.stats()).layers, { timeout: 60_000 }).toBe(0);
      expect(await filter.add("url0")).toBe(true);
      expect((await readShards(redis, "urls")).flat()).toHaveLength(1);
    });

    test.each([true, false])("with renew: %s, workers whose clocks differ hear of an item once", async (renew) => {
      const workers = await Promise.all(
        [0, -2 * DAY, 2 * DAY].map((lead) => openMonth({ renew, now: () => clock.time + lead })),
      );
      for (let day = 0; day < 45; day++, clock.advance(DAY)) {
        const [first, ...others] = [0, 1, 2].map((i) => workers[(day + i) % 3]);
        expect(await first.addEach(numbered("url", 10, 10 * day))).not.toContain(false);
        // The window, less the four days between the clocks.
        const recent = numbered("url", 10 * (day + 1)).slice(-260);
        for (const worker of others) expect(await worker.addEach(recent.slice(-10))).not.toContain(true);
        expect(await workers[2].hasEach(recent)).not.toContain(false);
      }
      await expectSound(1e-9);
    });

    test.each([true, false])("with renew: %s, a clock that steps back forgets nothing", async (renew) => {
      const filter = await openMonth({ renew });
      const [start, items] = [clock.time, numbered("url", 100)];
      await filter.addEach(items);
      for (const days of [-1, -8, -20, -400, 30]) {
        clock.time = start + days * DAY;
        expect(await filter.addEach([...items, `day ${days}`])).toEqual([...items.map(() => false), true]);
        expect(await filter.has(`day ${days}`)).toBe(true);
      }
      await expectSound(1e-9);
    });

    test("a clock that was a year ahead for a moment does not stop later items from being forgotten", async () => {
      const [wrong, right] = [await openMonth({ now: () => clock.time + 365 * DAY }), await openMonth()];
      await right.add("before");
      expect([await wrong.has("before"), await right.has("before")]).toEqual([false, true]);
      await wrong.addEach(numbered("early", 100));
      await right.addEach(numbered("url", 100));
      clock.advance(37.5 * DAY);
      expect(await right.addEach(numbered("url", 100))).not.toContain(false);
    });
  });

  describe("refusals", () => {
    test.each([
      [{ errorRate: 5 }, /For 5%, pass 0.05/],
      [{ initialCapacity: 0.5 }, /initialCapacity must be an integer/],
      [{ initialCapacity: 1e13 }, /limit is 256 GiB/],
      [{ window: "a month" }, /window must be/],
      [{ window: null }, /window must be/],
      [{ renew: "no" }, /renew must be true or false/],
      [{ now: 5 }, /now must be a function/],
      [{ capacity: 5 }, /Unknown option "capacity"/],
      [null, /options must be an object/],
    ])("%j is refused before anything is stored", async (options, message) => {
      await expect(open(options)).rejects.toThrow(message);
      expect(await redis.dbsize()).toBe(0);
    });

    test("a bad item keeps those before it, and a string or a bad clock adds nothing", async () => {
      const filter = await openMonth();
      await expect(filter.addEach(["kept", null, "late"])).rejects.toThrow(/index 1/);
      await expect(filter.addEach("x")).rejects.toThrow(TypeError);
      await expect(filter.add(undefined)).rejects.toThrow(TypeError);
      await expect((await openMonth({ now: () => Number.NaN })).add("x")).rejects.toThrow(/now\(\)/);
      expect(await filter.hasEach(new Set(["kept", "late", "x"]))).toEqual([true, false, false]);
      expect([await filter.addEach([]), await filter.addEach([7, "7", 7n, Buffer.from("7")])]).toEqual([
        [],
        [true, false, false, false],
      ]);
    });

    test("other options than the filter has are PDS_INCOMPATIBLE", async () => {
      await (await openMonth()).add("a");
      for (const [options, message] of [
        [{ errorRate: 0.01 }, /1e-9.*not errorRate 0.01/],
        [{ window: "1s" }, /2592000000 ms.*not.* 1000 ms/],
        [{ window: Infinity }, /not.*no window/],
        [{ renew: false }, /renew true.*not.*renew false/],
        [{ hasher: await xxhash64() }, /murmur64a.*not.*xxhash64/],
        [{ initialCapacity: 5 }, /1000, not 5/],
      ])
        await expect(openMonth(options)).rejects.toThrow(coded("PDS_INCOMPATIBLE", message));
      expect(await (await openMonth({ window: "720h", renew: true, initialCapacity: 1000 })).has("a")).toBe(true);
    });

    test("keys that hold something else, such as the other kind of filter, are left alone", async () => {
      await Promise.all([open(), SharedBloomFilter.open(redis, "fixed", { capacity: 9 }), redis.rpush("list", "a")]);
      await SharedBloomFilter.rebuild(redis, "rebuilt", [], { capacity: 9 });
      await redis.mset("text", "kept", "future", '{"version":2,"id":"a"}');
      const keys = await redis.dbsize();
      for (const name of ["fixed", "rebuilt", "list", "text"])
        await expect(SharedScalableBloomFilter.open(redis, name)).rejects.toThrow(coded("PDS_CORRUPT"));
      await expect(SharedScalableBloomFilter.open(redis, "future")).rejects.toThrow(coded("PDS_UNSUPPORTED_VERSION"));
      await expect(SharedBloomFilter.open(redis, "urls", { capacity: 9 })).rejects.toThrow(coded("PDS_CORRUPT"));
      expect([await redis.dbsize(), await redis.get("text")]).toEqual([keys, "kept"]);
    });

    test("a shard that was cut short or made longer is PDS_CORRUPT", async () => {
      const filter = await open({ initialCapacity: 1 });
      const items = inShard(0, numbered("url", 100));
      const value = await redis.getBuffer("urls:shard:0");
      const cuts = Array.from(value.keys(), (length) => value.subarray(0, length));
      for (const damaged of [...cuts, Buffer.concat([value, Buffer.alloc(17)])]) {
        await redis.set("urls:shard:0", damaged);
        for (const method of ["addEach", "hasEach"])
          await expect(filter[method](items)).rejects.toThrow(coded("PDS_CORRUPT", /hard 0/));
      }
    });

    test("a worker that adds during a delete hears of nothing as new again, and leaves no key", async () => {
      const [filter, items] = [await openMonth(), numbered("url", 200)];
      await filter.addEach(items);
      const other = await clientFor({ library: "ioredis", nodes: [server] });
      const adding = (async () => {
        for (;;) expect(await filter.addEach(items)).not.toContain(true);
      })();
      await Promise.all([
        expect(adding).rejects.toThrow(coded("PDS_CORRUPT")),
        SharedScalableBloomFilter.delete(other, "urls"),
      ]);
      expect(await redis.dbsize()).toBe(0);
    });

    test("once a call has failed, it records no more items that nobody would hear of", async () => {
      const filter = await open();
      await redis.del(`urls:shard:${shardOf("url0")}`);
      await expect(filter.addEach(numbered("url", 20_000))).rejects.toThrow(coded("PDS_CORRUPT"));
      for (let i = 0; i < 20; i++) await redis.ping();
      // Each other shard had one script of 64 items under way. The rest is room for false positives.
      const recorded = 15 * 64 + 200;
      const others = numbered("url", 20_000).filter((url) => shardOf(url) !== shardOf("url0"));
      expect(count(await filter.hasEach(others))).toBeLessThan(recorded);
    });

    test("a server that refuses a write, for its memory or a string's size, loses nothing", async () => {
      const filter = await open();
      const [first, second] = inShard(0, numbered("url", 100));
      await filter.add(first);
      const allowMemory = await configure("maxmemory", 1);
      await expect(filter.add(second)).rejects.toThrow(/OOM/);
      await allowMemory();
      expect(await filter.hasEach([first, second])).toEqual([true, false]);
      await forgeFullLayer(redis, "urls:shard:0", 8, 1_000_000);
      const allowSize = await configure("proto-max-bulk-len", "1mb");
      await expect(filter.add(second)).rejects.toThrow(/maximum allowed size/);
      await allowSize();
      expect(await filter.addEach([second, second])).toEqual([true, false]);
    });
  });

  describe.each(LIBRARIES)("through a proxy, with %s", (library) => {
    test("an add is one small command, and one whose reply is lost is new to nobody else", async () => {
      let sent = 0;
      const proxy = await startProxy(server, (_, args) => {
        sent += sum(args.map(({ length }) => length));
      });
      const options = { window: "30d", errorRate: 1e-9, now: clock.now };
      const filter = await SharedScalableBloomFilter.open(
        await clientFor({ library, nodes: [proxy] }),
        "urls",
        options,
      );
      await filter.addEach(numbered("url", 2000));
      [sent, proxy.commands.length] = [0, 0];
      expect([await filter.add("a"), proxy.commands]).toEqual([true, ["EVALSHA"]]);
      expect(sent).toBeLessThan(200);

      const rival = await openMonth();
      const theirs = [];
      proxy.loseReply = async () => theirs.push(await rival.add("b"));
      expect([await filter.add("b"), theirs]).toEqual([false, [false]]);
      await redis.script("FLUSH");
      expect(await filter.addEach(["a", "b", "c"])).toEqual([false, false, true]);
    });
  });

  test("filters that an earlier release stored open, answer and go on growing", async () => {
    const stored = JSON.parse(readFileSync(new URL("fixtures/shared-scalable-v1.json", import.meta.url), "utf8"));
    for (const [key, value] of Object.entries(stored)) await redis.set(key, Buffer.from(value, "base64"));
    const filter = await open({ errorRate: 0.001, initialCapacity: 100 });
    expect(await filter.hasEach(numbered("url", 1000))).not.toContain(false);
    expect(count(await filter.addEach(numbered("url", 10_000)))).toBeGreaterThan(9000 - mostHits(9000, 0.001));
    await expectSound(0.001);

    // Each hundred was added ten days after the one before, from the clock's start.
    const options = { window: "30d", renew: false, hasher: await xxhash64(), now: clock.now };
    const month = await SharedScalableBloomFilter.open(redis, "month", options);
    const heldOfEach = () =>
      Promise.all([0, 100, 200].map(async (at) => count(await month.hasEach(numbered("url", 100, at)))));
    clock.advance(30 * DAY);
    expect(await heldOfEach()).toEqual([100, 100, 100]);
    clock.advance(7.5 * DAY);
    await month.add("another");
    expect(await heldOfEach()).toEqual([0, 100, 100]);
  });
});
