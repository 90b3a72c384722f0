import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { DAY, manualClock } from "@pds/testing/clock";
import { seeded } from "@pds/testing/random";
import { describe, expect, test } from "vitest";
import { faultyStore, OUTAGE } from "./faulty-store";
import { ALL, KINDS, setUp } from "./set-up";

const PAGES = ["/a", "/a/b", "/c"];
const RANGE = { periods: 2 };
const KEY = "views:/:2026-10-08";

/** Writers that add and flush at random through a faulty store, beside an exact record of what they added. */
async function runModel(kind, seed, writerCount, ask = async () => {}) {
  const random = seeded(`${kind.prefix} ${writerCount} ${seed}`);
  const { now } = manualClock();
  const { store, inner, faults, dawdle } = faultyStore(random, now);
  const writers = Array.from({ length: writerCount }, () => kind.open({ store, now, flushEvery: Infinity }));
  const oracle = PAGES.map(() => [0, 0]);
  const flushes = [];
  for (let event = 0; event < 150; event++) {
    const writer = writers[random.below(writerCount)];
    const [page, day] = [random.below(PAGES.length), random.below(2)];
    kind.add(writer, PAGES[page], event, now() - (1 - day) * DAY);
    oracle[page][day]++;
    if (random.below(2)) flushes.push(writer.flush().catch((error) => expect(error).toBe(OUTAGE)));
    await dawdle();
    await ask(writer, oracle, random);
  }
  await Promise.all(flushes);
  // Some writes land only after their retries.
  faults.rate = 0;
  for (const writer of writers) await writer.close();
  await faults.end();
  const reader = kind.open({ store: inner, now });
  for (const [page, days] of oracle.entries()) expect(await kind.series(reader, PAGES[page], RANGE)).toEqual(days);
  return faults.met;
}

describe.each(KINDS)("$prefix, through a store that loses, delays and repeats writes", (kind) => {
  const seeds = Array.from({ length: kind.prefix === "sums" ? 40 : 3 }, (_, seed) => seed);

  test("several writers end with exact totals", async () => {
    for (const seed of seeds) expect((await runModel(kind, seed, 4)).size).toBe(6);
  });

  test("each read of a lone writer is exact, whatever is on its way", async () => {
    async function ask(writer, oracle, random) {
      const days = [0, 1].map((day) => oracle[0][day] + oracle[1][day]);
      const keys = random.below(2) ? PAGES.slice(0, 2) : { startsWith: "/a" };
      if (random.below(2)) expect(await kind.total(writer, keys, RANGE)).toBe(days[0] + days[1]);
      else expect(await kind.series(writer, keys, RANGE)).toEqual(days);
      if (!writer.top || random.below(3)) return;
      const totals = PAGES.map((key, page) => [key, oracle[page][0] + oracle[page][1]]).filter(
        ([, total]) => total > 0,
      );
      expect((await writer.top(RANGE)).map(({ key, sum, count }) => [key, sum ?? count]).sort()).toEqual(totals);
    }
    for (const seed of seeds) await runModel(kind, seed, 1, ask);
  });
});

async function oneShotWriters(open, count) {
  for (let i = 0; i < count; i++) {
    const views = open();
    views.add("/");
    await views.close();
  }
}

/** A flush of 1,000 that gets no answer. */
async function failOnce({ views, store, inner }, doesLand) {
  views.add("/", 1000);
  store.update.mockImplementationOnce(async (changes) => {
    if (doesLand) await inner.update(changes);
    else changes[0].apply((await inner.read([KEY]))[0]);
    throw OUTAGE;
  });
  await expect(views.flush()).rejects.toBe(OUTAGE);
}

describe.each([
  ["reply", true],
  ["write", false],
])("between a lost %s and its retry", (_, doesLand) => {
  test("64 other writers change nothing, however often they write and however many came before", async () => {
    const site = setUp();
    await oneShotWriters(site.open, 100);
    await failOnce(site, doesLand);
    const others = Array.from({ length: 64 }, () => site.open());
    for (const other of [...others, ...others, ...others]) {
      other.add("/");
      await other.flush();
    }
    expect(await site.views.sum("/")).toBe(1292);
    await site.views.close();
    expect(await site.open().sum("/")).toBe(1292);
  });

  test("more count nothing twice, and that is reported", async () => {
    const site = setUp();
    await failOnce(site, doesLand);
    await oneShotWriters(site.open, 66);
    site.views.add("/", 10_000);
    const expected = doesLand ? 11_066 : 10_066;
    expect(await site.views.sum("/")).toBe(expected);
    await expect(site.views.flush()).rejects.toThrow(/1 write.* may be lost.*over 64 other writers/);
    await site.views.close();
    expect(await site.open().sum("/")).toBe(expected);
  });
});

test("retries keep none of their tries in memory, yet remember that the first may have arrived", async () => {
  const site = setUp();
  await failOnce(site, true);
  const tries = [];
  site.store.update.mockImplementation(async ([{ apply }]) => {
    tries.push(new WeakRef(apply));
    apply(undefined);
    throw OUTAGE;
  });
  for (let retry = 0; retry < 20; retry++) await expect(site.views.flush()).rejects.toBe(OUTAGE);
  site.store.update.mockReset().mockImplementation(site.inner.update);
  await new Promise(setImmediate);
  setFlagsFromString("--expose-gc");
  runInNewContext("gc")();
  expect(tries.filter((tried) => tried.deref()).length).toBeLessThan(3);

  site.store.update.mockRejectedValueOnce(OUTAGE);
  await expect(site.views.flush()).rejects.toBe(OUTAGE);
  await oneShotWriters(site.open, 66);
  await expect(site.views.flush()).rejects.toThrow(/may be lost/);
  expect(await site.open().sum("/")).toBe(1066);
});

test("a write that keeps losing a race loses nothing, though hundreds pass it", async () => {
  const { views, store, inner, open } = setUp();
  views.add("/", 1000);
  store.update.mockImplementationOnce(async (changes) => {
    for (let round = 0; round < 5; round++) {
      changes[0].apply((await inner.read([KEY]))[0]);
      await oneShotWriters(open, 60);
    }
    return inner.update(changes);
  });
  await views.close();
  expect(await open().sum("/")).toBe(1300);
});

test("a try that is run after its retry, and after its writer is forgotten or its key deleted, does nothing", async () => {
  const { views, store, inner, open } = setUp();
  views.add("/", 1000);
  store.update.mockRejectedValueOnce(OUTAGE);
  await expect(views.flush()).rejects.toBe(OUTAGE);
  const [[late]] = store.update.mock.calls;
  await views.flush();
  await oneShotWriters(open, 70);
  await inner.update(late);
  expect(await open().sum("/")).toBe(1070);
  await views.delete(ALL);
  await inner.update(late);
  expect(await views.sum("/")).toBe(0);
});

test("a sum takes under 64 bytes with one writer, and under 2 KB after 2,000", async () => {
  const { views, inner, open } = setUp();
  const size = async () => (await inner.read([KEY]))[0].length;
  for (let flush = 0; flush < 500; flush++) {
    views.add("/", 1e6);
    await views.flush();
  }
  // Redis keeps 27 more bytes before a value.
  expect(await size()).toBeLessThan(64 - 27);
  await oneShotWriters(open, 2000);
  expect(await size()).toBeLessThan(1000);
  expect(await views.sum("/")).toBe(500_002_000);
});
