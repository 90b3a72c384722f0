import { HyperLogLog, UniqueCounter } from "@pds/hyperloglog";
import { DAY, HOUR } from "@pds/testing/clock";
import { coded } from "@pds/testing/errors";
import { keysOf, put } from "@pds/testing/stores";
import { numbered } from "@pds/testing/vectors";
import { expect, onTestFinished, test, vi } from "vitest";
import { setUp } from "./set-up";

test("counts pages and ranges as unions, before and after a flush", async () => {
  const { visitors, clock, store, open } = setUp();
  for (const user of numbered("user", 60_000)) visitors.add("/a", user, clock.time - 2 * DAY);
  for (const user of numbered("user", 60_000, 40_000)) visitors.add("/b:2026-10-06", user);
  visitors.add("/a", 1, new Date(clock.time));
  const range = { from: "2026-10-06", to: "2026-10-08" };
  const expected = new HyperLogLog();
  expected.addAll(numbered("user", 60_000));
  for (const reader of [visitors, open()]) {
    expect(await reader.series("/a", range)).toEqual([
      { period: "2026-10-06", count: expected.count() },
      { period: "2026-10-07", count: 0 },
      { period: "2026-10-08", count: 1 },
    ]);
    expect((await reader.sketch(["/a", "/b:2026-10-06"], range)).add("user99999")).toBe(false);
    expect([await reader.count("/a"), await reader.count([]), await reader.count("/none")]).toEqual([1, 0, 0]);
    expect([await reader.keys(), await reader.keys({ from: "2026-10-06", to: "2026-10-07" })]).toEqual([
      ["/a", "/b:2026-10-06"],
      ["/a"],
    ]);
    await visitors.flush();
  }
  expect(await keysOf(store)).toEqual(["uv:/a:2026-10-06", "uv:/a:2026-10-08", "uv:/b:2026-10-06:2026-10-08"]);
});

test("reads span many batches", async () => {
  const { visitors } = setUp();
  const pages = numbered("/", 1300);
  for (const page of pages) visitors.add(page, page.length);
  await visitors.flush();
  expect((await visitors.series(pages, { from: "2026-10-07" })).map(({ count }) => count)).toEqual([0, 4]);
});

test("zones and period lengths never mix in one store", async () => {
  const { open, store } = setUp();
  for (const [i, options] of [
    { timeZone: "Etc/UTC" },
    { timeZone: "asia/shanghai" },
    { per: "month" },
    { per: "hour", timeZone: "Asia/Kolkata" },
  ].entries()) {
    const counter = open(options);
    counter.add(`/${i}`, "user");
    await counter.close();
    expect(await counter.keys()).toEqual([`/${i}`]);
  }
  expect(await keysOf(store)).toEqual([
    "uv:/0:2026-10-08",
    "uv:/1:2026-10-08@Asia/Shanghai",
    "uv:/2:2026-10",
    "uv:/3:2026-10-08T17+05:30@Asia/Kolkata",
  ]);
});

test("spellings of one zone share their keys, and what was stored under each still counts", async () => {
  const { open, store } = setUp();
  const sketchOf = (visitor) => {
    const sketch = new HyperLogLog();
    sketch.add(visitor);
    return () => sketch.toBytes();
  };
  await store.update([
    { key: "uv:/:2026-10-08@Asia/Kolkata", apply: sketchOf("a") },
    { key: "uv:/:2026-10-08@asia/kolkata", apply: sketchOf("b") },
    { key: "uv:/old:2026-10-08@ASIA/KOLKATA", apply: sketchOf("c") },
    { key: "uv:/:2026-10-08@+0800", apply: sketchOf("d") },
  ]);
  const shouting = open({ timeZone: "ASIA/KOLKATA" });
  shouting.add("/", "e");
  await shouting.flush();
  for (const timeZone of ["Asia/Kolkata", "asia/kolkata"]) expect(await open({ timeZone }).count("/")).toBe(3);
  expect([await shouting.keys(), await shouting.count(["/", "/old"])]).toEqual([["/", "/old"], 4]);
  expect(await open({ timeZone: "+0800" }).series("/")).toEqual([{ period: "2026-10-08", count: 1 }]);
  expect(await keysOf(store)).toHaveLength(4);
});

test("merge takes a sketch of this precision or finer", async () => {
  const { visitors } = setUp();
  const fine = new HyperLogLog({ precision: 16 });
  fine.addAll(numbered("user", 100_000));
  visitors.merge("/", fine);
  visitors.merge("/empty", new HyperLogLog());
  expect(() => visitors.merge("/coarse", new HyperLogLog({ precision: 10 }))).toThrow(coded("PDS_INCOMPATIBLE"));
  expect([await visitors.count("/"), await visitors.keys()]).toEqual([99_725, ["/"]]);
});

test("a failed flush keeps everything for the next", async () => {
  const { visitors, store, open } = setUp();
  visitors.add("/", "a");
  store.update.mockRejectedValueOnce(new Error("down"));
  await expect(visitors.close()).rejects.toThrow("down");
  await visitors.close();
  expect(await open().count("/")).toBe(1);
  expect(() => visitors.add("/", "b")).toThrow(/closed/);
});

test("visits and reads during a flush miss nothing", async () => {
  const { visitors, store, inner, open } = setUp();
  visitors.add("/", "before");
  store.update.mockImplementationOnce(async (changes) => {
    expect(await visitors.count("/")).toBe(1);
    const results = await inner.update(changes);
    visitors.add("/", "during");
    return results;
  });
  await visitors.flush();
  store.read.mockImplementationOnce(async (keys) => {
    const stale = await inner.read(keys);
    await visitors.flush();
    return stale;
  });
  expect([await visitors.count("/"), await open().count("/")]).toEqual([2, 2]);
});

test("a value that does not decode is named and left alone, and other pages flush", async () => {
  const { visitors, store, open } = setUp();
  await store.update([put("uv:/bad:2026-10-08", "rubbish")]);
  for (const page of ["/bad", "/good"]) visitors.add(page, "user");
  await expect(visitors.flush()).rejects.toThrow(coded("PDS_CORRUPT", /uv:\/bad/));
  await expect(open().count("/bad")).rejects.toThrow(coded("PDS_CORRUPT"));
  expect([await open().count("/good"), `${await store.read(["uv:/bad:2026-10-08"])}`]).toEqual([1, "rubbish"]);
});

test("retain runs from the period's end; older visits and ranges are reported", async () => {
  const { visitors, clock, store } = setUp({ retain: "2d" });
  visitors.add("/", "a");
  await visitors.flush();
  clock.advance(12 * HOUR + 2 * DAY - 1);
  expect(await visitors.count("/", { from: "2026-10-08" })).toBe(1);
  clock.advance(1);
  expect(await keysOf(store)).toEqual([]);
  await expect(visitors.count("/", { from: "2026-10-08" })).rejects.toThrow(/older than retain.*2026-10-09/);
  visitors.add("/", "late", new Date("2026-10-08"));
  visitors.add("/", "timely");
  await expect(visitors.flush()).rejects.toThrow(/1 visit.*older than retain/);
  await visitors.flush();
  expect(await keysOf(store)).toEqual(["uv:/:2026-10-11"]);
});

test("a full buffer drops only visits that need a new sketch, and says how many", async () => {
  const errors = [];
  const { visitors, open } = setUp({ maxBufferBytes: 10_000 });
  const heard = open({ onError: (error) => errors.push(error) });
  for (const counter of [visitors, heard]) {
    expect(counter.needsFlush).toBe(false);
    for (const page of numbered("/", 100)) counter.add(page, "a");
    counter.add("/0", "b");
    expect([counter.needsFlush, await counter.count("/0")]).toEqual([true, 2]);
  }
  const dropped = 100 - (await visitors.keys()).length;
  await expect(visitors.flush()).rejects.toThrow(coded("PDS_FULL", new RegExp(`Dropped ${dropped} `)));
  await heard.flush();
  expect(errors).toEqual([coded("PDS_FULL", /Dropped 1 /), coded("PDS_FULL", new RegExp(`Dropped ${dropped - 1} `))]);
  expect(visitors.needsFlush).toBe(false);
});

test("a page never takes less of the buffer for having more visitors", () => {
  const { visitors } = setUp();
  const sizes = numbered("visitor", 1500).map((visitor) => {
    visitors.add("/", visitor);
    return visitors.timeline.buffer.bytes;
  });
  expect(sizes).toEqual(sizes.toSorted((a, b) => a - b));
});

test("the timer flushes, reports a failure and tries again", async () => {
  const onError = vi.fn();
  const { visitors, store } = setUp({ flushEvery: "5ms", onError });
  store.update.mockRejectedValueOnce(new Error("down"));
  visitors.add("/", "a");
  await expect.poll(() => keysOf(store), { timeout: 60_000 }).toHaveLength(1);
  expect(onError.mock.calls).toEqual([[new Error("down")]]);
});

test("an onError that throws stops neither add nor the timer, and the next flush rejects with what it threw", async () => {
  const thrown = new Error("the logger is down");
  const onError = vi.fn(() => {
    throw thrown;
  });
  const { visitors, store } = setUp({ flushEvery: "5ms", retain: "1d", onError });
  visitors.add("/", "too old", 0);
  expect(onError).toHaveBeenCalledTimes(1);
  await expect(visitors.flush()).rejects.toBe(thrown);
  await visitors.flush();

  store.update.mockRejectedValueOnce(new Error("down"));
  visitors.add("/", "a");
  await expect.poll(() => keysOf(store), { timeout: 60_000 }).toHaveLength(1);
  expect(onError).toHaveBeenLastCalledWith(new Error("down"));
  await expect(visitors.close()).rejects.toBe(thrown);
  await visitors.close();
});

test("without onError, failed background flushes are printed once a minute", async () => {
  vi.useFakeTimers();
  const print = vi.spyOn(console, "error").mockReturnValue();
  const { visitors, store, inner } = setUp({ flushEvery: "5s" });
  onTestFinished(() => {
    print.mockRestore();
    vi.useRealTimers();
  });
  store.update.mockRejectedValue(new Error("disk full"));
  visitors.add("/", "a");
  await vi.advanceTimersByTimeAsync(120_000);
  expect(store.update.mock.calls.length).toBeGreaterThan(10);
  expect(print.mock.calls).toEqual(Array(2).fill([expect.stringMatching(/flush failed.*disk full/)]));
  store.update.mockImplementation(inner.update);
  await visitors.close();
});

test("pages whose names share a long start are deleted without comparing it again and again", async () => {
  const { visitors } = setUp();
  const [a, b] = ["a", "b"].map((letter) => `/${"x".repeat(1_000_000)}${letter}${"x".repeat(1_000_000)}`);
  for (const page of [a, b, "/kept"]) visitors.add(page, "ann");
  await visitors.flush();
  await visitors.delete([a, b]);
  expect(await visitors.keys()).toEqual(["/kept"]);
});

test("bad options and visits are refused at once, changing nothing", async () => {
  for (const options of [{ per: "year" }, { timeZone: "Mars/Base" }, { retain: "soon" }, { maxBufferBytes: 0 }]) {
    expect(() => new UniqueCounter(options)).toThrow(RangeError);
  }
  for (const options of [{ store: {} }, { timezone: "UTC" }, { onError: 1 }, { prefix: 1 }])
    expect(() => new UniqueCounter(options)).toThrow(TypeError);
  const { visitors } = setUp();
  for (const visit of [
    [1, "a"],
    ["/", undefined],
    ["/", "a", true],
  ])
    expect(() => visitors.add(...visit)).toThrow(TypeError);
  for (const at of [new Date("never"), 1e18, "yesterday", "2026-10"])
    expect(() => visitors.add("/", "a", at)).toThrow(RangeError);
  expect(await visitors.keys()).toEqual([]);
});
