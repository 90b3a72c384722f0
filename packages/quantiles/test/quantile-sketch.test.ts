import { coded, thrownBy } from "@pds/testing/errors";
import { seeded } from "@pds/testing/random";
import { describe, expect, test, vi } from "vitest";
import { QuantileSketch } from "../src";
import { Scale } from "../src/scale";
import { errorOf, permilleOf, STREAMS, sketchOf, streamOf } from "./streams";

const summaryOf = ({ count, min, max, sum, mean }) => [count, min, max, sum, mean];

test("an empty sketch has no quantiles", () => {
  const cleared = sketchOf(streamOf("latencies", 300));
  cleared.clear();
  for (const sketch of [new QuantileSketch(), cleared, QuantileSketch.fromJSON(cleared.toJSON())]) {
    expect(summaryOf(sketch)).toEqual([0, undefined, undefined, 0, undefined]);
    expect([sketch.quantile(0.5), sketch.rank(1), sketch.byteLength]).toEqual([undefined, 0, 0]);
    sketch.add(3);
    expect(summaryOf(sketch)).toEqual([1, 3, 3, 3, 3]);
  }
});

test.each([0, 1, 127, 128, 129, 300, 384])("a sketch that is cleared after %d values is as new", (count) => {
  const cleared = sketchOf(streamOf("latencies", count));
  cleared.clear();
  const values = streamOf("sizes", 400);
  for (const [i, value] of values.entries()) {
    cleared.add(value);
    if (i === 1 || i === 399) expect(cleared.toJSON()).toBe(sketchOf(values.slice(0, i + 1)).toJSON());
  }
});

test("a quantile is the nearest rank, so a quiet minute's slow request shows", () => {
  expect([0.5, 0.51, 0.99].map((q) => sketchOf([12, 900]).quantile(q))).toEqual([12, 900, 900]);
  for (const count of [1, 3, 10, 100, 200, 1000]) {
    const sorted = Array.from({ length: count }, (_, i) => 1.5 ** i);
    const sketch = sketchOf(sorted);
    for (let i = 0; i <= 1000; i++) {
      expect(errorOf(sketch.quantile(i / 1000), permilleOf(sorted, i))).toBeLessThanOrEqual(0.01);
    }
  }
});

test("a rank counts the values that equal it", () => {
  for (let value = -300; value <= 300; value++) {
    expect(sketchOf([-1000, ...Array(98).fill(value), 1000]).rank(value)).toBe(0.99);
  }
});

test("a count is that many adds, and may be 0", () => {
  const sketch = new QuantileSketch();
  sketch.add(0.3, 1000);
  sketch.add(99, 0);
  expect(sketch.equals(sketchOf(Array(1000).fill(0.3)))).toBe(true);
});

test.each(STREAMS)("batches of %s give what single values do, whenever the sketch is read", (name) => {
  const values = streamOf(name, 1500);
  const random = seeded("reads");
  const [plain, interrupted] = [new QuantileSketch(), new QuantileSketch()];
  const reads = ["min", "max", "sum", "mean"].map((field) => (sketch) => sketch[field]);
  reads.push(
    (sketch) => sketch.quantile(0.7),
    (sketch) => sketch.rank(2),
    (sketch) => sketch.toJSON(),
    (sketch) => sketch.clone().toJSON(),
  );
  for (const value of values) {
    plain.merge(sketchOf([value]));
    interrupted.add(value);
    if (random.below(40) > 0) continue;
    const read = reads[random.below(reads.length)];
    expect(read(interrupted)).toBe(read(plain));
  }
  expect(sketchOf(values.toReversed()).toJSON()).toBe(plain.toJSON());
});

test("bins on both sides of zero stay in order", () => {
  const random = seeded("around zero");
  const values = Array.from({ length: 3000 }, () => (random.below(41) - 20) * Number.MIN_VALUE);
  const sorted = Float64Array.from(values).sort();
  const sketch = sketchOf(values);
  for (let i = 0; i <= 1000; i += 10) expect(sketch.quantile(i / 1000)).toBe(permilleOf(sorted, i));
  expect(QuantileSketch.fromBytes(sketch.toBytes()).equals(sketchOf(values.toReversed()))).toBe(true);
});

describe("addAll", () => {
  test("takes any collection of numbers", () => {
    const values = [1, 2, 200];
    const kinds = [Float64Array, Float32Array, Int32Array, Uint16Array, Uint8Array];
    const collections = [new Set(values), values.values(), Float64Array.of(9, ...values).subarray(1)];
    for (const collection of [...collections, ...kinds.map((kind) => kind.from(values))]) {
      expect(sketchOf(collection).equals(sketchOf(values))).toBe(true);
    }
  });

  test.each(["123", 5, undefined, { length: 1, 0: 1 }, new DataView(new ArrayBuffer(8)), BigInt64Array.of(1n)])(
    "refuses %o",
    (values) => {
      expect(() => sketchOf(values)).toThrow(TypeError);
    },
  );

  test("keeps the values before a bad one, or before an iterator throws", () => {
    const sketch = new QuantileSketch();
    expect(() => sketch.addAll([...Array(200).fill(1), NaN, 2])).toThrow(
      "The value at index 200 must be a finite number, got NaN.",
    );
    function* failing() {
      yield 3;
      throw new Error("lost");
    }
    expect(() => sketch.addAll(failing())).toThrow("lost");
    expect([sketch.count, sketch.sum]).toEqual([201, 203]);
  });

  test("lets an iterator use this sketch and others", () => {
    const values = streamOf("latencies", 1000);
    const [sketch, other] = [new QuantileSketch(), new QuantileSketch()];
    function* busy() {
      for (const value of values) {
        other.add(-value);
        sketch.add(value);
        yield value;
      }
    }
    sketch.addAll(busy());
    expect(sketch.equals(sketchOf([...values, ...values]))).toBe(true);
  });
});

describe("a refused call changes nothing", () => {
  test.each([
    [(sketch) => sketch.add(NaN), RangeError],
    [(sketch) => sketch.add(-Infinity, 2), RangeError],
    [(sketch) => sketch.add("5"), TypeError],
    [(sketch) => sketch.add(5n), TypeError],
    [(sketch) => sketch.add(null), TypeError],
    [(sketch) => sketch.add(5, -1), RangeError],
    [(sketch) => sketch.add(5, 1.5), RangeError],
    [(sketch) => sketch.add(5, 2 ** 53), RangeError],
    [(sketch) => sketch.add(5, "2"), TypeError],
    [(sketch) => sketch.quantile(99), "For 99%, pass 0.99."],
    [(sketch) => sketch.quantile(NaN), RangeError],
    [(sketch) => sketch.quantile("0.5"), TypeError],
    [(sketch) => sketch.rank(NaN), RangeError],
    [(sketch) => sketch.rank("1"), TypeError],
    [(sketch) => sketch.merge(sketch.toBytes()), "Expected a QuantileSketch"],
    [(sketch) => sketch.equals(undefined), TypeError],
    [(sketch) => sketch.merge(sketchOf([1], 0.02)), coded("PDS_INCOMPATIBLE", /0\.02 into one of 0\.01/)],
  ])("%s", (call, error) => {
    const sketch = sketchOf([1, 2]);
    if (error.asymmetricMatch) expect(thrownBy(() => call(sketch))).toEqual(error);
    else expect(() => call(sketch)).toThrow(error);
    expect(sketch.equals(sketchOf([1, 2]))).toBe(true);
  });

  test.each([0, 1, 127, 128, 300])("with room for %i more of 2^53 - 1", (room) => {
    const sketch = sketchOf(Array(200).fill(1));
    sketch.add(1, Number.MAX_SAFE_INTEGER - 200 - room);
    expect(thrownBy(() => sketch.addAll(Array(400).fill(1)))).toEqual(coded("PDS_FULL"));
    const before = sketch.toJSON();
    for (const call of [() => sketch.add(9), () => sketch.add(9, 2), () => sketch.merge(sketchOf([9]))]) {
      expect(thrownBy(call)).toEqual(coded("PDS_FULL"));
    }
    expect([sketch.count, sketch.toJSON()]).toEqual([Number.MAX_SAFE_INTEGER, before]);
  });
});

test("options are checked", () => {
  for (const relativeError of [0, 0.00009, NaN, -0.01, 51]) {
    expect(() => new QuantileSketch({ relativeError })).toThrow(RangeError);
  }
  expect(() => new QuantileSketch({ relativeError: 1 })).toThrow("For 1%, pass 0.01.");
  expect(() => new QuantileSketch({ relativeAccuracy: 0.01 })).toThrow("Unknown option");
  expect(() => new QuantileSketch(0.01)).toThrow(TypeError);
});

describe("merging", () => {
  const values = streamOf("sizes", 1000);

  test("twice, or with itself, counts twice", () => {
    const [sketch, twice] = [sketchOf(values), sketchOf([...values, ...values])];
    expect(new QuantileSketch().merge(sketch).merge(sketch).equals(twice)).toBe(true);
    expect(sketch.merge(sketch).equals(twice)).toBe(true);
  });

  test("and cloning share nothing", () => {
    const sketch = sketchOf(values);
    sketch.clone().add(1, 5);
    new QuantileSketch().merge(sketch).addAll(values);
    expect(sketch.merge(new QuantileSketch()).equals(sketchOf(values))).toBe(true);
    expect([sketch.equals(sketchOf(values.slice(1))), sketch.equals(sketchOf(values, 0.02))]).toEqual([false, false]);
  });

  test("takes a sketch of another build", async () => {
    vi.resetModules();
    const foreign = new (await import("../src")).QuantileSketch();
    foreign.addAll(values);
    expect(foreign).not.toBeInstanceOf(QuantileSketch);
    expect(new QuantileSketch().merge(foreign).equals(foreign)).toBe(true);
  });
});

describe("memory", () => {
  test("follows the values, not the distance between them", () => {
    expect(sketchOf([-1e300, 1e-300, 1e300], 0.0001).byteLength).toBeLessThan(200);
    const apart = Array.from({ length: 5000 }, (_, i) => [1e-300, 1, 1e300][i % 3]);
    expect(sketchOf(apart, 0.0001).byteLength).toBeLessThan(200);
    expect(sketchOf(streamOf("latencies", 100_000)).byteLength).toBeLessThan(6000);
  });

  test.each(["rising", "shuffled"])("stays within its bound while every bin fills, %s", (order) => {
    const scale = Scale.of(0.01);
    const top = scale.keyOf(Number.MAX_VALUE);
    const bins = 2 * top + 1;
    expect(bins).toBe(150_501);
    const sketch = new QuantileSketch();
    let [most, mostPerValue] = [0, 0];
    for (let i = 0; i < bins; i++) {
      sketch.add(scale.valueAt((order === "rising" ? i : (i * 7919) % bins) - top));
      most = Math.max(most, sketch.byteLength);
      mostPerValue = Math.max(mostPerValue, sketch.byteLength / sketch.count);
    }
    expect(most).toBeLessThan(3_000_000);
    expect(mostPerValue).toBeLessThanOrEqual(120);
  });
});
