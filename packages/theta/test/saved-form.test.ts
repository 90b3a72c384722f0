import { readFileSync } from "node:fs";
import { seal, varint } from "@pds/core";
import { murmur3 } from "@pds/hash";
import { coded, expectDamageRefused, expectForgeriesHandled, thrownBy } from "@pds/testing/errors";
import { seeded } from "@pds/testing/random";
import { numbered } from "@pds/testing/vectors";
import { expect, test } from "vitest";
import { ThetaSketch } from "../src";
import { range, sketchOf } from "./sketches";

const samples = JSON.parse(readFileSync(new URL("fixtures/format-1.json", import.meta.url), "utf8"));
const open = (bytes) => ThetaSketch.fromBytes(bytes);

test.each(samples)("the stored sample of $name opens, and is what it gives today", (sample) => {
  const hasher = sample.seed === undefined ? undefined : murmur3(BigInt(sample.seed));
  const options = { precision: sample.precision, hasher };
  const [all, taken] = [sample.items, sample.less ?? 0].map((count) => sketchOf(numbered("user", count), options));
  const sketch = ThetaSketch.difference(all, taken);
  expect(sketch.toJSON()).toBe(sample.saved);
  const opened = ThetaSketch.fromJSON(sample.saved, { hasher });
  expect([opened.equals(sketch), opened.count()]).toEqual([true, sample.count]);
});

test("a small sketch is small, and a full one opens whole", () => {
  const [none, one, full] = [0, 1, 300_000].map((count) => sketchOf(range(0, count)));
  expect([none.toBytes().length, one.toBytes().length, none.byteLength, one.byteLength]).toEqual([13, 22, 0, 16]);
  expect(full.toBytes().length).toBeLessThan(6.2 * 4096);
  expect(open(full.toBytes()).equals(full)).toBe(true);
});

test("damage is refused", () => {
  const bytes = sketchOf(range(0, 100), { precision: 4 }).toBytes();
  expectDamageRefused(bytes, open);
  expectForgeriesHandled(bytes, open, seeded("forgeries"));
});

const hash = (high, low) => [...varint(high), low, 0, 0, 0];

test.each([
  ["precision", [27, 0]],
  ["theta", [0x8c, ...hash(0, 0), 0]],
  ["count", [26, ...varint(2 ** 26)]],
  ["count", [4, 17, ...Array(17).fill(hash(1, 0)).flat()]],
  ["order", [12, 2, ...hash(5, 1), ...hash(0, 1)]],
  ["hash", [12, 2, ...hash(2 ** 30, 1), ...hash(2 ** 30, 1)]],
  ["hash", [0x8c, ...hash(5, 1), 1, ...hash(5, 1)]],
  ["length", [12, 0, 0]],
])("a bad %s is refused", (what, payload) => {
  const bytes = seal("ThetaSketch", murmur3(9001n), [payload]);
  expect(thrownBy(() => open(bytes))).toEqual(coded("PDS_CORRUPT", new RegExp(`bad ${what}`)));
});

test("another hasher is refused by name", () => {
  const bytes = sketchOf(["a"], { hasher: murmur3() }).toBytes();
  expect(thrownBy(() => open(bytes))).toEqual(coded("PDS_INCOMPATIBLE", /saved with murmur3\(0x0n\)/));
});
