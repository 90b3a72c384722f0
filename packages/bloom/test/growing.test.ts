import { ScalableBloomFilter, WindowedBloomFilter } from "@pds/bloom";
import { DAY, manualClock } from "@pds/testing/clock";
import { coded, expectDamageRefused, expectForgeriesHandled } from "@pds/testing/errors";
import { mostHits, seeded } from "@pds/testing/random";
import { numbered } from "@pds/testing/vectors";
import { expect, onTestFinished, test, vi } from "vitest";
import { LARGE_FILTER_BYTES } from "../src/bits/sweep";
import { Chain } from "../src/filters/chain";

const strangers = numbered("stranger", 200_000);
const hitsOn = (filter) => filter.hasEach(strangers).filter(Boolean).length;

test.each([0.5, 0.01, 1e-4])("a scalable filter keeps the rate %d from 10 items to a million", (errorRate) => {
  const filter = new ScalableBloomFilter({ errorRate, initialCapacity: 10 });
  for (let size = 10; size <= 1e6; size *= 10) {
    const members = new Uint32Array(size).map((_, i) => i);
    filter.addAll(members);
    expect(filter.hasEach(members).includes(false)).toBe(false);
    expect(hitsOn(filter)).toBeLessThanOrEqual(mostHits(strangers.length, errorRate));
    expect(filter.stats().currentErrorRate).toBeLessThanOrEqual(errorRate);
  }
  expect(filter.stats().approximateCount).toBeGreaterThan(0.99e6 * (1 - errorRate));
});

test("a scalable filter's batches answer as single calls do, also once it is large", () => {
  const [batched, single] = [1, 2].map(() => new ScalableBloomFilter({ errorRate: 1e-9, initialCapacity: 800_000 }));
  const items = Array.from({ length: 1_300_000 }, (_, i) => (i % 9 === 0 ? i >> 1 : i));
  const answers = batched.addEach(items);
  expect(items.findIndex((item, i) => single.add(item) !== answers[i])).toBe(-1);
  expect(batched.toBytes().equals(single.toBytes())).toBe(true);
  expect([batched.byteLength > LARGE_FILTER_BYTES, batched.stats().layers]).toEqual([true, 2]);
});

test("growth past 2 GiB or past what the hash can tell apart is PDS_FULL", () => {
  expect(() => new Chain().grow(1000, 0.01, 2 ** 31)).toThrow(coded("PDS_FULL"));
  expect(() => new Chain().grow(1e7, 1e-15, 0)).toThrow(coded("PDS_FULL"));
});

test.each([
  ["ScalableBloomFilter", () => new ScalableBloomFilter({ initialCapacity: 10, errorRate: 1e-6 })],
  ["WindowedBloomFilter", () => new WindowedBloomFilter({ window: "1h", errorRate: 1e-6, now: () => 0 })],
])("a %s that cannot grow throws PDS_FULL and changes nothing", (_, create) => {
  const filter = create();
  filter.add("first");
  // Filling 2 GiB takes minutes, so the layers only claim to be that large.
  const size = vi.spyOn(Chain.prototype, "byteLength", "get").mockReturnValue(2 ** 31);
  onTestFinished(() => size.mockRestore());
  const items = numbered("item", 100);
  expect(() => filter.addAll(items)).toThrow(coded("PDS_FULL"));
  const refused = filter.hasEach(items).indexOf(false);
  expect(refused).toBeGreaterThan(0);

  const before = filter.toJSON();
  expect(() => filter.add(items[refused])).toThrow(coded("PDS_FULL"));
  expect([filter.toJSON(), filter.has(items[refused]), filter.add("first")]).toEqual([before, false, false]);
  size.mockRestore();
  const unhindered = create();
  unhindered.addAll(["first", ...items.slice(0, refused)]);
  expect(before).toBe(unhindered.toJSON());
});

test("a windowed filter that cannot begin a generation throws PDS_FULL and changes nothing", () => {
  const { clock, filter } = windowed();
  filter.add("first");
  clock.advance(2 * DAY);
  const before = filter.toJSON();
  const size = vi.spyOn(Chain.prototype, "byteLength", "get").mockReturnValue(2 ** 31);
  onTestFinished(() => size.mockRestore());
  expect(() => filter.add("second")).toThrow(coded("PDS_FULL"));
  expect(filter.toJSON()).toBe(before);
});

function windowed(options = {}) {
  const clock = manualClock();
  return { clock, filter: new WindowedBloomFilter({ window: "4d", errorRate: 1e-6, now: clock.now, ...options }) };
}

test("an item lasts at least a window and at most 1.25, and adding it again renews it", () => {
  const { clock, filter } = windowed();
  filter.addAll(["first", "renewed"]);
  clock.advance(DAY - 1);
  filter.add("last");
  clock.advance(4 * DAY);
  expect([filter.has("last"), filter.add("renewed")]).toEqual([true, false]);
  clock.advance(1);
  expect(filter.hasEach(["first", "renewed"])).toEqual([false, true]);
  expect(filter.stats().approximateCount).toBe(1);
});

test("with renew: false an item added daily is new after each window, also once saved or cloned", () => {
  let { clock, filter } = windowed({ renew: false });
  const daysNew = [];
  for (let day = 0; day < 16; day++, clock.advance(DAY)) {
    if (day % 3 === 0 ? filter.add("daily") : filter.addAll(["daily"]) === 1) daysNew.push(day);
    filter = day % 2 === 0 ? filter.clone() : WindowedBloomFilter.fromJSON(filter.toJSON(), { now: clock.now });
  }
  expect(daysNew).toEqual([0, 5, 10, 15]);
  expect([filter.toBytes()[5], windowed().filter.toBytes()[5]]).toEqual([15, 4]);
  expect(() => windowed({ renew: "no" })).toThrow(/renew must be true or false/);
});

test("a window of Infinity never forgets", () => {
  const { clock, filter } = windowed({ window: Infinity });
  filter.add("a");
  clock.advance(1e6 * DAY);
  expect(WindowedBloomFilter.fromBytes(filter.toBytes(), { now: clock.now }).has("a")).toBe(true);
});

test("a wandering clock loses nothing and keeps the rate", () => {
  const { clock, filter } = windowed({ errorRate: 0.01 });
  const [random, start] = [seeded(1), clock.time];
  let latest = start;
  const added = [];
  for (let step = 0; step < 300; step++) {
    clock.time = start + (step / 10 - 6 * random.fraction()) * DAY;
    latest = Math.max(latest, clock.time);
    added.push({ at: clock.time, items: numbered(`${step}:`, 20) });
    filter.addAll(added.at(-1).items);
    const recent = added.filter(({ at }) => latest - at <= 4 * DAY);
    expect(recent.filter(({ items }) => filter.hasEach(items).includes(false))).toEqual([]);
    expect(filter.stats().currentErrorRate).toBeLessThanOrEqual(0.01);
  }
  expect(hitsOn(filter)).toBeLessThanOrEqual(mostHits(strangers.length, 0.01));
});

test("one add a year ahead does not make later items last a year", () => {
  const { clock, filter } = windowed();
  clock.advance(365 * DAY);
  filter.add("early");
  clock.advance(-365 * DAY);
  filter.add("item");
  clock.advance(5 * DAY);
  expect(filter.has("item")).toBe(false);
});

test.each([
  ["ScalableBloomFilter", ScalableBloomFilter, { initialCapacity: 5 }, {}],
  ["WindowedBloomFilter", WindowedBloomFilter, { window: "1h" }, { now: () => -5 }],
])("a saved %s goes on as the original, and damage is refused", (_, Filter, options, loading) => {
  const filter = new Filter({ ...options, ...loading });
  filter.addAll(numbered("item", 30));
  expectDamageRefused(filter.toBytes(), (bytes) => Filter.fromBytes(bytes, loading));
  expectForgeriesHandled(
    filter.toBytes(),
    (bytes) => Filter.fromBytes(bytes, loading).addAll(numbered("more", 20)),
    seeded(1),
  );
  const loaded = Filter.fromJSON(filter.toJSON(), loading);
  expect(loaded.addEach(numbered("item", 500))).toEqual(filter.addEach(numbered("item", 500)));
  expect(loaded.toJSON()).toBe(filter.toJSON());
});
