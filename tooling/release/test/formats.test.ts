// The fixtures were written by the release that introduced their format. They are never regenerated.
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import * as bloom from "@pds/bloom";
import * as hashers from "@pds/hash";
import { HyperLogLog, UniqueCounter } from "@pds/hyperloglog";
import { StoryIndex } from "@pds/minhash";
import { redisStore, SharedBloomFilter } from "@pds/redis";
import { ROOT, read } from "@pds/scripts/workspaces";
import { memoryStore, postgresStore, sqliteStore } from "@pds/storage";
import { DAY, manualClock } from "@pds/testing/clock";
import { describePostgres, poolFor } from "@pds/testing/postgres";
import { describeLive, startRedis } from "@pds/testing/redis";
import { scratchFiles } from "@pds/testing/scratch";
import { numbered } from "@pds/testing/vectors";
import { Redis } from "ioredis";
import Database from "libsql";
import { expect, onTestFinished, test } from "vitest";

const FIXTURES = "tooling/release/test/fixtures/format-1";
const file = scratchFiles();

test.each(JSON.parse(read(`${FIXTURES}/structures.json`)))(
  "a $kind of $count items opens whole",
  async ({ kind, count, options, hasher: named, gzipped }) => {
    const hasher = named && (await { ...hashers }[named[0]](BigInt(named[1])));
    const [bytes, items] = [gunzipSync(Buffer.from(gzipped, "base64")), numbered("item", count)];
    if (kind === "HyperLogLog") {
      const expected = new HyperLogLog({ ...options, hasher });
      expected.addAll(items);
      expect(HyperLogLog.fromBytes(bytes, { hasher }).equals(expected)).toBe(true);
    } else {
      // The windowed filter was given an item a second.
      const filter = { ...bloom }[kind].fromBytes(bytes, {
        hasher,
        ...(options.window && { now: manualClock("2026-10-08T12:01:40Z").now }),
      });
      expect(filter.hasEach(items)).not.toContain(false);
      expect(filter.hasEach(numbered("stranger", 100)).filter(Boolean).length).toBeLessThan(10);
    }
  },
);

async function expectJobsKept(store, morePages = []) {
  const { now } = manualClock();
  const expected = new HyperLogLog();
  expected.addAll(numbered("item", 100));
  for (const [page, options] of [["/首页", { timeZone: "Asia/Shanghai" }], ["/", { per: "hour" }], ...morePages]) {
    expect((await new UniqueCounter({ store, now, ...options }).sketch(page)).equals(expected)).toBe(true);
  }
  const history = new bloom.SeenHistory({ store, now, window: "30d" });
  await history.merge("用户", "account");
  for (const user of ["用户", "account"]) {
    expect(await history.claim(user, numbered("item", 42))).toEqual(["item40", "item41"]);
  }
}

test("a history with merged generations and unseen items opens whole", async () => {
  const { now, advance } = manualClock();
  const store = memoryStore({ now });
  for (const [key, value] of Object.entries(JSON.parse(read(`${FIXTURES}/merged-history.json`))))
    await store.update([{ key, apply: () => Buffer.from(value, "base64") }]);
  const history = new bloom.SeenHistory({ store, now, window: "30d" });
  const [own, merged] = [["earlier", ...numbered("item", 30)], numbered("device", 30)];
  expect(await history.unseen("用户", [...own, ...merged])).toEqual(["item2", "device1", "device3"]);
  // The device had a window of a week.
  advance(9 * DAY);
  expect(await history.unseen("用户", [...own, ...merged])).toEqual(["item2", ...merged]);
});

test("a windowed filter that does not renew opens whole", () => {
  const { now } = manualClock();
  const filter = bloom.WindowedBloomFilter.fromJSON(JSON.parse(read(`${FIXTURES}/not-renewing.json`)), { now });
  expect([filter.renew, filter.window, filter.addAll(numbered("item", 31))]).toEqual([false, 30 * DAY, 1]);
});

test("stories open whole, with two articles that a crash left unsettled", async () => {
  const { now } = manualClock();
  const store = memoryStore({ now });
  for (const [key, value] of Object.entries(JSON.parse(read(`${FIXTURES}/stories.json`))))
    await store.update([{ key, apply: () => Buffer.from(value, "base64") }]);
  const stories = new StoryIndex({ store, now, window: "2d" });
  const assigned = [
    stories.assign("copy", ""),
    stories.assign("new", numbered("word", 52).join(" ")),
    stories.assign("later", ""),
  ];
  expect(await Promise.all(assigned)).toEqual(["首条", "首条", "earlier"]);
});

test("a SQLite store opens whole", async () => {
  const path = file();
  copyFileSync(join(ROOT, FIXTURES, "store.sqlite"), path);
  await expectJobsKept(sqliteStore(new Database(path), { now: manualClock().now }));
});

describePostgres("stored formats", (server) => {
  test("a PostgreSQL table opens whole, with minutes, weeks and a key longer than its id", async () => {
    const pool = poolFor(server.address);
    await pool.query(read(`${FIXTURES}/postgres.sql`));
    await expectJobsKept(postgresStore(pool, { now: manualClock().now }), [
      ["/", { per: "minute", timeZone: "+05:30" }],
      ["/".repeat(600), { per: "week" }],
    ]);
  });
});

describeLive("stored formats", () => {
  async function redisWith(fixture) {
    const server = await startRedis();
    onTestFinished(server.stop);
    const redis = new Redis(server.port, server.host);
    onTestFinished(() => redis.disconnect());
    for (const [key, value] of Object.entries(JSON.parse(read(`${FIXTURES}/${fixture}`))))
      await redis.set(key, Buffer.from(value, "base64"));
    return redis;
  }

  test("Redis keys that 0.1 wrote through a wrapper open whole, and become Redis's own when written to", async () => {
    const redis = await redisWith("redis-wrapped.json");
    const key = "uv:/:2026-10-08T12+00:00";
    await expectJobsKept(redisStore(redis));
    await expect(redis.pfcount(key)).rejects.toThrow("WRONGTYPE");
    const counter = new UniqueCounter({ store: redisStore(redis), now: manualClock().now, per: "hour" });
    counter.add("/", "newcomer");
    await counter.close();
    await redis.pfadd("expected", ...numbered("item", 100), "newcomer");
    expect(await redis.pfcount(key)).toBe(await redis.pfcount("expected"));
  });

  test("a rebuilt filter opens whole, with the marks of a rebuild that died", async () => {
    const redis = await redisWith("rebuilt-filter.json");
    const filter = await SharedBloomFilter.open(redis, "skus", { create: false });
    expect(await filter.hasEach([...numbered("item", 100), "stranger"])).toEqual([...Array(100).fill(true), false]);
  });

  test("Redis keys open whole", async () => {
    const redis = await redisWith("redis.json");
    await expectJobsKept(redisStore(redis));
    const filter = await SharedBloomFilter.open(redis, "urls", { capacity: 100 });
    expect(await filter.hasEach([...numbered("item", 100), "stranger"])).toEqual([...Array(100).fill(true), false]);
  });
});
