import { murmur64a } from "@pds/hash";
import { MinHash, StoryIndex } from "@pds/minhash";
import { memoryStore, readCatalog } from "@pds/storage";
import { DAY, manualClock } from "@pds/testing/clock";
import { coded } from "@pds/testing/errors";
import { seeded } from "@pds/testing/random";
import { forwarding, keysOf, put, sparingCatalog } from "@pds/testing/stores";
import { numbered } from "@pds/testing/vectors";
import { expect, test } from "vitest";

function setUp(options = {}) {
  const clock = manualClock();
  const store = memoryStore({ now: clock.now });
  const open = (more = {}) => new StoryIndex({ store, window: "2d", now: clock.now, ...options, ...more });
  return { clock, store, open, stories: open() };
}

/** 200 items of one long row. Two that start `d` apart have a similarity of (200 - d) / (200 + d). */
const span = (start, row = "row") => MinHash.from(numbered(row, start + 200).slice(start));

test("an article joins the first article that it most resembles, and stories do not chain", async () => {
  const { stories } = setUp();
  const assigned = [];
  for (const start of [0, 14, 28, 20, 6]) assigned.push(await stories.assign(`${start}`, span(start)));
  expect(span(14).similarity(span(28))).toBeGreaterThan(0.8);
  expect(span(20).similarity(span(0))).toBeGreaterThan(0.8);
  expect(assigned).toEqual(["0", "0", "28", "28", "0"]);
});

test("a daily bulletin begins a story after each window, and everything expires", async () => {
  const { stories, clock, store } = setUp();
  const assigned = [];
  for (let day = 0; day < 8; day++, clock.advance(DAY))
    assigned.push(await stories.assign(`${day}`, "Rates are unchanged"));
  expect(assigned.join("")).toBe("00033366");
  clock.advance(1.5 * DAY);
  expect(await keysOf(store)).toEqual([]);
});

test("an id keeps its answer, whatever its text, and blank texts join nothing", async () => {
  const { stories, open, clock } = setUp();
  const ids = ["", "\ufeff二:1", "blank", "blank too"];
  const first = await Promise.all([span(0), span(1), "", " "].map((text, i) => stories.assign(ids[i], text)));
  expect(first).toEqual(["", "", "blank", "blank too"]);
  clock.advance(2.4 * DAY);
  expect(await Promise.all(ids.map((id) => open().assign(id, "Another text")))).toEqual(first);
});

test("copies that are not awaited go in the order of calling", async () => {
  const { stories } = setUp();
  const ids = numbered("copy", 100).reverse();
  expect(new Set(await Promise.all(ids.map((id, i) => stories.assign(id, span(i % 3)))))).toEqual(new Set(["copy99"]));
});

test("a shared footer bounds keys and calls, and hides no copy", async () => {
  const { open, store } = setUp();
  const most = { keys: 0, bytes: 0 };
  async function read(keys) {
    const values = await store.read(keys);
    most.keys = Math.max(most.keys, keys.length);
    most.bytes = Math.max(most.bytes, ...values.map((value) => value?.length ?? 0));
    return values;
  }
  const stories = open({ store: { ...forwarding(store), read } });
  const footer = MinHash.from(numbered("footer", 300));
  const article = (i, start) => span(start, `${i}:`).merge(footer);
  for (let i = 0; i < 1000; i++) expect(await stories.assign(`${i}`, article(i, 0))).toBe(`${i}`);
  for (let i = 0; i < 1000; i += 10) expect(await stories.assign(`copy${i}`, article(i, 15))).toBe(`${i}`);
  expect([await stories.assign("bare", footer), await stories.assign("bare too", footer)]).toEqual(["bare", "bare"]);
  expect(most.keys).toBeLessThanOrEqual(22 * 16);
  expect(most.bytes).toBeLessThan(600);
});

/** Takes each key's step at a random moment. A process that is `mortal` may die at any, and a lagging replica has no keys. */
function scheduled(store, random, { mortal, lagging }) {
  const slowness = 1 + random.below(30);
  async function inTime(step) {
    for (let turns = random.below(slowness) ** 2; turns > 0; turns--) await undefined;
    if (mortal && random.below(30) === 0) throw new Error("Died.");
    return step();
  }
  const read = (keys) =>
    Promise.all(keys.map((key) => inTime(async () => (lagging ? undefined : (await store.read([key]))[0]))));
  const update = (changes) => Promise.allSettled(changes.map((change) => inTime(() => store.update([change]))));
  return sparingCatalog({ ...store, read, update }, store);
}

test.each([
  { racers: 2, spread: 3, rounds: 150 },
  { racers: 6, spread: 60, rounds: 60 },
  { racers: 40, spread: 1, rounds: 15 },
])(
  "$racers racers never begin two stories that are alike, in any order and whoever dies",
  async ({ racers, spread, rounds }) => {
    for (let round = 0; round < rounds; round++) {
      const { open, store, clock, stories } = setUp();
      const random = seeded(round);
      const signatures = Array.from({ length: racers }, () => span(random.below(spread)));
      const outcomes = await Promise.allSettled(
        signatures.map((signature, i) => {
          const skew = random.below(5);
          const faults = { mortal: random.below(4) === 0, lagging: random.below(4) === 0 };
          return open({ store: scheduled(store, random, faults), now: () => clock.time + skew }).assign(
            `${i}`,
            signature,
          );
        }),
      );
      const assigned = await Promise.all(signatures.map((signature, i) => stories.assign(`${i}`, signature)));
      expect(outcomes.filter(({ value, reason }, i) => value !== assigned[i] && reason?.message !== "Died.")).toEqual(
        [],
      );
      const isAlike = (a, b) => signatures[a].similarity(signatures[b]) >= 0.8;
      const firsts = [...new Set(assigned)];
      expect(assigned.filter((story, i) => assigned[story] !== story || !isAlike(story, i))).toEqual([]);
      expect(firsts.filter((a) => firsts.some((b) => a !== b && isAlike(a, b)))).toEqual([]);
    }
  },
);

test("copies that find the bands full of dead racers still meet", async () => {
  const { open, store, clock, stories } = setUp();
  for (const id of numbered("dead", 16)) {
    // Its first two writes record and announce it.
    let writes = 0;
    const update = async (changes) => (++writes > 2 ? Promise.reject(new Error("Died.")) : store.update(changes));
    const dying = open({ store: sparingCatalog({ ...store, update }, store), now: () => clock.time + 1 });
    await expect(dying.assign(id, span(0))).rejects.toThrow("Died.");
  }
  expect(await Promise.all(["a", "b", "dead3", "c"].map((id) => stories.assign(id, span(0))))).toEqual([..."aaaa"]);
});

test("it is in the catalogue, and shares its prefix with nothing", async () => {
  const { stories, open, store } = setUp();
  await stories.assign("a", "A text");
  expect(await readCatalog(store)).toEqual([{ kind: "stories", prefix: "story" }]);
  await expect(open({ prefix: "story:eu" }).assign("a", "A text")).rejects.toThrow(
    coded("PDS_INCOMPATIBLE", /story:eu/),
  );
  for (const kind of ["history", "visitors"]) {
    const other = memoryStore();
    await other.update([put("pds-catalog", JSON.stringify({ version: 1, entries: [{ kind, prefix: "story" }] }))]);
    await expect(open({ store: other }).assign("a", "A text")).rejects.toThrow(
      coded("PDS_INCOMPATIBLE", new RegExp(kind)),
    );
  }
});

test.each([
  [{}, { threshold: 0.5 }, /threshold 0.8 .* has threshold 0.5/],
  [{ threshold: 0.5 }, {}, /threshold 0.5 .* has threshold 0.8/],
  [{}, { hasher: murmur64a(1n) }, /the default hasher, and/],
  [{ hasher: murmur64a(1n) }, {}, /the default hasher\./],
])("a prefix refuses another threshold or hasher, also in a race (%#)", async (first, second, message) => {
  const { open, store } = setUp();
  const [winner, loser] = [open(first), open(second)];
  const racing = await Promise.allSettled([winner.assign("a", "A text"), loser.assign("b", "A text")]);
  expect(racing.map(({ value, reason }) => value ?? reason.code)).toEqual(["a", "PDS_INCOMPATIBLE"]);
  for (const stories of [loser, open(second)])
    await expect(stories.assign("b", "A text")).rejects.toThrow(coded("PDS_INCOMPATIBLE", message));
  expect(await keysOf(store)).not.toContain("story:article:b");
  expect(await open({ ...first, window: "3d" }).assign("c", "A text")).toBe("a");
});

test("bad arguments and damaged values are refused", async () => {
  const { stories, open, store } = setUp();
  expect(() => open({ window: undefined })).toThrow(/window must be/);
  expect(() => open({ threshold: 80 })).toThrow(/pass 0.8/);
  await expect(stories.assign(7, "A text")).rejects.toThrow(/id must be a string/);
  await expect(stories.assign("a", ["A", "text"])).rejects.toThrow(/a text or a MinHash/);
  for (const options of [{ size: 64 }, { hasher: murmur64a(1n) }])
    await expect(stories.assign("a", MinHash.fromText("A text", options))).rejects.toThrow(coded("PDS_INCOMPATIBLE"));
  expect(await keysOf(store)).toEqual([]);
  await store.update([put("story:article:a", "rubbish")]);
  await expect(stories.assign("a", "A text")).rejects.toThrow(coded("PDS_CORRUPT", /story:article:a/));
});
