// Loggers and web frameworks call JSON.stringify on whatever they are given.
import { createRequire } from "node:module";
import { LIBRARIES } from "@pds/scripts/workspaces";
import { describeLive, startRedis } from "@pds/testing/redis";
import { Redis } from "ioredis";
import Database from "libsql";
import pg from "pg";
import { expect, onTestFinished, test } from "vitest";

const pds = Object.assign({}, ...LIBRARIES.map(({ manifest }) => createRequire(import.meta.url)(manifest.name)));
const asJson = (value) => JSON.parse(JSON.stringify(value));

test("every exported class says what its JSON is", () => {
  const classes = Object.keys(pds).filter((name) => /^[A-Z]/.test(name));
  expect(classes).toContain("RedisBloomFilter");
  expect(classes.filter((name) => typeof pds[name].prototype.toJSON !== "function")).toEqual([]);
});

test("a hasher is its algorithm and seed", async () => {
  for (const algorithm of ["murmur64a", "murmur3", "xxhash64"]) {
    expect(asJson(await pds[algorithm](2n ** 64n - 1n))).toEqual({ algorithm, seed: "18446744073709551615" });
  }
});

test("what lives in a store is its type and prefix, whatever the store holds", () => {
  const store = { ...pds.memoryStore(), password: "secret" };
  for (const type of Object.keys(pds).filter((name) => /Counter$|SeenHistory|StoryIndex/.test(name))) {
    const window = type.endsWith("Counter") ? {} : { window: "1d" };
    expect(asJson(new pds[type]({ store, prefix: type, ...window }))).toEqual({ type, prefix: type });
  }
});

test("a SimilarityIndex is a summary", () => {
  const index = new pds.SimilarityIndex();
  index.add(1n, pds.MinHash.from(["a"]));
  expect(asJson(index)).toEqual({ type: "SimilarityIndex", threshold: 0.5, size: 1 });
});

test("a store shows nothing of its client", () => {
  const database = new Database(":memory:");
  onTestFinished(() => database.close());
  const stores = [
    pds.memoryStore(),
    pds.sqliteStore(database),
    pds.postgresStore(new pg.Pool({ password: "secret" })),
    pds.redisStore(new Redis({ password: "secret", lazyConnect: true })),
  ];
  expect(asJson(stores)).toEqual([{}, {}, {}, {}]);
});

describeLive("on Redis", () => {
  test("a shared filter is its type and name", async () => {
    const server = await startRedis();
    onTestFinished(server.stop);
    const client = new Redis(server.port, server.host);
    onTestFinished(() => client.disconnect());
    const fixed = await pds.SharedBloomFilter.open(client, "skus", { capacity: 100 });
    expect(asJson(fixed)).toEqual({ type: "SharedBloomFilter", name: "skus" });
    const growing = await pds.SharedScalableBloomFilter.open(client, "urls");
    expect(asJson(growing)).toEqual({ type: "SharedScalableBloomFilter", name: "urls" });
  });
});
