import { DAY, HOUR } from "@pds/testing/clock";
import { mostHits, seeded } from "@pds/testing/random";
import { keysOf } from "@pds/testing/stores";
import { numbered } from "@pds/testing/vectors";
import { describe, expect, test } from "vitest";
import { kindOf, RELEASED_KIND, setUp, shuffled } from "./histories";

/** `count` sightings over the last 40 days, oldest first. */
function logOf(count, now, random) {
  const times = Array.from({ length: count }, () => now - random.below(40 * DAY)).sort((a, b) => a - b);
  return times.map((at, i) => ({ item: `article${i}`, at }));
}

async function expectKeptOnTime({ history, clock }, user, log, errorRate) {
  const start = clock.time;
  for (; clock.time < start + 38 * DAY; clock.advance(19 * HOUR)) {
    const aged = (isWanted) => log.filter(({ at }) => isWanted((clock.time - at) / DAY)).map(({ item }) => item);
    const [recent, old] = [aged((days) => days <= 30), aged((days) => days >= 37.5)];
    expect(await history.unseen(user, recent)).toEqual([]);
    expect(old.length - (await history.unseen(user, old)).length).toBeLessThanOrEqual(mostHits(old.length, errorRate));
  }
  clock.time = start;
}

describe.each([10, 200, 1200])("a backfill of %i items, one by one", (count) => {
  test.each([false, true])("in any order; beside a live history: %s", async (isLive) => {
    const set = setUp();
    const { history, clock, stored } = set;
    const random = seeded(count);
    const users = ["forwards", "backwards", "shuffled"];
    // Visits a little over a quarter-window apart leave the most gaps between generations.
    for (let visit = 0; isLive && visit < 5; visit++) {
      clock.advance(7.6 * DAY);
      for (const user of users) await history.record(user, [`live${visit}`]);
    }
    const log = logOf(count, clock.time, random);
    const orders = { forwards: log, backwards: log.toReversed(), shuffled: shuffled(log, random) };
    for (const user of users) for (const { item, at } of orders[user]) await history.record(user, [item], { at });
    for (const user of users) {
      const { bytes, currentErrorRate } = await history.stats(user);
      expect(bytes).toBeLessThanOrEqual(2 * (await stored("forwards")).length);
      expect(currentErrorRate).toBeLessThan(0.01);
      expect(kindOf(await stored(user))).toBe(RELEASED_KIND);
      await expectKeptOnTime(set, user, log, 0.01);
    }
  });
});

// Each visit is its age in days and its number of articles.
test.each([
  { order: "a burst, and then the newest first", ages: [30, 0, 7, 14.5, 22], counts: [600, 1, 1, 1, 1] },
  {
    order: "a burst that the grid parts from the next visit",
    ages: [19.9, 15.6, 14, 11.6, 23.9],
    counts: [71, 631, 1, 1, 88],
  },
  {
    order: "a burst that the grid halves, and then the newest first",
    ages: [22, 23, 0, 7, 14],
    counts: [400, 400, 1, 1, 1],
  },
])("uneven reading takes at most twice the bytes of time order: $order", async ({ ages, counts }) => {
  const { history, clock, stored } = setUp();
  const visits = ages.map((age, i) => ({ at: clock.time - age * DAY, items: numbered(`${i}:`, counts[i]) }));
  for (const { items, at } of visits) await history.record("given", items, { at });
  for (const { items, at } of visits.toSorted((a, b) => a.at - b.at)) await history.record("forwards", items, { at });
  expect((await stored("given")).length).toBeLessThanOrEqual(2 * (await stored("forwards")).length);
});

test.each([
  { articles: 33, days: 1, most: 4000 },
  { articles: 1, days: 6, most: 160 },
])(
  "$articles every $days days, each recorded with its time, stay within $most bytes",
  async ({ articles, days, most }) => {
    const { history, clock, stored } = setUp();
    for (let day = 0; day < 120; day += days, clock.advance(days * DAY)) {
      await history.record("user", numbered(`${day}:`, articles), { at: clock.time - HOUR });
      expect((await stored("user")).length).toBeLessThanOrEqual(most);
    }
  },
);

test("an item is kept to the millisecond, for windows that do not divide by four", async () => {
  for (const window of [1, 2, 7, 10, 1001]) {
    const { history, clock } = setUp({ window, errorRate: 1e-9 }, 5000);
    const times = shuffled(
      Array.from({ length: window + 1 }, (_, i) => 5000 - i),
      seeded(window),
    );
    for (const at of times) await history.record("user", [at], { at });
    for (; clock.time <= 5000 + 2 * window; clock.advance(Math.ceil(window / 50))) {
      const shown = new Set(await history.unseen("user", times));
      const isWrong = (at) => (shown.has(at) ? clock.time - at <= window : clock.time - at >= 1.25 * window);
      expect(times.filter(isWrong)).toEqual([]);
    }
  }
});

test("a time a little ahead is kept for its window, and does not prolong what is recorded now", async () => {
  const { history, clock } = setUp();
  await history.record("user", ["ahead"], { at: new Date(clock.time + 7 * DAY) });
  await history.record("user", ["now"]);
  clock.advance(37 * DAY);
  expect(await history.unseen("user", ["ahead"])).toEqual([]);
  clock.advance(DAY / 2);
  expect(await history.unseen("user", ["now"])).toEqual(["now"]);
});

test("an endless window takes any time in the past", async () => {
  const { history, clock } = setUp({ window: Infinity });
  await history.record("user", ["old"], { at: new Date("1999-01-01") });
  clock.advance(10_000 * DAY);
  expect(await history.unseen("user", ["old"])).toEqual([]);
});

test("what is past its window is not stored, and a time that cannot be meant is refused", async () => {
  const { history, clock, store } = setUp();
  const record = (at) => history.record("user", ["a"], { at });
  await record(clock.time - 31 * DAY);
  await expect(record(clock.time / 1000)).rejects.toThrow(/looks like seconds/);
  await expect(record(clock.time + 8 * DAY)).rejects.toThrow(/ahead of now, 2026-10-08T12/);
  for (const at of [Number.NaN, new Date("never"), 1000 * clock.time])
    await expect(record(at)).rejects.toThrow(RangeError);
  for (const at of ["2026-10-08", null]) await expect(record(at)).rejects.toThrow(/at must be a valid Date or epoch/);
  expect(await keysOf(store)).toEqual([]);
});
