// What a SeenHistory does across several keys, on each real store.
import { SeenHistory } from "@pds/bloom";
import { redisStore } from "@pds/redis";
import { memoryStore, postgresStore, sqliteStore } from "@pds/storage";
import { describePostgres, poolFor } from "@pds/testing/postgres";
import { describeLive, startRedis } from "@pds/testing/redis";
import { scratchFiles } from "@pds/testing/scratch";
import { keysOf } from "@pds/testing/stores";
import { numbered } from "@pds/testing/vectors";
import { Redis } from "ioredis";
import Database from "libsql";
import { describe, expect, onTestFinished, test } from "vitest";

const file = scratchFiles();

/** Each call of `connect` gives a store of its own on the same data, as another process would have. */
async function expectRacesLoseNothing(connect) {
  const [first, second] = [1, 2].map(() => new SeenHistory({ store: connect(), window: "30d", errorRate: 1e-9 }));
  const articles = numbered("article", 60);
  for (const user of numbered("user", 20)) {
    await first.record(`${user}'s phone`, articles.slice(0, 20));
    await first.record(`${user}'s laptop`, articles.slice(20, 40));
    const [claimed] = await Promise.all([
      second.claim(user, articles.slice(40)),
      first.merge(`${user}'s phone`, user),
      second.merge(`${user}'s laptop`, user),
    ]);
    await second.unsee(user, ["article5"]);
    await first.merge(`${user}'s phone`, user);
    const again = await Promise.all([first, second].map((history) => history.claim(user, articles)));
    expect([claimed.length, again.flat()]).toEqual([20, ["article5"]]);
  }
  const readers = numbered("reader", 1500);
  const notified = await Promise.all([first.claimFor(readers, "news"), second.claimFor(readers.toReversed(), "news")]);
  expect(notified.flat().sort()).toEqual(readers.toSorted());
}

/** Nothing here is awaited until all of it has been called. */
async function expectCallsTakeEffectInOrder(connect) {
  const store = connect();
  const history = new SeenHistory({ store, prefix: "ordered", window: "30d", errorRate: 1e-9 });
  const crowd = numbered("reader", 1200);
  const last = crowd.at(-1);
  const answers = await Promise.all([
    history.record("ann", ["a"]),
    history.unseen("ann", ["a", "b"]),
    history.forget("ann"),
    history.claim("ann", ["a"]),
    history.record("phone", ["p"]),
    history.merge("phone", "ann"),
    history.unsee("ann", ["a"]),
    history.unseen("ann", ["a", "p"]),
    history.forget("phone"),
    history.forget("ann"),
    history.claimFor(crowd, "news").then(({ length }) => length),
    history.claim(last, ["news", "other"]),
    history.forget(last),
  ]);
  expect(answers.filter(Boolean)).toEqual([["b"], ["a"], ["a"], 1200, ["other"]]);
  expect(await keysOf(store, "ordered:")).toEqual(
    crowd
      .slice(0, -1)
      .map((user) => `ordered:${user}`)
      .sort(),
  );
}

/** `open` makes empty data, and gives a `connect` for it. */
function testHistories(open) {
  test("merges, claims and notifications that race lose nothing", async () => expectRacesLoseNothing(await open()));
  test("calls take effect in the order of calling", async () => expectCallsTakeEffectInOrder(await open()));
}

describe("in memory", () =>
  testHistories(() => {
    const store = memoryStore();
    return () => store;
  }));

describe("on SQLite", () =>
  testHistories(() => {
    const path = file();
    return () => sqliteStore(new Database(path));
  }));

describePostgres("on PostgreSQL", (server) => testHistories(() => () => postgresStore(poolFor(server.address))));

describeLive("on Redis", () =>
  testHistories(async () => {
    const server = await startRedis();
    onTestFinished(server.stop);
    return () => {
      const redis = new Redis(server.port, server.host);
      onTestFinished(() => redis.disconnect());
      return redisStore(redis);
    };
  }),
);
