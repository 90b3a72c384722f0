import { SeenHistory } from "@pds/bloom";
import { xxhash64 } from "@pds/hash";
import { HyperLogLog, UniqueCounter } from "@pds/hyperloglog";
import { redisStore } from "@pds/redis";
import { copyStore, sqliteStore } from "@pds/storage";
import { manualClock } from "@pds/testing/clock";
import { coded } from "@pds/testing/errors";
import { forwarding, keysOf, rebuilding } from "@pds/testing/stores";
import { numbered } from "@pds/testing/vectors";
import Database from "libsql";
import { expect, test } from "vitest";
import { describeOnce, describeWithEachClient } from "./setups";
import { expectPlainKeys, sketchOf } from "./sketches";

test("anything but a client is refused", () => {
  expect(() => redisStore("redis://localhost")).toThrow(/ioredis or node-redis/);
});

describeWithEachClient("redisStore", ({ open, cli, allKeys }) => {
  test("sketches of another hasher or precision stay in our form, and never mix with Redis's", async () => {
    const store = redisStore(await open());
    const { now } = manualClock();
    const coarse = new HyperLogLog({ precision: 12 }).toBytes();
    await store.update([{ key: "coarse", apply: () => coarse }]);
    const [ours, standard] = [await xxhash64(), undefined].map((hasher) => new UniqueCounter({ store, now, hasher }));
    for (const [counter, page] of [
      [ours, "/ours"],
      [standard, "/standard"],
    ]) {
      counter.add(page, "a");
      await counter.flush();
    }
    expect([await store.read(["coarse"]), await ours.count("/ours")]).toEqual([[coarse], 1]);
    for (const [counter, page] of [
      [standard, "/ours"],
      [ours, "/standard"],
    ]) {
      await expect(counter.count(page)).rejects.toThrow(coded("PDS_INCOMPATIBLE", new RegExp(page)));
      counter.add(page, "b");
      await expect(counter.close()).rejects.toThrow(coded("PDS_INCOMPATIBLE"));
    }
  });

  test("what is copied from SQLite is read by PFCOUNT, and comes back as it went", async () => {
    const store = redisStore(await open());
    const { now } = manualClock();
    const [from, back] = [1, 2].map(() => sqliteStore(new Database(":memory:")));
    const visitors = new UniqueCounter({ store: from, now });
    for (const size of [3, 100_000]) visitors.merge(`/${size}`, sketchOf(numbered("user", size)));
    await visitors.close();
    await new SeenHistory({ store: from, window: "30d" }).record("reader", ["a"]);
    expect(await copyStore(from, store, { ttl: "1d" })).toEqual({ copied: 3, skipped: 0 });
    expect([cli("PFCOUNT", "uv:/3:2026-10-08"), cli("PFCOUNT", "uv:/100000:2026-10-08")]).toEqual(["3", "99725"]);
    expect(allKeys().map((key) => Math.round(cli("TTL", key) / 3600))).toEqual([24, 24, 24]);
    expect([await copyStore(from, store), await copyStore(store, back)]).toEqual([
      { copied: 0, skipped: 3 },
      { copied: 3, skipped: 0 },
    ]);
    const keys = await keysOf(from);
    expect(await back.read(keys)).toEqual(await from.read(keys));
  });
});

describeOnce("redisStore behind a wrapper", ({ open, cli, allKeys }) => {
  test.each([
    ["a wrapper", forwarding],
    ["a wrapper that remakes its changes", rebuilding],
  ])("through %s, counts are still plain HyperLogLog keys", async (_, wrap) => {
    await expectPlainKeys(wrap(redisStore(await open())), { cli, allKeys });
  });

  test("a wrapper that overrides some methods of a copy is not gone round", async () => {
    const store = redisStore(await open());
    const { now } = manualClock();
    const tenant = {
      ...store,
      read: (keys) => store.read(keys.map((key) => `tenant:${key}`)),
      update: (changes) => store.update(changes.map((change) => ({ ...change, key: `tenant:${change.key}` }))),
    };
    const visitors = new UniqueCounter({ store: tenant, now });
    visitors.add("/", "a");
    await visitors.close();
    expect([allKeys(), await visitors.count("/")]).toEqual([["tenant:pds-catalog", "tenant:uv:/:2026-10-08"], 1]);
  });
});
