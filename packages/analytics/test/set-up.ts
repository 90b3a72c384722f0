import { AudienceCounter, QuantileCounter, SumCounter, TopCounter, UniqueCounter } from "@pds/analytics";
import { memoryStore } from "@pds/storage";
import { manualClock } from "@pds/testing/clock";
import { sparingCatalog } from "@pds/testing/stores";
import { vi } from "vitest";

const ofSketch = (Class, prefix, options, add, weigh) => ({
  prefix,
  open: (more) => new Class({ prefix, ...options, ...more }),
  add,
  total: async (counter, keys, range) => weigh(await counter.sketch(keys, range)),
  series: async (counter, ...question) => (await counter.series(...question)).map(({ sketch }) => weigh(sketch)),
});

/** Each kind, as something that counts events exactly. An event is a whole number that comes only once. */
export const ADDING = [
  {
    prefix: "sums",
    open: (more) => new SumCounter({ prefix: "sums", ...more }),
    add: (counter, key, _event, at) => counter.add(key, 1, at),
    total: (counter, keys, range) => counter.sum(keys, range),
    series: async (counter, ...question) => (await counter.series(...question)).map(({ sum }) => sum),
  },
  ofSketch(
    QuantileCounter,
    "quantiles",
    {},
    (counter, key, event, at) => counter.add(key, event, at),
    ({ count }) => count,
  ),
  ofSketch(
    TopCounter,
    "top",
    { k: 5 },
    (counter, key, event, at) => counter.add(key, event % 7, at),
    ({ total }) => total,
  ),
];

export const KINDS = [
  ...ADDING,
  ofSketch(
    AudienceCounter,
    "audiences",
    {},
    (counter, ...visit) => counter.add(...visit),
    (sketch) => sketch.count(),
  ),
];

/** Exact only for a few. */
export const VISITORS = {
  prefix: "uv",
  open: (more) => new UniqueCounter(more),
  add: (counter, ...visit) => counter.add(...visit),
  total: (counter, keys, range) => counter.count(keys, range),
  series: async (counter, ...question) => (await counter.series(...question)).map(({ count }) => count),
};

export const ALL = { startsWith: "" };

/** The settings for counters on a store whose `update` and `read` can be intercepted. */
export function setUp(options = {}) {
  const clock = manualClock();
  const inner = memoryStore({ now: clock.now });
  const store = { ...inner, update: vi.fn(inner.update), read: vi.fn(inner.read) };
  const settings = { store: sparingCatalog(store, inner), now: clock.now, flushEvery: Infinity, ...options };
  const open = (more = {}) => new SumCounter({ prefix: "views", ...settings, ...more });
  return { clock, inner, store, settings, open, views: open() };
}
