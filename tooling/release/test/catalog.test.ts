// The catalogue, as counters and histories meet it.
import { SeenHistory } from "@pds/bloom";
import { HyperLogLog, UniqueCounter } from "@pds/hyperloglog";
import { read } from "@pds/scripts/workspaces";
import { copyStore, memoryStore, readCatalog, removeFromCatalog } from "@pds/storage";
import { DAY, manualClock } from "@pds/testing/clock";
import { coded } from "@pds/testing/errors";
import { CATALOG, forwarding, keysOf, put } from "@pds/testing/stores";
import { numbered } from "@pds/testing/vectors";
import { expect, test, vi } from "vitest";

function setUp(wrap = (store) => store) {
  const clock = manualClock();
  const { now } = clock;
  const store = memoryStore({ now });
  // Each has a wrapper of its own, so it learns of the others only through the store, as another process would.
  const counter = (options = {}) =>
    new UniqueCounter({ store: forwarding(wrap(store)), now, flushEvery: Infinity, ...options });
  const history = (options = {}) => new SeenHistory({ store: forwarding(wrap(store)), now, window: "30d", ...options });
  async function visit(options = {}, visitor = "ann") {
    const visitors = counter(options);
    visitors.add("/", visitor);
    await visitors.flush();
    return visitors;
  }
  return { clock, store, counter, history, visit };
}

/** A key as it was written before there was a catalogue. */
function oldKey(key, visitor) {
  const sketch = new HyperLogLog();
  sketch.add(visitor);
  return { key, apply: () => sketch.toBytes() };
}

const daily = (prefix, more = {}) => ({
  kind: "visitors",
  prefix,
  per: "day",
  timeZone: "UTC",
  retain: Infinity,
  ...more,
});

test("a first write records the settings for good, and reading records nothing", async () => {
  const { store, counter, history, visit } = setUp();
  await Promise.all([counter().count("/"), counter().top(), counter().prune(), history().unseen("ann", [1])]);
  expect(await store.read([CATALOG])).toEqual([undefined]);
  await visit({ retain: "90d" });
  await visit({ per: "hour", timeZone: "asia/tokyo" });
  await history().record("ann", [1]);
  expect(await readCatalog(store)).toEqual([
    daily("uv", { retain: 90 * DAY }),
    daily("uv", { per: "hour", timeZone: "Asia/Tokyo" }),
    { kind: "history", prefix: "seen" },
  ]);
  expect(await store.expiries([CATALOG])).toEqual([Infinity]);
});

test("a stored catalogue opens whole, and keeps what a later release adds", async () => {
  const { store, visit, counter } = setUp();
  const stored = JSON.parse(read("tooling/release/test/fixtures/format-1/catalog.json"));
  const later = { kind: "later", prefix: "new", detail: 5 };
  await store.update([put(CATALOG, JSON.stringify({ ...stored, entries: [...stored.entries, later] }))]);
  await visit({ prefix: "more" });
  expect(await readCatalog(store)).toEqual([
    daily("uv", { timeZone: "Asia/Calcutta", retain: 90 * DAY }),
    daily("uv", { per: "hour" }),
    { kind: "history", prefix: "seen" },
    later,
    daily("more"),
  ]);
  await store.update([oldKey("uv:/:2026-10-08@Asia/Kolkata", "ann")]);
  expect(await counter({ timeZone: "Asia/Calcutta" }).count("/")).toBe(1);
});

test.each([
  ["rubbish", "PDS_CORRUPT"],
  ['{"version":1,"entries":[{"kind":5}]}', "PDS_CORRUPT"],
  ['{"version":2}', "PDS_UNSUPPORTED_VERSION"],
])("a catalogue of %s is named and left alone", async (text, code) => {
  const { store, visit } = setUp();
  await store.update([put(CATALOG, text)]);
  await expect(visit()).rejects.toThrow(coded(code, /pds-catalog/));
  expect(`${await store.read([CATALOG])}`).toBe(text);
});

test.each([
  ["uv", "uv:eu"],
  ["uv:eu", "uv"],
])("after a counter under %s, one under %s may not write, scan or delete", async (first, second) => {
  const { store, counter, visit } = setUp();
  await visit({ prefix: first });
  const later = counter({ prefix: second, retain: "1d" });
  later.add("/", "bob");
  for (const call of [
    () => later.flush(),
    () => later.prune(),
    () => later.keys(),
    () => later.top(),
    () => later.delete("/x"),
  ]) {
    await expect(call()).rejects.toThrow(coded("PDS_INCOMPATIBLE", new RegExp(`"${second}".*"${first}"`)));
  }
  await visit({ prefix: "uv2" });
  expect(await keysOf(store)).toEqual([`${first}:/:2026-10-08`, "uv2:/:2026-10-08"].sort());
});

test("a history may not reach into another's, until that is removed from the catalogue", async () => {
  const { store, clock, history } = setUp();
  const [ads, articles] = [history({ prefix: "seen:ads" }), history()];
  await ads.record(7, ["sale"]);
  for (const call of [
    () => articles.forget("ads:7"),
    () => articles.claim("ann", [1]),
    () => articles.claimFor(["ann"], 1),
  ]) {
    await expect(call()).rejects.toThrow(coded("PDS_INCOMPATIBLE", /"seen".*"seen:ads"/));
  }
  await removeFromCatalog(store, "seen:ads");
  clock.advance(60_000);
  expect([await articles.claim("ann", [1]), await keysOf(store)]).toEqual([[1], ["seen:ads:7", "seen:ann"]]);
});

test("of nested prefixes that race, one wins", async () => {
  const { store, visit } = setUp();
  const outcomes = await Promise.allSettled([visit(), visit({ prefix: "uv:eu" })]);
  expect([outcomes.map(({ status }) => status).sort(), (await keysOf(store)).length]).toEqual([
    ["fulfilled", "rejected"],
    1,
  ]);
});

test("a counter without the recorded retain keeps its visits buffered, until Infinity changes it", async () => {
  const { store, clock, counter, visit } = setUp();
  await visit({ retain: "90d" });
  const careless = counter();
  careless.add("/", "bob");
  await expect(careless.flush()).rejects.toThrow(coded("PDS_INCOMPATIBLE", /90d.*Infinity/));
  expect(await store.expiries(["uv:/:2026-10-08"])).toEqual([90.5 * DAY]);
  await visit({ retain: Infinity });
  clock.advance(60_000);
  await careless.flush();
  expect([await counter().count("/"), await readCatalog(store)]).toEqual([2, [daily("uv")]]);
});

test.each([undefined, "90d", Infinity])("a read past the recorded retain is refused, given %s", async (retain) => {
  const { counter, visit } = setUp();
  await visit({ retain: "7d" });
  const reader = counter({ retain });
  const month = { last: "30d" };
  for (const ask of [
    () => reader.count("/", month),
    () => reader.countEach(["/"], month),
    () => reader.top(month),
    () => reader.series("/", {}, { rolling: 30 }),
  ]) {
    await expect(ask()).rejects.toThrow(/older than retain/);
  }
  expect(await reader.count("/", { last: "7d" })).toBe(1);
});

test.each([
  ["Asia/Calcutta", "Asia/Kolkata"],
  ["Asia/Kolkata", "Asia/Calcutta"],
  ["Europe/Kyiv", "Europe/Kiev"],
  ["US/Eastern", "America/New_York"],
  ["+00:00", "UTC"],
  ["UTC", "+00:00"],
  ["Etc/UTC", "GMT"],
])("%s and %s count together, also what each wrote before the catalogue", async (...zones) => {
  const { store, counter, visit } = setUp();
  const suffixOf = (zone) => (zone === "UTC" ? "" : `@${zone}`);
  const hasOldKeys = !zones.includes("GMT");
  if (hasOldKeys) await store.update(zones.map((zone) => oldKey(`uv:/:2026-10-08${suffixOf(zone)}`, `old ${zone}`)));
  for (const timeZone of zones) await visit({ timeZone }, timeZone);
  for (const timeZone of zones) {
    expect(await counter({ timeZone }).top()).toEqual([{ key: "/", count: hasOldKeys ? 4 : 2 }]);
  }
  expect(await readCatalog(store)).toHaveLength(1);
});

test("zones that only agree for now stay apart", async () => {
  const { counter, visit } = setUp();
  const zones = ["Europe/London", "UTC", "Asia/Kolkata", "+05:30"];
  for (const timeZone of zones) await visit({ timeZone }, timeZone);
  for (const timeZone of zones) expect(await counter({ timeZone }).count("/")).toBe(1);
});

test("an abbreviation is no zone, and what was stored under one opens by the zone's name", async () => {
  const { store, counter } = setUp();
  for (const timeZone of ["BST", "IST", "pst", "SystemV/EST5"]) expect(() => counter({ timeZone })).toThrow(RangeError);
  await store.update([oldKey("uv:/:2026-10-08@BST", "ann")]);
  expect(await counter({ timeZone: "Asia/Dhaka" }).count("/")).toBe(1);
});

test("the catalogue is read at most once a minute", async () => {
  const { clock, store, history } = setUp();
  const spy = vi.spyOn(store, "read");
  const seen = history();
  for (let second = 0; second < 180; second++) {
    await Promise.all([seen.claim("ann", [second]), seen.claim("bob", [second])]);
    clock.advance(1000);
  }
  expect(spy.mock.calls).toEqual(Array(3).fill([[CATALOG]]));
});

test("the counters of one store share their reading of the catalogue", async () => {
  const { store, clock } = setUp();
  const counters = numbered("site", 100).map((prefix) => new UniqueCounter({ store, prefix, now: clock.now }));
  for (const counter of counters) counter.add("/", "ann");
  await Promise.all(counters.map((counter) => counter.flush()));
  const spy = vi.spyOn(store, "read");
  for (const wait of [0, 60_000]) {
    clock.advance(wait);
    for (const counter of counters) {
      counter.add("/", "bob");
      await counter.flush();
    }
  }
  expect(spy.mock.calls).toEqual([[[CATALOG]]]);
  expect(await readCatalog(store)).toHaveLength(100);
});

test("pruning by a shorter retain records it, unless another counter has overruled that one", async () => {
  const { clock, counter, visit } = setUp();
  const overruled = await visit({ retain: "7d" });
  await visit({ retain: "90d" });
  clock.advance(60_000);
  await expect(overruled.prune()).rejects.toThrow(coded("PDS_INCOMPATIBLE", /90d.*7d/));
  await counter({ retain: "7d" }).prune();
  await expect(counter({ retain: "90d" }).count("/", { last: "30d" })).rejects.toThrow(/older than retain/);
});

test("a store that refuses the catalogue's key works without it, and one that is failing is not taken for such", async () => {
  let refused = CATALOG;
  const refusal = new Error("not allowed");
  const { store, counter, history, visit } = setUp((inner) => ({
    ...inner,
    read: (keys) => (keys[0].startsWith(refused) ? Promise.reject(refusal) : inner.read(keys)),
    update: (changes) => (changes[0].key.startsWith(refused) ? Promise.reject(refusal) : inner.update(changes)),
  }));
  await visit();
  expect([await counter().top(), await history().claim("ann", [1])]).toEqual([[{ key: "/", count: 1 }], [1]]);
  expect(await store.read([CATALOG])).toEqual([undefined]);
  refused = "";
  const visitors = counter();
  visitors.add("/", "bob");
  await expect(visitors.flush()).rejects.toBe(refusal);
  refused = "nothing";
  await visitors.flush();
  expect(await readCatalog(store)).toEqual([daily("uv")]);
});

test("copyStore carries the prefix's entries over, and does not count their key", async () => {
  const { store, history, visit } = setUp();
  await visit({ retain: "7d" });
  await history().record("ann", [1]);
  const [to, nested] = [setUp(), setUp()];
  await to.visit({ prefix: "theirs" });
  expect(await copyStore(store, to.store, { prefix: "uv:" })).toEqual({ copied: 1, skipped: 0 });
  expect(await readCatalog(to.store)).toEqual([daily("theirs"), daily("uv", { retain: 7 * DAY })]);
  expect(await copyStore(store, to.store)).toEqual({ copied: 1, skipped: 1 });
  await nested.visit({ prefix: "uv:eu" });
  await expect(copyStore(store, nested.store)).rejects.toThrow(coded("PDS_INCOMPATIBLE"));
  expect(await keysOf(nested.store)).toHaveLength(1);
});
