import { SeenHistory } from "@pds/bloom";
import { DAY, HOUR } from "@pds/testing/clock";
import { coded } from "@pds/testing/errors";
import { mostHits, seeded } from "@pds/testing/random";
import { keysOf, put } from "@pds/testing/stores";
import { numbered } from "@pds/testing/vectors";
import { describe, expect, test } from "vitest";
import { setUp } from "./histories";

test("unseen keeps order, drops repeats and writes nothing; claim records only what it returns", async () => {
  const { history, store } = setUp();
  expect(await history.unseen(7, ["b", 1, "a", "1", "b"])).toEqual(["b", 1, "a"]);
  expect([await history.claim(7, ["a"], { limit: 0 }), await keysOf(store)]).toEqual([[], []]);
  const articles = [{ id: 1 }, { id: 2 }, { id: 3 }];
  expect(await history.claim(7, articles, { id: ({ id }) => id, limit: 2 })).toEqual(articles.slice(0, 2));
  expect([await history.unseen("7", [1, 2, 3]), await history.unseen(8, [1]), await keysOf(store)]).toEqual([
    [3],
    [1],
    ["seen:7"],
  ]);
  await history.forget(7n);
  expect(await history.unseen(7, [1])).toEqual([1]);
});

const many = numbered("new", 200_000);

describe.each([5, 150, 1000, 6000])("a user who sees %i articles a month", (monthly) => {
  test.each([
    ["steadily", 1],
    ["in bursts", 13],
  ])("%s for 90 days", async (_, gap) => {
    const { history, clock } = setUp();
    const random = seeded(monthly);
    const sessions = [];
    const fresh = numbered("fresh", 2000);
    let seen = 0;
    for (let day = 1; day <= 90; day++) {
      clock.advance(DAY + random.below(HOUR));
      if (day % gap === 0) {
        const articles = numbered("article", Math.floor((day * monthly) / 30) - seen, seen);
        seen += articles.length;
        await history.record("user", articles);
        sessions.push({ at: clock.time, articles });
      }
      const aged = (isWanted) =>
        [].concat(...sessions.filter(({ at }) => isWanted((clock.time - at) / DAY)).map(({ articles }) => articles));
      expect(
        await history.unseen(
          "user",
          aged((days) => days <= 30),
        ),
      ).toEqual([]);
      expect(fresh.length - (await history.unseen("user", fresh)).length).toBeLessThanOrEqual(
        mostHits(fresh.length, 0.01),
      );
      const forgotten = aged((days) => days >= 37.5);
      expect(forgotten.length - (await history.unseen("user", forgotten)).length).toBeLessThanOrEqual(
        mostHits(forgotten.length, 0.01),
      );
    }
    expect(many.length - (await history.unseen("user", many)).length).toBeLessThanOrEqual(mostHits(many.length, 0.01));
  });
});

test("users with the same history are hidden different articles", async () => {
  const { history } = setUp();
  const fresh = numbered("fresh", 100_000);
  const hidden = [];
  for (const user of ["a", "b"]) {
    await history.record(user, numbered("article", 1000));
    const shown = new Set(await history.unseen(user, fresh));
    hidden.push(fresh.filter((article) => !shown.has(article)));
  }
  const shared = hidden[0].filter((article) => hidden[1].includes(article));
  expect(hidden[0].length).toBeGreaterThan(50);
  expect(shared.length).toBeLessThanOrEqual(mostHits(hidden[0].length, hidden[1].length / fresh.length));
});

test.each([
  ["33 articles a day at once", DAY, 33, 4000],
  ["33 articles a day in three visits", 8 * HOUR, 11, 4000],
  ["one article every six days", 6 * DAY, 1, 160],
])("%s: the saved size stays within its limit", async (_, gap, count, limit) => {
  for (let trial = 0; trial < 12; trial++) {
    const { history, clock, store } = setUp({}, 1.8e12 + trial * 17 * HOUR);
    for (let step = 0; step * gap < 120 * DAY; step++, clock.advance(gap)) {
      await history.record(trial, numbered(`${step}:`, count));
      expect((await store.read([`seen:${trial}`]))[0].length).toBeLessThanOrEqual(limit);
    }
  }
});

test.each([0.01, 1e-6])("one article after an import of 50,000 adds under 2 KB, at a rate of %f", async (errorRate) => {
  const { history, clock, stored } = setUp({ errorRate });
  await history.record("user", numbered("imported", 50_000));
  const before = (await stored("user")).length;
  clock.advance(8 * DAY);
  await history.record("user", ["one more"]);
  expect((await stored("user")).length - before).toBeLessThan(2000);
});

test("with a limit, candidates are copied at once and looked at only until it is met", async () => {
  const { history } = setUp();
  await history.record("user", [0, 1, 3]);
  for (const method of ["unseen", "claim"]) {
    const candidates = [0, 1, 2, 2, 3, 4, 5, null];
    const asked = [];
    const id = (candidate) => asked.push(candidate) && candidate;
    const answer = history[method]("user", candidates, { id, limit: 2 });
    candidates.fill(99);
    expect([await answer, asked]).toEqual([
      [2, 4],
      [0, 1, 2, 2, 3, 4],
    ]);
  }
  expect(await history.unseen("user", new Set([4, 5, 6]), { limit: 5 })).toEqual([5, 6]);
  await expect(history.claim("user", [2, 5, null], { limit: 2 })).rejects.toThrow(/index 2/);
  expect(await history.unseen("user", [5])).toEqual([5]);
});

test("stats follow what is stored, and the measured rate", async () => {
  const { history, clock, stored } = setUp();
  expect(await history.stats("user")).toEqual({ approximateCount: 0, bytes: 0, currentErrorRate: 0 });
  await history.record("user", numbered("early", 2000));
  clock.advance(20 * DAY);
  await history.record("user", numbered("late", 1000));
  const { approximateCount, bytes, currentErrorRate } = await history.stats("user");
  expect(bytes).toBe((await stored("user")).length);
  expect(approximateCount / 3000).toBeCloseTo(1, 1);
  const hidden = 200_000 - (await history.unseen("user", numbered("fresh", 200_000))).length;
  expect(hidden).toBeLessThanOrEqual(mostHits(200_000, currentErrorRate));
  expect(hidden).toBeGreaterThan((200_000 * currentErrorRate) / 2);
  clock.advance(20 * DAY);
  expect((await history.stats("user")).approximateCount / 1000).toBeCloseTo(1, 1);
});

test("a user that is missing or inexact is named", async () => {
  const { history } = setUp();
  for (const method of ["unseen", "claim", "record", "unsee", "stats", "forget"]) {
    await expect(history[method](undefined, ["a"])).rejects.toThrow(
      new TypeError("user must be a string, number or bigint, got undefined."),
    );
  }
  await expect(history.claim(Number.NaN, ["a"])).rejects.toThrow(/^user must be finite/);
  await expect(history.merge(undefined, "a")).rejects.toThrow(/user to merge from must be/);
  await expect(history.merge("a", null)).rejects.toThrow(/user to merge into must be/);
});

test("a quiet user's key expires", async () => {
  const { history, clock, store } = setUp();
  await history.record("user", ["a"]);
  clock.advance(37.5 * DAY);
  expect(await keysOf(store)).toEqual([]);
});

test("changed settings apply to new items, and stored ones keep theirs", async () => {
  const { open, clock } = setUp({ errorRate: 1e-6 });
  await open({ window: "4d" }).record("user", ["short"]);
  await open({ errorRate: 1e-9 }).record("user", ["long"]);
  await open({ window: Infinity }).record("user", ["for ever"]);
  const forgotten = [];
  for (const days of [4, 26, 1000]) {
    clock.advance(days * DAY);
    forgotten.push(await open({ window: "1h" }).unseen("user", ["short", "long", "for ever"]));
  }
  expect(forgotten).toEqual([[], ["short"], ["short", "long"]]);
});

test("bad input and a damaged history are refused, and nothing changes", async () => {
  const { history, store } = setUp();
  await expect(history.claim("user", [{ id: 1 }])).rejects.toThrow(/id: \(article\)/);
  await expect(history.claim("user", ["a", null])).rejects.toThrow(/index 1/);
  await expect(history.claim("user", "abc")).rejects.toThrow(TypeError);
  await expect(history.claim("user", ["a"], { limit: -1 })).rejects.toThrow(RangeError);
  expect(() => new SeenHistory({})).toThrow(/window/);
  expect(await keysOf(store)).toEqual([]);
  await store.update([put("seen:user", "rubbish")]);
  for (const method of ["unseen", "claim", "record"])
    await expect(history[method]("user", ["a"])).rejects.toThrow(coded("PDS_CORRUPT", /seen:user/));
  expect(`${await store.read(["seen:user"])}`).toBe("rubbish");
});

test("forget takes no items, and may still be a callback", async () => {
  const { history, store } = setUp();
  await history.record("ann", ["a", "b"]);
  await expect(history.forget("ann", ["a"])).rejects.toThrow(/Use unsee/);
  expect(await keysOf(store)).toEqual(["seen:ann"]);
  await Promise.all(["ann"].map(history.forget, history));
  expect(await keysOf(store)).toEqual([]);
});
