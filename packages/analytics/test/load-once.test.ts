import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { loadOnce } from "@pds/analytics";
import { loadBatches } from "@pds/analytics/internal";
import { copyStore } from "@pds/storage";
import { DAY, manualClock } from "@pds/testing/clock";
import { coded } from "@pds/testing/errors";
import { seeded } from "@pds/testing/random";
import { keysOf } from "@pds/testing/stores";
import { expect, test, vi } from "vitest";
import { faultyStore, OUTAGE } from "./faulty-store";
import { ALL, KINDS, setUp, VISITORS } from "./set-up";

const upTo = (length) => Array.from({ length }, (_, row) => row);
const TODAY = "2026-10-08";
const KEY = `views:/:${TODAY}`;
const loadViews = (source, rows, views) => loadOnce(source, upTo(rows), [views], () => views.add("/", 1, TODAY));

/** Lets the calls of `update` that are not for a cursor be replaced. */
function interceptCounts({ store, inner }, replacement) {
  let isUsed = false;
  store.update.mockImplementation((changes) => {
    if (isUsed || changes[0].key.includes("pds-load")) return inner.update(changes);
    isUsed = true;
    return replacement(changes);
  });
}

test("loads of any length that fail, race and write in stretches of any size take each row once", async () => {
  for (let seed = 0; seed < 12; seed++) {
    const random = seeded(seed);
    const { now } = manualClock();
    const { store, inner, faults } = faultyStore(random, now);
    const kinds = seed < 2 ? KINDS : KINDS.slice(0, 2);
    function load(length, chosen = kinds) {
      const counters = chosen.map((kind) => kind.open({ store, now, maxBufferBytes: 2000 + random.below(20_000) }));
      return loadOnce("log", upTo(length), counters, (row) => {
        for (const [i, kind] of chosen.entries()) kind.add(counters[i], `/${row % 3}`, row, now() - (row % 2) * DAY);
      });
    }
    faults.rate = 0.05;
    for (let round = 1; round <= 10; round++) {
      const racers = upTo(3).map(() => load(random.below(30 * round), kinds.slice(random.below(kinds.length))));
      for (const { reason = OUTAGE } of await Promise.allSettled(racers)) expect(reason).toBe(OUTAGE);
    }
    faults.rate = 0;
    await Promise.all([load(300), load(300)]);
    await faults.end();
    for (const kind of kinds) {
      const reader = kind.open({ store: inner, now });
      for (const page of ["/0", "/1", "/2"]) expect(await kind.series(reader, page, { periods: 2 })).toEqual([50, 50]);
    }
  }
});

test("a row is offered only while some counter lacks it, and a new counter gets them all", async () => {
  const { views, settings } = setUp();
  const visitors = VISITORS.open(settings);
  await loadViews("log", 5, views);
  const take = vi.fn((row) => {
    views.add("/", 1, TODAY);
    visitors.add("/", row, TODAY);
  });
  const load = (rows) => loadBatches("log", [upTo(rows)], [views, visitors], take);
  expect(await load(6)).toEqual({ rows: 6, newRows: 6 });
  expect(await load(8)).toEqual({ rows: 8, newRows: 2 });
  expect(await load(3)).toEqual({ rows: 3, newRows: 0 });
  expect([take.mock.calls.flat(), await views.sum("/"), await visitors.count("/")]).toEqual([upTo(8), 8, 8]);
});

test("it writes as it goes, and drops nothing for want of a buffer", async () => {
  const { views, open } = setUp({ maxBufferBytes: 100_000 });
  async function* rows() {
    yield* upTo(3000);
    expect(await open().sum(ALL)).toBeGreaterThan(2000);
  }
  await loadOnce("log", rows(), [views], (row) => views.add(`/${row}`));
  expect(await open().sum(ALL)).toBe(3000);
});

test("it writes while its source is silent, and fails if that write does", async () => {
  const site = setUp({ flushEvery: 50 });
  const { views, open } = site;
  async function* rows(length, meanwhile) {
    yield* upTo(length);
    await vi.waitFor(meanwhile, 10_000);
    yield length;
  }
  const load = (...source) => loadOnce("log", rows(...source), [views], () => views.add("/"));
  await load(3, async () => expect(await open().sum("/")).toBe(3));
  const refuse = vi.fn(() => Promise.reject(OUTAGE));
  interceptCounts(site, refuse);
  await expect(load(6, () => expect(refuse).toHaveBeenCalled())).rejects.toBe(OUTAGE);
  await load(6, () => {});
  expect(await views.sum("/")).toBe(7);
});

test("it takes readline's lines, which do not wait, and awaits what take returns", async () => {
  const { views } = setUp();
  await loadOnce("log", createInterface({ input: Readable.from(["/a\n/b\n/a\n"]) }), [views], async (page) => {
    await null;
    views.add(page);
  });
  expect(await views.top()).toEqual([
    { key: "/a", sum: 2 },
    { key: "/b", sum: 1 },
  ]);
});

test("a killed load is finished exactly, however many writers and other loads came between, and the value stays small", async () => {
  const site = setUp();
  const { views, inner, open } = site;
  interceptCounts(site, (changes) => inner.update(changes).then(() => Promise.reject(OUTAGE)));
  await expect(loadViews("killed", 1000, views)).rejects.toBe(OUTAGE);
  for (let i = 0; i < 300; i++) {
    const other = open();
    other.add("/");
    await loadViews(`source ${i}`, 1, other);
  }
  await loadViews("killed", 1001, open());
  await loadViews("source 0", 2, open());
  expect(await views.sum("/")).toBe(1602);
  expect((await inner.read([KEY]))[0].length).toBeLessThan(1200);
});

test("a loader that stalls until its racer has finished and been swept from the value adds only its further rows", async () => {
  const site = setUp();
  interceptCounts(site, async (changes) => {
    await loadViews("log", 1000, site.open());
    for (let i = 0; i < 40; i++) await loadViews(`source ${i}`, 1, site.open());
    return site.inner.update(changes);
  });
  await loadViews("log", 1500, site.views);
  expect(await site.views.sum("/")).toBe(1540);
});

test("rows without a time keep the day of their first try", async () => {
  const site = setUp();
  const { views, inner, clock } = site;
  const load = (rows) => loadOnce("log", upTo(rows), [views], (row) => views.add(`/${row % 2}`));
  interceptCounts(site, (changes) => inner.update(changes.slice(1)).then(() => Promise.reject(OUTAGE)));
  await expect(load(10)).rejects.toBe(OUTAGE);
  clock.advance(DAY);
  await load(13);
  expect((await views.series(ALL, { periods: 2 })).map(({ sum }) => sum)).toEqual([10, 3]);
});

test("a cursor outlives its counts and no more, and rows that are too old are reported", async () => {
  const { views, inner, clock } = setUp({ retain: "2d" });
  const load = () => loadOnce("log", [0, 9], [views], (age) => views.add("/", 1, Date.parse(TODAY) - age * DAY));
  await expect(load()).rejects.toThrow(/Dropped 1 .* older than retain/);
  clock.advance(2.5 * DAY - 1);
  await load();
  expect(await views.sum("/", { periods: 3 })).toBe(1);
  clock.advance(1);
  expect(await keysOf(inner)).toEqual([]);
});

test("deleting some keys leaves a source loaded, and deleting everything does not", async () => {
  const { views, open, inner } = setUp();
  await loadViews("log", 3, views);
  await loadViews("log", 3, open({ per: "month" }));
  await views.delete("/");
  await loadViews("log", 3, views);
  expect(await views.sum("/")).toBe(0);
  await views.delete(ALL);
  expect(await keysOf(inner)).toEqual(["views:/:2026-10", expect.stringMatching(/^views:pds-load:month:/)]);
  await loadViews("log", 3, views);
  expect(await views.sum("/")).toBe(3);
});

test("a load that was copied to a store with another name for its zone goes on where it was killed", async () => {
  const [from, to] = [setUp({ timeZone: "Asia/Calcutta" }), setUp({ timeZone: "Asia/Kolkata" })];
  await loadViews("log", 3, from.views);
  interceptCounts(from, (changes) => from.inner.update(changes).then(() => Promise.reject(OUTAGE)));
  await expect(loadViews("log", 5, from.views)).rejects.toBe(OUTAGE);
  await loadViews("other", 100, to.views);
  await copyStore(from.inner, to.inner);
  const views = to.open();
  await loadViews("log", 6, views);
  expect(await views.sum("/")).toBe(106);
  await views.delete(ALL);
  expect(await keysOf(to.inner)).toEqual([]);
});

test("the counters take nothing else meanwhile: an add throws, and another load waits", async () => {
  const { views, open } = setUp();
  views.add("/", 100);
  const loads = [loadViews("one", 3, views), loadViews("two", 4, views), loadViews("one", 3, views)];
  expect(() => views.add("/")).toThrow(/loadOnce has this counter/);
  await Promise.all(loads);
  views.add("/", 10);
  expect([await open().sum("/"), await views.sum("/")]).toEqual([107, 117]);
});

test.each([...KINDS, VISITORS])("a row may not be added to $prefix unless that is listed", async (kind) => {
  const { views, settings } = setUp();
  const other = kind.open(settings);
  function take(row) {
    views.add("/");
    kind.add(other, "/", row);
  }
  await expect(loadOnce("log", upTo(3), [views], take)).rejects.toThrow(/loadOnce was not given this \w+Counter/);
  kind.add(other, "/", 9);
  await loadOnce("log", upTo(3), [views, other], take);
  expect([await views.sum("/"), await kind.total(other, "/")]).toEqual([3, 4]);
});

test("a row that throws leaves none of its adds, and frees the counters", async () => {
  const { views } = setUp();
  const load = (amounts) =>
    loadOnce("log", amounts, [views], (amount) => {
      views.add("/");
      views.add("/", amount);
    });
  await expect(load([1, 0.5])).rejects.toThrow(RangeError);
  views.add("/", 100);
  await load([1, 5]);
  expect(await views.sum("/")).toBe(108);
});

test("with a hash of each row, a source that starts alike and then differs is refused", async () => {
  const { views } = setUp();
  const load = (rows) => loadBatches("log", [rows], [views], () => views.add("/"), { hashOf: (row) => row });
  await load(upTo(100));
  for (const rows of [upTo(200).with(99, 0), upTo(100).with(70, 71).with(71, 70), upTo(40).with(20, 0)]) {
    await expect(load(rows)).rejects.toEqual(coded("PDS_INCOMPATIBLE", /rows of "log" differ/));
  }
  expect([(await load(upTo(40))).newRows, (await load(upTo(120))).newRows, await views.sum("/")]).toEqual([0, 20, 120]);
});

test("bad arguments are refused", async () => {
  const { views, open } = setUp();
  const take = () => {};
  for (const call of [
    [1, [], [views], take],
    ["s", "text", [views], take],
    ["s", [], views, take],
    ["s", [], [{}], take],
    ["s", [], [views]],
  ]) {
    await expect(loadOnce(...call)).rejects.toThrow(TypeError);
  }
  for (const counters of [[], [views, open()]])
    await expect(loadOnce("s", [], counters, take)).rejects.toThrow(RangeError);
});
