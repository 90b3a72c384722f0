import { execFileSync } from "node:child_process";
import { xxhash64 } from "@pds/hash";
import { HyperLogLog } from "@pds/hyperloglog";
import { bundler } from "@pds/testing/bundle";
import { coded, expectDamageRefused, expectForgeriesHandled } from "@pds/testing/errors";
import { seeded } from "@pds/testing/random";
import { itemsOf, numbered, recorded } from "@pds/testing/vectors";
import fc from "fast-check";
import { expect, test } from "vitest";

const bundle = bundler();
fc.configureGlobal({ seed: 1 });

function sketchOf(items, options) {
  const sketch = new HyperLogLog(options);
  sketch.addAll(items);
  return sketch;
}

test("any registers come back", () => {
  const runs = fc.array(fc.tuple(fc.nat(2 ** 18), fc.oneof(fc.nat(6), fc.nat(3000)), fc.nat(61)), { maxLength: 40 });
  fc.assert(
    fc.property(fc.integer({ min: 4, max: 18 }), runs, (precision, stretches) => {
      const registers = new Uint8Array(2 ** precision);
      for (const [start, length, rank] of stretches) {
        registers.fill(rank % (66 - precision), start % registers.length, (start % registers.length) + length);
      }
      const loaded = HyperLogLog.fromBytes(HyperLogLog.fromRegisters(registers).toBytes());
      expect(Buffer.compare(loaded.registers(), registers)).toBe(0);
    }),
    { numRuns: 300 },
  );
});

test("ranks with Fibonacci frequencies, which give the longest codes, come back", () => {
  const ranks = [];
  for (let rank = 1, [a, b] = [1, 1]; rank <= 25; rank++, [a, b] = [b, a + b])
    for (let i = 0; i < a; i++) ranks.push(rank);
  const registers = new Uint8Array(2 ** 18);
  for (const [i, rank] of ranks.entries()) registers[(i * 7919) % 2 ** 18] = rank;
  expect(
    Buffer.compare(HyperLogLog.fromBytes(HyperLogLog.fromRegisters(registers).toBytes()).registers(), registers),
  ).toBe(0);
});

test("JSON and other hashers come back, and the input is copied", async () => {
  const hasher = await xxhash64(9n);
  const sketch = sketchOf(numbered("user", 5000), { hasher });
  expect(HyperLogLog.fromJSON(JSON.parse(JSON.stringify({ sketch })).sketch, { hasher }).equals(sketch)).toBe(true);
  const bytes = sketch.toBytes();
  expect(Buffer.isBuffer(bytes)).toBe(true);
  expect(() => HyperLogLog.fromBytes(bytes)).toThrow(coded("PDS_INCOMPATIBLE", /xxhash64/));
  const loaded = HyperLogLog.fromBytes(bytes, { hasher });
  bytes.fill(0);
  expect(loaded.equals(sketch)).toBe(true);
  expect(() => HyperLogLog.fromBytes(sketch.toJSON())).toThrow(/getBuffer/);
});

test("saved sizes: 32 bytes for one item, 6,400 for any number, and never 8 more than Redis", () => {
  for (const { items, value } of recorded("redis-hyperloglog").filter(({ items }) => items)) {
    const size = sketchOf(itemsOf(items)).toBytes().length;
    expect(size).toBeLessThanOrEqual(
      itemsOf(items).length === 1 ? 32 : Math.min(6400, Buffer.from(value, "base64").length + 8),
    );
  }
  const sketch = new HyperLogLog();
  for (let added = 0, step = 100; added < 2e6; added += step, step = Math.ceil(step * 1.2)) {
    sketch.addAll(new Uint32Array(step).map((_, i) => added + i));
    expect(sketch.toBytes().length).toBeLessThanOrEqual(6400);
  }
  const incompressible = HyperLogLog.fromRegisters(Uint8Array.from({ length: 16384 }, (_, i) => i % 52));
  expect(incompressible.toBytes().length).toBeLessThanOrEqual(12_304 + 8);
});

test.each([
  [30, 14],
  [3000, 9],
])("damage to %i saved items at precision %i is refused", (count, precision) => {
  const bytes = sketchOf(numbered("user", count), { precision }).toBytes();
  expectDamageRefused(bytes, HyperLogLog.fromBytes);
  expectForgeriesHandled(
    bytes,
    (forged) => HyperLogLog.fromRegisters(HyperLogLog.fromBytes(forged).registers()),
    seeded(1),
  );
});

test.each([
  [3, 250],
  [1000, 4500],
  [1100, 13_500],
  [3000, 13_500],
])("a sketch of %i items takes at most %i bytes of memory", async (count, limit) => {
  // Compiled code is counted too, and varies from run to run, so it must be spread over many small sketches.
  const program = await bundle.program(`import { HyperLogLog } from "@pds/hyperloglog";
    const lines = Buffer.from([...Array(${count}).keys()].join("\\n"));
    const used = () => { gc(); gc(); const { heapUsed, arrayBuffers } = process.memoryUsage(); return heapUsed + arrayBuffers; };
    const before = used();
    const kept = Array.from({ length: ${count < 1000 ? 10_000 : 2000} }, () => { const s = new HyperLogLog(); s.addLines(lines); s.count(); return s; });
    console.log((used() - before) / kept.length);`);
  const bytes = Number(execFileSync(process.execPath, ["--expose-gc", program], { encoding: "utf8" }));
  expect(bytes).toBeGreaterThan(50);
  expect(bytes).toBeLessThanOrEqual(limit);
});
