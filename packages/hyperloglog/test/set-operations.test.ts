import { murmur64a } from "@pds/hash";
import { HyperLogLog } from "@pds/hyperloglog";
import { coded } from "@pds/testing/errors";
import { seeded } from "@pds/testing/random";
import { expect, test } from "vitest";

const PRECISION = 8;
const REGISTERS = 2 ** PRECISION;

/** A sketch of `count` random items. Past a few for each register, each is drawn from the law of its largest rank. */
function randomSketch(count, random) {
  const registers = new Uint8Array(REGISTERS);
  if (count > 20 * REGISTERS) {
    for (let i = 0; i < REGISTERS; i++)
      registers[i] = Math.ceil(Math.log2(count / REGISTERS / -Math.log(random.fraction())));
  } else {
    for (let i = 0; i < count; i++) {
      const index = random.below(REGISTERS);
      registers[index] = Math.max(registers[index], Math.ceil(-Math.log2(random.fraction())));
    }
  }
  return HyperLogLog.fromRegisters(registers);
}

/** Sketches that all have `shared` items, and each as many of its own as `own` says. */
function sketchesWith(shared, own, random) {
  const common = randomSketch(shared, random);
  return own.map((count) => randomSketch(count, random).merge(common));
}

function trialsOf(trials, seed, estimate) {
  const random = seeded(seed);
  return Array.from({ length: trials }, () => estimate(random));
}

function expectCovered(results, truth) {
  const covered = results.filter(({ lower, upper }) => lower <= truth && truth <= upper).length / results.length;
  expect(covered).toBeGreaterThan(0.95 - 3 * Math.sqrt((0.95 * 0.05) / results.length));
  expect(
    results.filter(({ lower, estimate, upper }) => !(0 <= lower && lower <= estimate && estimate <= upper)),
  ).toEqual([]);
}

const PAIRS = [
  [0, 3, 4],
  [10, 10, 10],
  [0, 300, 300],
  [200, 200, 400],
  [0, 1e6, 1e6],
  [1e5, 1e6, 1e6],
  [1e6, 1e6, 1e6],
  [1e6, 0, 1e6],
  [1e6, 1e4, 1e4],
  [1e6, 3000, 0],
  [500, 500, 1e6],
];

test.each(PAIRS)("with %i shared, %i and %i of their own, the 95%% bounds hold both truths", (shared, ...own) => {
  const pairs = trialsOf(1000, [shared, own], (random) => sketchesWith(shared, own, random));
  expectCovered(
    pairs.map((pair) => HyperLogLog.intersection(pair)),
    shared,
  );
  expectCovered(
    pairs.map(([a, b]) => HyperLogLog.difference(a, b)),
    own[0],
  );
});

test.each([
  [3, 1e6, 1e6],
  [3, 0, 1e6],
  [4, 40, 40],
  [5, 1e6, 1e4],
  [8, 1e6, 1e5],
  [8, 20, 20],
])("an intersection of %i, with %i shared and %i each of their own, lies within its bounds", (count, shared, own) => {
  const estimate = (random) => HyperLogLog.intersection(sketchesWith(shared, Array(count).fill(own), random));
  expectCovered(trialsOf(count < 8 ? 600 : 200, [count, shared], estimate), shared);
});

test("the bounds are no wider than the errors call for, and narrow as the confidence falls", () => {
  const trials = 1000;
  const pairs = trialsOf(trials, "width", (random) => sketchesWith(1e6, [1e6, 1e6], random));
  for (const estimate of [
    (pair, confidence) => HyperLogLog.intersection(pair, confidence),
    (pair, confidence) => HyperLogLog.difference(...pair, confidence),
  ]) {
    const spread = Math.sqrt(pairs.reduce((sum, pair) => sum + (estimate(pair).estimate - 1e6) ** 2, 0) / trials);
    const halfWidth = (confidence) =>
      pairs.map((pair) => estimate(pair, confidence)).reduce((sum, { lower, upper }) => sum + (upper - lower) / 2, 0) /
      trials;
    // The allowance for unseen parts, z^2 e^2 of the union, is added at most twice.
    const allowance = 2 * 1.96 ** 2 * (1.04 ** 2 / REGISTERS) * 3e6;
    expect(halfWidth(0.95)).toBeLessThan(1.96 * spread * (1 + 4 / Math.sqrt(2 * trials)) + allowance);
    const widths = [0.5, 0.8, 0.95, 0.99].map(halfWidth);
    expect(widths.filter((width, i) => i > 0 && !(width > 1.2 * widths[i - 1]))).toEqual([]);
  }
});

test("small and empty sets come out exactly, at the lowest precision among them", () => {
  const sketchOf = (items, precision = 14) => {
    const sketch = new HyperLogLog({ precision });
    sketch.addAll([...items]);
    return sketch;
  };
  const [a, b, c, none] = [sketchOf("abcd"), sketchOf("bcde", 16), sketchOf("cdef", 12), sketchOf("")];
  const estimates = [
    HyperLogLog.intersection(new Set([a, b, c])),
    HyperLogLog.difference(a, c),
    HyperLogLog.difference(a, a),
    HyperLogLog.difference(a, none),
  ];
  expect(estimates.map(({ estimate }) => estimate)).toEqual([2, 2, 0, 4]);
  expect([HyperLogLog.intersection([a, none]), HyperLogLog.difference(none, none)]).toEqual(
    Array(2).fill({ estimate: 0, lower: 0, upper: 0 }),
  );
  expect(a.equals(sketchOf("abcd"))).toBe(true);
  const full = HyperLogLog.fromRegisters(new Uint8Array(16384).fill(51));
  expect(HyperLogLog.intersection([a, full])).toMatchObject({ estimate: 4, lower: 0 });
});

test("bad arguments are refused", () => {
  const sketch = new HyperLogLog();
  for (const count of [0, 1, 9])
    expect(() => HyperLogLog.intersection(Array(count).fill(sketch))).toThrow(/from 2 to 8/);
  expect(() => HyperLogLog.intersection(sketch, sketch)).toThrow(TypeError);
  expect(() => HyperLogLog.difference(sketch, sketch, 95)).toThrow(/pass 0.95/);
  expect(() => HyperLogLog.difference(sketch, new HyperLogLog({ hasher: murmur64a(1n) }))).toThrow(
    coded("PDS_INCOMPATIBLE"),
  );
});
