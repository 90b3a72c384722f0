import { seeded } from "@pds/testing/random";
import { describe, expect, test } from "vitest";
import { QuantileSketch } from "../src";
import { Scale } from "../src/scale";
import { errorOf, mergedOf, permilleOf, STREAMS, sketchOf, streamOf } from "./streams";

const ERRORS = [0.0001, 0.001, 0.01, 0.05, 0.2, 1 / 3, Math.SQRT2 - 1, 0.5];

function countUpTo(sorted, value) {
  const above = sorted.findIndex((other) => other > value);
  return above < 0 ? sorted.length : above;
}

describe.each(STREAMS)("on %s", (name) => {
  const values = streamOf(name, 3000);
  const sorted = Float64Array.from(values).sort();

  test.each([0.0001, 0.01, 0.2, 0.5])("quantiles are within %d, and ten merged sketches are the same", (allowed) => {
    const [single, merged] = [sketchOf(values, allowed), mergedOf(values, allowed)];
    expect(merged.toJSON()).toBe(single.toJSON());
    for (const sketch of [single, merged]) {
      const errors = Array.from({ length: 201 }, (_, step) =>
        errorOf(sketch.quantile(step / 200), permilleOf(sorted, 5 * step)),
      );
      expect(Math.max(...errors)).toBeLessThanOrEqual(allowed);
    }
  });

  test.each([0.01, 0.3])("a rank counts all up to its value, and none two steps of %d above", (allowed) => {
    const sketch = mergedOf(values, allowed);
    const probes = values.slice(0, 100).flatMap((value) => [value, value * (1 - allowed / 2), -value]);
    const broken = probes.filter((value) => {
      const high = value * (1 + allowed) ** (value > 0 ? 2 : -2);
      const seen = Math.round(sketch.rank(value) * values.length);
      return seen < countUpTo(sorted, value) || seen > countUpTo(sorted, high);
    });
    expect(broken).toEqual([]);
  });

  test("the rank of a quantile takes that quantile in", () => {
    const sketch = sketchOf(values);
    for (let q = 0.01; q < 1; q += 0.02) expect(sketch.rank(sketch.quantile(q))).toBeGreaterThanOrEqual(q);
  });
});

describe("the scale", () => {
  const random = seeded("errors");
  const others = Array.from({ length: 40 }, () => 0.002 * 250 ** random.fraction());

  /** Each side of every place in the doubling from 1 where the key changes, found by bisection. */
  function edgesOf(scale) {
    const edges = [1];
    for (let key = scale.keyOf(1); key < scale.keyOf(2); key++) {
      let [low, high] = [1, 2];
      while (high - low > Number.EPSILON) {
        const middle = (low + high) / 2;
        if (scale.keyOf(middle) <= key) low = middle;
        else high = middle;
      }
      edges.push(low, high);
    }
    return edges.slice(0, -1);
  }

  test.each([...ERRORS, ...others])("keeps %d at every edge, and wastes none of it", (allowed) => {
    const scale = Scale.of(allowed);
    const edges = edgesOf(scale);
    const magnitudes = [2 ** 1023, 1, 2 ** -1022, 2 ** -1023, 2 ** -1050, 2 ** -1062];
    const tiny = Array.from({ length: 3000 }, (_, i) => (i + 1) * Number.MIN_VALUE);
    const values = [...magnitudes.flatMap((magnitude) => edges.map((edge) => edge * magnitude)), ...tiny];
    const signed = Float64Array.from([0, -0, ...values, ...values.map((value) => -value)]).sort();
    expect(signed.at(-1)).toBe(Number.MAX_VALUE);

    const keys = Int32Array.from(signed, (value) => scale.keyOf(value));
    const worst = signed.reduce((most, value, i) => Math.max(most, errorOf(scale.valueAt(keys[i]), value)), 0);
    expect(worst).toBeLessThanOrEqual(allowed);
    expect(worst).toBeGreaterThan(0.97 * allowed);
    expect(keys.every((key, i) => i === 0 || key >= keys[i - 1])).toBe(true);
  });
});

test("the ends are exact, and no answer lies beyond them", () => {
  const sketch = sketchOf([100.1, 100.2, 100.3, 100.4]);
  expect([0, 1].map((q) => sketch.quantile(q))).toEqual([100.1, 100.4]);
  expect(sketchOf([7, 7, 7]).quantile(0.5)).toBe(7);
  expect([-Infinity, 100, 100.4, Infinity].map((value) => sketch.rank(value))).toEqual([0, 0, 1, 1]);
});

test("-0 is 0", () => {
  const sketch = sketchOf(Array(300).fill(-0));
  expect([sketch.min, sketch.max, sketch.sum, sketch.mean, sketch.quantile(0.5)]).toEqual([0, 0, 0, 0, 0]);
  expect(sketch.toJSON()).toBe(sketchOf(Array(300).fill(0)).toJSON());
  expect([sketchOf([-1, -0, 1]).quantile(0.5), sketchOf([-1, 0, 0, 1]).rank(-0)]).toEqual([0, 0.75]);
});

test("a quantile turns at the right value among 2^53 - 1", () => {
  const sketch = new QuantileSketch();
  sketch.add(10, 2 ** 52 - 1);
  sketch.add(20);
  sketch.add(30, 2 ** 52 - 1);
  for (const each of [sketch, QuantileSketch.fromBytes(sketch.toBytes())]) {
    expect([0.5 - 2 ** -53, 0.5, 0.5 + 2 ** -52].map((q) => Math.round(each.quantile(q)))).toEqual([10, 20, 30]);
    expect(each.count).toBe(Number.MAX_SAFE_INTEGER);
  }
});
