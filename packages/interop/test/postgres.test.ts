import { murmur3, murmur64a, xxhash64 } from "@pds/hash";
import { HyperLogLog } from "@pds/hyperloglog";
import { decodePostgresHll, encodePostgresHll } from "@pds/interop";
import { coded } from "@pds/testing/errors";
import { numbered, recorded } from "@pds/testing/vectors";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { fromBase64, javaItems, postgresItems } from "./recordings";

function sketchOf(items, precision = 11, hasher = murmur3()) {
  const sketch = new HyperLogLog({ precision, hasher });
  sketch.addAll(items);
  return sketch;
}

function recordedSketch({ items, unionOf, log2m, seed = 0 }) {
  const hasher = murmur3(BigInt(seed >>> 0));
  if (items?.type !== "hash") return sketchOf(postgresItems(unionOf ?? items), log2m, hasher);
  const sketch = sketchOf([], log2m, hasher);
  for (const hash of javaItems(items)) sketch.state.addHash(...new Int32Array(BigInt64Array.of(BigInt(hash)).buffer));
  return sketch;
}

describe.each(recorded("postgresql-hll"))("$name", (recording) => {
  const { log2m, regwidth, expthresh, sparseon, mode } = recording;
  const bytes = fromBase64(recording.bytes);

  test(`${mode} has the registers of the same items here, and is built from them`, () => {
    const sketch = recordedSketch(recording);
    const asStored = (rank) => (rank === 65 - log2m ? 0 : Math.min(rank, 2 ** regwidth - 1));
    const expected = mode === "EXPLICIT" ? sketch.registers() : sketch.registers().map(asStored);
    expect(Buffer.from(decodePostgresHll(bytes)).equals(expected)).toBe(true);
    expect(Buffer.from(decodePostgresHll(`\\x${bytes.toString("hex")}`)).equals(expected)).toBe(true);

    // Registers cannot give whole hashes back, so for EXPLICIT only the parameters are the same.
    const compared = (value) => (mode === "EXPLICIT" ? value.subarray(1, 3) : value);
    const encoded = encodePostgresHll(sketch, { regwidth, expthresh, sparseon: sparseon === 1 });
    expect(compared(encoded)).toEqual(compared(bytes));
  });
});

test("registers of any width come back, up to that width's highest rank", () => {
  const options = fc.record({ regwidth: fc.integer({ min: 1, max: 7 }), sparseon: fc.boolean() });
  const property = fc.property(
    fc.integer({ min: 4, max: 10 }),
    fc.oneof(fc.nat(6), fc.nat(900)),
    fc.nat(),
    options,
    (precision, count, first, given) => {
      const sketch = sketchOf(numbered("user", count, first), precision);
      const capped = sketch.registers().map((rank) => Math.min(rank, 2 ** given.regwidth - 1));
      expect(Buffer.from(decodePostgresHll(encodePostgresHll(sketch, given))).equals(capped)).toBe(true);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("the empty string does not empty its register in a large sketch", () => {
  const without = sketchOf(numbered("user", 100_000));
  const lowest = Math.min(...without.registers().subarray(1));
  expect(lowest).toBeGreaterThan(0);
  const sketch = without.clone();
  sketch.add("");
  expect(decodePostgresHll(encodePostgresHll(sketch))).toEqual(without.registers().with(0, lowest));
});

test("only murmur3 is encoded, under any seed", async () => {
  expect(encodePostgresHll(sketchOf([], 11, murmur3(123n)))).toEqual(Buffer.from("118b7f", "hex"));
  for (const hasher of [murmur64a(), murmur64a(0n), await xxhash64()]) {
    expect(() => encodePostgresHll(sketchOf([], 11, hasher))).toThrow(
      coded("PDS_INCOMPATIBLE", /second time.*murmur3\(\)/),
    );
  }
});

test("what the server would refuse is refused", () => {
  const sketch = sketchOf(["a"]);
  expect(() => encodePostgresHll(sketchOf([], 18))).toThrow(coded("PDS_INCOMPATIBLE", /at most 17/));
  for (const options of [
    { regwidth: 0 },
    { regwidth: 8 },
    { expthresh: 3 },
    { expthresh: -2 },
    { expthresh: 16_384 },
    { expthresh: 0.5 },
  ]) {
    expect(() => encodePostgresHll(sketch, options)).toThrow(RangeError);
  }
  for (const options of [{ sparseon: 1 }, { log2m: 11 }])
    expect(() => encodePostgresHll(sketch, options)).toThrow(TypeError);
  for (const wrong of [null, sketch.registers()]) expect(() => encodePostgresHll(wrong)).toThrow(TypeError);
  for (const registers of [new Uint8Array(17), new Uint8Array(16).fill(62), Array(16).fill(0)]) {
    expect(() => encodePostgresHll({ precision: 4, hasher: murmur3(), registers: () => registers })).toThrow(
      RangeError,
    );
  }
});

test("registers carry their hasher, so a returning visitor counts once", () => {
  const visitors = numbered("user", 5000);
  const sketch = sketchOf(visitors);
  const decoded = decodePostgresHll(encodePostgresHll(sketch));
  for (const registers of [decoded, sketch.registers()]) {
    const opened = HyperLogLog.fromRegisters(registers);
    expect([opened.addAll(visitors), opened.count()]).toEqual([false, sketch.count()]);
    expect(() => HyperLogLog.fromRegisters(registers, { hasher: murmur64a() })).toThrow(coded("PDS_INCOMPATIBLE"));
  }
  expect(HyperLogLog.fromRegisters(decoded, { hasher: murmur3(123n) }).hasher.seed).toBe(123n);
});
