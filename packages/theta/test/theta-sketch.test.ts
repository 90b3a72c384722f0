import { murmur3, murmur64a, xxhash64 } from "@pds/hash";
import { coded, thrownBy } from "@pds/testing/errors";
import { numbered } from "@pds/testing/vectors";
import fc from "fast-check";
import { expect, test } from "vitest";
import { ThetaSketch } from "../src";
import { range, sketchOf } from "./sketches";

const MAX_THETA = 2n ** 63n - 1n;
const hasher = murmur3(9001n);

/** The plain way, in bigints: sort the hashes below theta, and cut at 2^precision. */
function plain(hashes, precision, theta = MAX_THETA) {
  const sorted = [...new Set(hashes)].filter((hash) => hash < theta).sort((a, b) => (a < b ? -1 : 1));
  return { hashes: sorted.slice(0, 2 ** precision), theta: sorted[2 ** precision] ?? theta };
}
const hashesOf = (items) => Array.from(items, (item) => hasher.hash(item) >> 1n);
function contentsOf(sketch) {
  const { hashes, theta } = sketch.entries();
  return { hashes: [...hashes], theta };
}

const precisions = fc.integer({ min: 4, max: 9 });
const sizes = fc.oneof(fc.nat(40), fc.nat(1500));
const stretches = fc.tuple(fc.nat(600), sizes).map(([start, size]) => range(start, start + size));
const sketches = fc.tuple(stretches, precisions).map(([items, precision]) => sketchOf(items, { precision }));
const SEEDED = { seed: 1, numRuns: 150 };

test("however items come, a sketch holds their smallest hashes", () => {
  const ways = [
    (sketch, items) => items.toReversed().map((item) => Number(sketch.add(item))),
    (sketch, items) => items.map((item) => Number(sketch.add(`${item}`)) + sketch.count()),
    (sketch, items) => sketch.addAll(new Set(items)),
    (sketch, items) => sketch.addLines(Buffer.from(items.join("\r\n"))),
    (sketch, items) => sketch.merge(sketchOf(items, { precision: sketch.precision })),
    (sketch, items) => sketch.merge(sketchOf(items)).merge(sketch),
  ];
  const steps = fc.array(fc.tuple(fc.constantFrom(...ways), stretches), { maxLength: 5 });
  const holds = (precision, steps) => {
    const sketch = new ThetaSketch({ precision });
    for (const [add, items] of steps) add(sketch, items);
    const all = steps.flatMap(([, items]) => [...items]);
    expect(sketch.toBytes()).toEqual(sketchOf(all, { precision }).toBytes());
    expect(contentsOf(sketch)).toEqual(plain(hashesOf(all), precision));
  };
  fc.assert(fc.property(precisions, steps, holds), SEEDED);
});

test("each operation is that on the hashes below the lower theta, and leaves its inputs alone", () => {
  const holds = (a, b) => {
    const [first, second] = [a.clone(), b.clone()].map(contentsOf);
    const precision = Math.max(a.precision, b.precision);
    const theta = BigUint64Array.of(first.theta, second.theta).sort()[0];
    const inSecond = new Set(second.hashes);
    const both = [...first.hashes, ...second.hashes];
    const isEmpty = ({ hashes, theta }) => hashes.length === 0 && theta === MAX_THETA;
    const shared = first.hashes.filter((hash) => inSecond.has(hash));
    const unshared = first.hashes.filter((hash) => !inSecond.has(hash));
    expect(contentsOf(ThetaSketch.union([a, b]))).toEqual(plain(both, precision, theta));
    expect(contentsOf(a.clone().merge(b))).toEqual(plain(both, a.precision, theta));
    expect(contentsOf(ThetaSketch.intersection([a, b]))).toEqual(
      plain(shared, precision, isEmpty(first) || isEmpty(second) ? MAX_THETA : theta),
    );
    expect(contentsOf(ThetaSketch.difference(a, b))).toEqual(
      plain(unshared, precision, isEmpty(first) ? MAX_THETA : theta),
    );
    ThetaSketch.union([a]).addAll(range(5000, 5100));
    expect([a, b].map(contentsOf)).toEqual([first, second]);
  };
  fc.assert(fc.property(sketches, sketches, holds), SEEDED);
});

test("a sketch is exact to 2^precision items, and add says which are new", () => {
  const sketch = new ThetaSketch();
  const items = numbered("user", 4096);
  expect(items.every((item, i) => sketch.add(item) && !sketch.add(item) && sketch.count() === i + 1)).toBe(true);
  expect([sketch.addAll(items), sketch.isExact, sketch.bounds()]).toEqual([false, true, { lower: 4096, upper: 4096 }]);
  expect([sketch.addAll(["one more", items[0]]), sketch.isExact]).toEqual([true, false]);
  sketch.clear();
  expect(sketch.equals(new ThetaSketch())).toBe(true);
});

test("items are as in every structure, also one whose hash is 0", async () => {
  for (const hasher of [undefined, murmur3(), murmur64a(0n), await xxhash64()]) {
    const sketch = sketchOf([42, 42n, "42", Buffer.from("42"), ""], { hasher });
    expect(ThetaSketch.fromJSON(sketch.toJSON(), { hasher }).count()).toBe(2);
  }
});

test("an answer with no hashes is uncertain, unless exact sketches prove it empty", () => {
  const [few, others, many] = [range(0, 5), range(5, 10), range(10, 100_000)].map((items) => sketchOf(items));
  const unknown = ThetaSketch.intersection([few, many]);
  expect([unknown.count(), unknown.isExact, unknown.bounds().upper > 80]).toEqual([0, false, true]);
  expect(ThetaSketch.union([unknown, others]).isExact).toBe(false);
  expect(ThetaSketch.intersection([many, few, others]).bounds()).toEqual({ lower: 0, upper: 0 });
});

test("an iterator may yield one sketch again and again", () => {
  function* refilled() {
    const sketch = new ThetaSketch();
    for (const item of ["a", "b", "c"]) {
      sketch.add(item);
      yield sketch;
    }
  }
  expect([ThetaSketch.intersection(refilled()).count(), ThetaSketch.union(refilled()).count()]).toEqual([1, 3]);
});

test("entries come back whole, also more than 2^12", () => {
  const sketch = sketchOf(range(0, 30_000), { precision: 14, hasher: murmur64a() });
  const opened = ThetaSketch.fromEntries(sketch.entries());
  expect(opened.equals(sketch)).toBe(true);
  expect(ThetaSketch.union([new ThetaSketch({ hasher: murmur64a() }), opened]).equals(sketch)).toBe(true);
});

test("a sketch from another build is read through its bytes", () => {
  const sketch = sketchOf(["a", "b"]);
  const foreign = { hasher, isExact: true, toBytes: () => sketch.toBytes() };
  expect(sketchOf(["b", "c"]).merge(foreign).count()).toBe(3);
});

test("sketches of different hashers are not combined", () => {
  const [a, b] = [sketchOf(["a"]), sketchOf(["a"], { hasher: murmur3() })];
  const { union, intersection, difference } = ThetaSketch;
  for (const combine of [() => a.merge(b), () => union([a, b]), () => intersection([a, b]), () => difference(a, b)]) {
    expect(thrownBy(combine)).toEqual(coded("PDS_INCOMPATIBLE", /hashers differ/));
  }
});

const entries = (hashes, theta) => ({ hashes: BigUint64Array.from(hashes), theta, hasher });

test.each([
  [() => new ThetaSketch({ precision: 27 }), RangeError, /from 4 to 26/],
  [() => new ThetaSketch({ lgK: 12 }), TypeError, /Unknown option/],
  [() => new ThetaSketch().add({}), TypeError, /An item/],
  [() => new ThetaSketch().addAll("ab"), TypeError, /collection/],
  [() => new ThetaSketch().bounds(95), RangeError, /pass 0.95/],
  [() => new ThetaSketch().merge(new Set()), TypeError, /Expected a ThetaSketch/],
  [() => ThetaSketch.intersection([]), RangeError, /at least 1/],
  [() => ThetaSketch.fromEntries(new Uint8Array(8)), TypeError, /decodeDataSketchesTheta/],
  [() => ThetaSketch.fromEntries(entries([], 0n)), RangeError, /theta/],
  [() => ThetaSketch.fromEntries(entries([2n, 2n], 9n)), RangeError, /index 1/],
  [() => ThetaSketch.fromEntries(entries([9n], 9n)), RangeError, /index 0/],
  [() => ThetaSketch.fromEntries(entries([2n ** 63n], 9n)), RangeError, /index 0/],
])("%s is refused", (action, type, message) => {
  expect(action).toThrow(type);
  expect(action).toThrow(message);
});
