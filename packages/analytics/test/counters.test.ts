import { AudienceCounter, QuantileCounter, SumCounter, ThetaSketch, TopCounter } from "@pds/analytics";
import { openCounter, storedRange } from "@pds/analytics/internal";
import { TopK } from "@pds/frequency";
import { murmur3 } from "@pds/hash";
import { QuantileSketch } from "@pds/quantiles";
import { readCatalog } from "@pds/storage";
import { DAY } from "@pds/testing/clock";
import { coded } from "@pds/testing/errors";
import { keysOf } from "@pds/testing/stores";
import { numbered } from "@pds/testing/vectors";
import { describe, expect, test } from "vitest";
import { ALL, KINDS, setUp, VISITORS } from "./set-up";

describe.each([...KINDS, VISITORS])("$prefix", (kind) => {
  /** Each of the last five days has one more event than the day before, on each page. Half are flushed. */
  async function fill(pages) {
    const site = setUp();
    const counter = kind.open(site.settings);
    let event = 0;
    for (const [i, page] of pages.entries()) {
      for (let day = 1; day <= 5; day++) {
        for (let n = 0; n < day; n++) kind.add(counter, page, event++, site.clock.time - (5 - day) * DAY);
      }
      if (i % 2 === 0) await counter.flush();
    }
    return { ...site, counter };
  }

  test("rolling windows and coarser periods count each period once", async () => {
    const { counter } = await fill(["/a", "/b"]);
    for (const keys of [["/a", "/b", "/a"], ALL]) {
      const series = (range, options) => kind.series(counter, keys, range, options);
      expect(await series({ periods: 6 })).toEqual([0, 2, 4, 6, 8, 10]);
      expect(await series({ periods: 5 }, { rolling: 2 })).toEqual([2, 6, 10, 14, 18]);
      expect(await series({ periods: 5 }, { rolling: 3 })).toEqual([2, 6, 12, 18, 24]);
      // The 8th is a Thursday.
      expect(await series({ periods: 5 }, { per: "week" })).toEqual([2, 28]);
      expect(await series({ periods: 1 }, { per: "week", rolling: 2 })).toEqual([30]);
    }
  });

  test("startsWith picks keys by their own text, to count and to delete", async () => {
    const { counter, inner } = await fill(["/blog/a", "/blog/新", "/blog", "/b*"]);
    const total = (startsWith, periods = 5) => kind.total(counter, { startsWith }, { periods });
    expect([await total("/blog/"), await total("/b*"), await total("/blog:2026"), await total("", 1)]).toEqual([
      30, 15, 0, 20,
    ]);
    await counter.delete({ startsWith: "/blog/" }, { periods: 2 });
    expect([await total("/blog/"), await counter.keys()]).toEqual([12, ["/b*", "/blog"]]);
    await counter.delete({ startsWith: "/blog" });
    await counter.close();
    expect([await total(""), (await keysOf(inner)).length]).toEqual([15, 5]);
  });

  test("it opens from its entry in the catalogue", async () => {
    const { counter, inner, clock } = await fill(["/a", "/b"]);
    kind.add(counter, "/b", 1000);
    await counter.close();
    const [entry] = await readCatalog(inner);
    const { prefix } = kind;
    expect(entry).toEqual({
      kind: prefix === "uv" ? "visitors" : prefix,
      prefix,
      per: "day",
      timeZone: "UTC",
      retain: Infinity,
    });
    const opened = await openCounter(inner, entry, { now: clock.now });
    const range = await storedRange(opened.counter);
    expect([opened.kind, range]).toEqual([entry.kind, { from: "2026-10-04", to: "2026-10-08" }]);
    const { timeline } = opened.counter;
    const { questions } = timeline;
    const rowOf = (key, sketch) => [key, timeline.kind.weightOf(sketch)];
    const { top, unions } = await questions.survey(range, { limit: 5, per: "day" }, rowOf, ([, weight]) => weight);
    expect(top).toEqual([
      ["/b", 16],
      ["/a", 15],
    ]);
    expect([...unions].map(([day, sketch]) => rowOf(day, sketch))).toEqual(
      await questions.series({ startsWith: "" }, range, { per: "day" }, rowOf),
    );
  });
});

test("countEach lists the pages that start with some text, and a union is the same in shares", async () => {
  const { settings, views } = setUp();
  const visitors = VISITORS.open(settings);
  for (const page of ["/b/2", "/a", "/b/1"]) visitors.add(page, "ann");
  expect((await visitors.countEach({ startsWith: "/b" })).map(({ key }) => key)).toEqual(["/b/1", "/b/2"]);
  for (const page of numbered("/", 2500)) views.add(page, 2);
  await views.flush();
  for (const page of numbered("/", 2500, 2000)) views.add(page);
  views.timeline.questions.shareBytes = 100_000;
  expect(await views.sum(ALL)).toBe(7500);
});

test("sums are exact to 2^53 - 1, and refuse to pass it", async () => {
  const { views, open } = setUp();
  const most = Number.MAX_SAFE_INTEGER;
  views.add("/", most - 1);
  views.add("/nothing", 0);
  expect(() => views.add("/", 2)).toThrow(coded("PDS_FULL"));
  await views.flush();
  views.add("/");
  await views.flush();
  expect(await views.top()).toEqual([{ key: "/", sum: most }]);
  views.add("/other");
  await expect(views.sum(ALL)).rejects.toThrow(coded("PDS_FULL"));
  views.add("/");
  await expect(views.flush()).rejects.toThrow(coded("PDS_FULL", /views:\/:2026/));
  expect([await open().sum("/"), await open().sum("/other")]).toEqual([most, 1]);
});

test("percentiles equal one sketch of all the values, and top ranks by any of them", async () => {
  const { settings } = setUp();
  const [one, two] = [0, 1].map(() => new QuantileCounter({ prefix: "ms", ...settings }));
  const expected = new QuantileSketch();
  for (let value = 1; value <= 1000; value++) {
    (value % 3 ? one : two).add("/steady", value);
    expected.add(value);
    one.add("/spiky", value > 970 ? 9000 : -1);
  }
  await two.close();
  expect((await one.sketch("/steady")).equals(expected)).toBe(true);
  expect(await one.top()).toEqual([
    { key: "/steady", value: expected.quantile(0.95), count: 1000 },
    { key: "/spiky", value: expect.closeTo(-1, 1), count: 1000 },
  ]);
  expect(await one.top({}, { quantile: 1, limit: 1 })).toEqual([{ key: "/spiky", value: 9000, count: 1000 }]);
  (await one.sketch("/spiky")).add(1);
  expect((await one.sketch("/spiky")).count).toBe(1000);
});

test("a top list equals one sketch of its items, and many short ones fit a small buffer", async () => {
  const terms = new TopCounter({ prefix: "terms", maxBufferBytes: 200_000, ...setUp().settings });
  for (const page of numbered("/", 100)) terms.add(page, 42);
  const expected = new TopK({ k: 100 });
  for (let i = 0; i < 2000; i++) {
    terms.add("all", `term${i % 50}`);
    expected.add(`term${i % 50}`);
    if (i === 10 || i === 1000 || i === 1100) await terms.flush();
  }
  expect((await terms.sketch("all")).equals(expected)).toBe(true);
  expect((await terms.sketch({ startsWith: "/" })).list()).toEqual([
    { item: "42", count: 100, lower: 100, upper: 100 },
  ]);
});

test("an audience equals one sketch of all its visitors, however it was flushed", async () => {
  const audiences = new AudienceCounter({ prefix: "who", precision: 6, ...setUp().settings });
  const expected = new ThetaSketch({ precision: 6 });
  for (let visitor = 0; visitor < 1000; visitor++) {
    for (const sink of [(item) => audiences.add(`/${visitor % 2}`, item), (item) => expected.add(item)])
      sink(visitor % 700);
    if (visitor % 300 === 0) await audiences.flush();
  }
  expect((await audiences.sketch(ALL)).equals(expected)).toBe(true);
});

test.each([
  [QuantileCounter, { relativeError: 0.05 }, /0.05 as its relativeError.* 0.01/],
  [TopCounter, { k: 3 }, /3 as its k.* 100/],
  [TopCounter, { hasher: murmur3() }, /murmur3.* as its hasher/],
  [AudienceCounter, { precision: 5 }, /5 as its precision.* 12/],
])("the store records a sketch's settings, and refuses others (%#)", async (Class, options, message) => {
  const { settings, inner, clock } = setUp({ prefix: "figure" });
  const [first, second] = [new Class({ ...settings, ...options }), new Class(settings)];
  first.add("/", 1);
  await first.close();
  second.add("/elsewhere", 1);
  await expect(second.flush()).rejects.toThrow(coded("PDS_INCOMPATIBLE", message));
  await expect(second.sketch("/")).rejects.toThrow(coded("PDS_INCOMPATIBLE"));
  const { counter } = await openCounter(inner, (await readCatalog(inner))[0], { now: clock.now });
  expect((await counter.sketch("/")).equals(await first.sketch("/"))).toBe(true);
});

test("two kinds cannot share a prefix", async () => {
  const { views, settings } = setUp();
  const other = new QuantileCounter({ prefix: "views", ...settings });
  views.add("/");
  await views.flush();
  other.add("/", 1);
  await expect(other.flush()).rejects.toThrow(coded("PDS_INCOMPATIBLE", /quantiles.*sums/));
});

test("bad arguments are refused at once, changing nothing", async () => {
  for (const options of [undefined, {}, { prefix: 1 }, { prefix: "a", k: 5 }])
    expect(() => new SumCounter(options)).toThrow(TypeError);
  const [views, latency, terms, audiences] = KINDS.map((kind) => kind.open());
  for (const amount of [-1, 1.5, 2 ** 53, Number.NaN]) expect(() => views.add("/", amount)).toThrow(RangeError);
  expect(() => latency.add("/", Infinity)).toThrow(RangeError);
  for (const counter of [views, latency, terms, audiences]) {
    expect(() => counter.add("/", new Date())).toThrow(TypeError);
    expect(() => counter.add(1, 1)).toThrow(TypeError);
    expect(await counter.keys()).toEqual([]);
  }
  for (const keys of [{}, { startsWith: 1 }, { startsWith: "/", endsWith: "/" }])
    await expect(views.sum(keys)).rejects.toThrow(TypeError);
  for (const periods of [0, 1.5, 20_001]) await expect(views.sum("/", { periods })).rejects.toThrow(RangeError);
  await expect(views.sum("/", { periods: 7, last: "1w" })).rejects.toThrow(TypeError);
  await expect(latency.top({}, { quantile: 95 })).rejects.toThrow(/pass 0.95/);
});
