import { HyperLogLog } from "@pds/hyperloglog";
import { sqliteStore } from "@pds/storage";
import { DAY, HOUR } from "@pds/testing/clock";
import { expectDashboardWorks, PAGES, RANGE, visitAtRandom } from "@pds/testing/dashboard";
import { keysOf } from "@pds/testing/stores";
import { numbered } from "@pds/testing/vectors";
import Database from "libsql";
import { expect, test, vi } from "vitest";
import { setUp } from "./set-up";

const keysRead = (store) => store.read.mock.calls.flatMap(([keys]) => keys);

test.each(["memory", "SQLite"])(
  "in %s, every answer equals single counts, and deleting spares the rest",
  async (where) => {
    const { open, clock } = setUp(where === "SQLite" ? { store: sqliteStore(new Database(":memory:")) } : {});
    await expectDashboardWorks(open, clock.time);
  },
);

test("no question reads a key twice, and top reads only keys that exist", async () => {
  const { visitors, store, clock } = setUp();
  visitAtRandom(visitors, clock.time, 1);
  await visitors.flush();
  visitors.add("/unflushed", "a");
  const twice = [...PAGES, ...PAGES];
  for (const ask of [
    () => visitors.count(twice, RANGE),
    () => visitors.countEach(twice, RANGE),
    () => visitors.series(twice, RANGE, { rolling: 30 }),
    () => visitors.series(twice, RANGE, { per: "week", rolling: 3 }),
    () => visitors.top(RANGE),
  ]) {
    store.read.mockClear();
    await ask();
    expect(new Set(keysRead(store)).size).toBe(keysRead(store).length);
  }
  expect(keysRead(store).sort()).toEqual((await keysOf(store)).filter((key) => key.slice(-10) >= RANGE.from));
});

test("top breaks ties by key, and ranks the same when its pages come in many shares, each listed twice", async () => {
  const { visitors, store, inner, clock } = setUp();
  const pages = numbered("/", 3000);
  for (const [i, page] of pages.entries()) {
    for (let visitor = 0; visitor <= i % 3; visitor++) visitors.add(page, visitor, clock.time - visitor * DAY);
    if (i === 2500) await visitors.flush();
  }
  const expected = pages
    .map((key, i) => ({ key, count: (i % 3) + 1 }))
    .sort((a, b) => b.count - a.count || (a.key < b.key ? -1 : 1));
  expect(await visitors.top(RANGE)).toEqual(expected.slice(0, 10));
  expect([await visitors.top(RANGE, { limit: 0 }), await visitors.top({ from: "2020-01", to: "2020-01" })]).toEqual([
    [],
    [],
  ]);

  store.keys = vi.fn(async function* (prefix) {
    yield* (await keysOf(inner, prefix)).reverse();
    yield* inner.keys(prefix);
  });
  store.read.mockClear();
  visitors.timeline.questions.shareBytes = 100_000;
  expect(await visitors.top(RANGE, { limit: Infinity })).toEqual(expected);
  expect(store.keys.mock.calls.length).toBeGreaterThan(3);
  expect(keysRead(store).sort()).toEqual(await keysOf(inner));
});

test("top misses nothing that a flush writes during its scan", async () => {
  const { visitors, store, inner } = setUp();
  visitors.add("/", "a");
  store.keys = async function* (prefix) {
    yield* inner.keys(prefix);
    await visitors.flush();
  };
  expect(await visitors.top()).toEqual([{ key: "/", count: 1 }]);
});

test("counters of every period share a store without seeing, pruning or deleting each other's keys", async () => {
  const { open, store, clock } = setUp({ timeZone: "+08:00" });
  const pers = ["minute", "hour", "day", "week", "month"];
  // Pages that end like the start of a longer label.
  const pages = ["/", "/:2026-10-08T20", "/:2026-10"];
  for (const per of pers) {
    const counter = open({ per });
    for (const page of pages) for (const at of [clock.time, clock.time - 100 * DAY]) counter.add(page, per, at);
    await counter.close();
  }
  expect(await keysOf(store, "uv:/:2026-10-08T20:00")).toEqual(["uv:/:2026-10-08T20:00+08:00@+08:00"]);
  for (const [i, per] of pers.entries()) {
    const counter = open({ per, retain: "1d" });
    expect(await counter.top()).toEqual(pages.toSorted().map((key) => ({ key, count: 1 })));
    expect(await counter.prune()).toBe(3);
    await counter.delete(pages);
    expect(await keysOf(store)).toHaveLength(6 * (pers.length - 1 - i));
  }
});

test("a period's label as `at` is that period, where a Date of it is the day before", async () => {
  const { visitors } = setUp({ timeZone: "America/New_York" });
  const sketch = new HyperLogLog();
  sketch.add("b");
  visitors.add("/", "a", "2026-10-08");
  visitors.merge("/", sketch, "2026-10-08");
  visitors.add("/", "c", "2026-10-08T03:59:59Z");
  expect((await visitors.series("/", { from: "2026-10-07" })).map(({ count }) => count)).toEqual([1, 2]);
});

test("hours roll up into days of 25, and a rolling window counts periods", async () => {
  const { visitors, clock } = setUp({ per: "hour", timeZone: "Europe/Berlin" });
  clock.time = Date.parse("2026-10-26T12:00Z");
  for (let hour = 0; hour < 96; hour++) visitors.add("/", hour, clock.time - hour * HOUR);
  const counts = async (options, from = "2026-10-24") =>
    (await visitors.series("/", { from, to: "2026-10-25" }, options)).map(({ count }) => count);
  expect([await counts({ per: "day" }), await counts({ per: "day", rolling: 2 })]).toEqual([
    [24, 25],
    [48, 49],
  ]);
  expect(await counts({ rolling: 3 }, "2026-10-25")).toEqual(Array(25).fill(3));
});

test("questions that cannot be answered truly are refused", async () => {
  const { visitors, open } = setUp({ retain: "7d" });
  expect(await visitors.series("/", {}, { rolling: 8 })).toHaveLength(1);
  await expect(visitors.series("/", {}, { rolling: 9 })).rejects.toThrow(/2026-09-30 is older than retain/);
  for (const ask of ["countEach", "series"])
    await expect(visitors[ask]("/", { last: "9d" })).rejects.toThrow(/older than retain/);
  await expect(visitors.top({ last: "9d" })).rejects.toThrow(/older than retain/);
  await expect(visitors.series("/", {}, { per: "hour" })).rejects.toThrow(/days .* hours/);
  await expect(open({ per: "week" }).series("/", {}, { per: "month" })).rejects.toThrow(/weeks .* months/);
  for (const rolling of [0, 1.5, 20_001])
    await expect(visitors.series("/", {}, { rolling })).rejects.toThrow(/rolling/);
  await expect(visitors.top({}, { limit: -1 })).rejects.toThrow(RangeError);
  await expect(visitors.top({ limit: 5 })).rejects.toThrow(/Unknown option "limit"/);
  await expect(visitors.delete(undefined)).rejects.toThrow(TypeError);
});

test("delete takes a range, and prune does nothing without retain", async () => {
  const { visitors, clock } = setUp();
  for (const days of [0, 1, 2]) visitors.add("/", "stored", clock.time - days * DAY);
  await visitors.flush();
  for (const days of [0, 1, 2]) visitors.add("/", "buffered", clock.time - days * DAY);
  await visitors.delete("/", { from: "2026-10-07", to: "2026-10-07" });
  await visitors.delete([]);
  expect([await visitors.prune(), (await visitors.series("/", { last: "2d" })).map(({ count }) => count)]).toEqual([
    0,
    [2, 0, 2],
  ]);
});

test("nothing deleted comes back from a flush in progress, and a visit after the call stays", async () => {
  const { visitors, store, inner, open } = setUp();
  const pages = numbered("/", 2500).sort();
  for (const page of pages) visitors.add(page, "before");
  let deleting;
  store.update.mockImplementationOnce(async (changes) => {
    // One page is in this batch, and the others in later ones.
    deleting = visitors.delete([pages[0], pages[1500], pages[2400]]);
    visitors.add(pages[1500], "after");
    visitors.flush();
    await new Promise((resolve) => setTimeout(resolve, 20));
    return inner.update(changes);
  });
  await visitors.flush();
  await Promise.all([deleting, visitors.flush()]);
  expect(await open().keys()).toEqual(pages.filter((_, i) => i !== 0 && i !== 2400));
  expect([await open().count(pages[1500]), await open().count(pages)]).toEqual([1, 2]);
});

test("a clock jump that expires buffered visits is reported", async () => {
  const { visitors, clock, store } = setUp({ retain: "1d" });
  for (const page of ["/a", "/b"]) visitors.add(page, "user");
  clock.advance(365 * DAY);
  await expect(visitors.flush()).rejects.toThrow(/2 page-period.*clock jump/);
  expect(await keysOf(store)).toEqual([]);
});

test.each([
  ["America/St_Johns", "2010-11-07"],
  ["Antarctica/Casey", "2010-03-05"],
])("where clocks go back across midnight, as in %s, rolled-up windows are a daily counter's", async (timeZone, day) => {
  const [daily, byMinute] = ["day", "minute"].map((per) => setUp({ per, timeZone }).visitors);
  const midnight = Date.parse(day);
  for (let time = midnight - 4 * DAY; time < midnight + 4 * DAY; time += HOUR / 6) {
    for (const counter of [daily, byMinute]) counter.add("/", time, time);
  }
  const labelOf = (days) => new Date(midnight + days * DAY).toISOString().slice(0, 10);
  for (const days of [-1, 0, 1, 2]) {
    const range = { from: labelOf(days), to: labelOf(2) };
    const expected = [];
    for (let end = days; end <= 2; end++) {
      const count = await daily.count("/", { from: labelOf(end - 1), to: labelOf(end) });
      expected.push({ period: labelOf(end), count });
    }
    expect(await daily.series("/", range, { rolling: 2 })).toEqual(expected);
    expect(await byMinute.series("/", range, { rolling: 2, per: "day" })).toEqual(expected);
  }
});
