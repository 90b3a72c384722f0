import { GuavaBloomFilter, SparkBloomFilter } from "@pds/interop";
import { coded } from "@pds/testing/errors";
import { mostHits } from "@pds/testing/random";
import { numbered, recorded } from "@pds/testing/vectors";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Bits, CLEAR_SIGN, COMPLEMENT, MAX_WORDS, remainder } from "../src/filters/bits";
import { shapeFor } from "../src/filters/sizing";
import { fromBase64, javaItems } from "./recordings";

const FUNNELS = { stringUtf8: "string", long: "long", integer: "integer", byteArray: "bytes", unencodedChars: "chars" };

const guava = recorded("guava").map((recording) => ({
  ...recording,
  headerSize: 6,
  open: (bytes) => GuavaBloomFilter.fromBytes(bytes, { funnel: FUNNELS[recording.funnel] }),
  create: () =>
    new GuavaBloomFilter({
      capacity: recording.expectedInsertions,
      errorRate: recording.fpp,
      funnel: FUNNELS[recording.funnel],
    }),
}));
const spark = recorded("spark-bloom").map((recording) => ({
  ...recording,
  headerSize: recording.version === 1 ? 12 : 16,
  open: (bytes) => SparkBloomFilter.fromBytes(bytes),
  create: (version = recording.version) =>
    new SparkBloomFilter({
      capacity: recording.expectedNumItems,
      errorRate: recording.fpp,
      version,
      seed: recording.seed,
    }),
}));
const all = [...guava, ...spark];
const positionsOf = (answers) => answers.flatMap((answer, i) => (answer ? [i] : []));

describe.each(all.filter(({ bytes }) => bytes))("$source: $name", (recording) => {
  const bytes = fromBase64(recording.bytes);
  const parts = (recording.unionOf ?? [recording.items]).map(javaItems);

  test("reads with the recorded answers, and is written back as it was", () => {
    const filter = recording.open(bytes);
    expect(filter.hasEach(parts.flat())).not.toContain(false);
    expect(positionsOf(filter.hasEach(javaItems(recording.probes ?? [])))).toEqual(recording.present ?? []);
    expect(filter.toBytes()).toEqual(bytes);
  });

  test("is built byte for byte", () => {
    // The constructors offer neither Guava's legacy strategy nor Spark's size in bits, so those start from emptied bytes.
    const canCreate = recording.strategy !== 0 && recording.fpp !== undefined;
    const filters = parts.map((items) => {
      const filter = canCreate ? recording.create() : recording.open(Buffer.from(bytes).fill(0, recording.headerSize));
      filter.addAll(items);
      return filter;
    });
    expect(filters.reduce((union, filter) => union.merge(filter)).toBytes()).toEqual(bytes);
  });
});

// Memory that is never touched costs nothing, so these look only at the recorded bits, and do not copy the rest.
test.each(all.filter(({ setBits }) => setBits))("$source: $name sets the recorded bits", (recording) => {
  // Spark's version 1 is not made at this size, but one that Spark made is opened.
  const filter = recording.version === 1 ? Object.assign(recording.create(2), { version: 1 }) : recording.create();
  if (recording.strategy === 0) filter.strategy = 0;
  filter.addAll(javaItems(recording.items));
  const { bytes, hashes } = filter.bits;
  expect(recording.headerSize + bytes.length).toBe(recording.byteLength);
  expect(new Set(recording.setBits).size).toBe(hashes * recording.items.count);
  expect(recording.setBits.filter((bit) => !(bytes[Math.floor(bit / 8) ^ 7] & (1 << (bit % 8))))).toEqual([]);
  expect(positionsOf(filter.hasEach(javaItems(recording.probes)))).toEqual(recording.present);
});

test("filters are sized as by Guava 31.1", () => {
  for (const recording of recorded("guava", "sizing")) {
    const { hashes, words } = shapeFor(recording.expectedInsertions, recording.fpp);
    expect([hashes, words]).toEqual(recording["guava-31.1"]);
  }
});

test("the remainder of 57 bits equals BigInt's", () => {
  const divisors = fc.oneof(fc.integer({ min: 1, max: 100 }), fc.integer({ min: 1, max: MAX_WORDS }));
  const property = fc.property(fc.bigInt(0n, 2n ** 57n - 1n), divisors, fc.bigInt(-1n, 1n), (any, divisor, offset) => {
    const nearMultiple = BigInt.asUintN(57, any - (any % BigInt(divisor)) + offset);
    return [any, nearMultiple].every((value) =>
      Object.is(
        remainder(Number(value >> 32n), Number(BigInt.asIntN(32, value)), divisor),
        Number(value % BigInt(divisor)),
      ),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 20_000 });
});

test("both ways of probing in 64 bits set the bits that BigInt says, also where probes change sign", () => {
  const nearEdge = fc.bigInt(-(2n ** 35n), 2n ** 35n);
  const starts = fc.oneof(
    fc.bigInt(0n, 2n ** 64n - 1n),
    nearEdge,
    nearEdge.map((offset) => 2n ** 63n + offset),
  );
  const shapes = fc.record({ hashes: fc.integer({ min: 1, max: 12 }), words: fc.integer({ min: 1, max: 40 }) });
  const property = fc.property(starts, fc.integer(), shapes, (start, step, shape) => {
    const expected = Buffer.alloc(8 * shape.words);
    for (let i = 0; i < shape.hashes; i++) {
      const probe = BigInt.asIntN(64, start + BigInt(i * step));
      const bit = Number((probe < 0n ? ~probe : probe) % BigInt(64 * shape.words));
      expected[(bit >> 3) ^ 7] |= 1 << (bit & 7);
    }
    const halves = new Int32Array(BigInt64Array.of(start, BigInt(step)).buffer);
    const [plain, fast] = [new Bits(shape), new Bits(shape)];
    plain.probeLongs(halves, COMPLEMENT, true);
    fast.probeShortSteps(halves, true);
    return expected.equals(plain.bytes) && expected.equals(fast.bytes);
  });
  fc.assert(property, { seed: 1, numRuns: 5000 });
});

test("the last bit of the largest filter is reached", () => {
  const bits = new Bits({ hashes: 1, words: MAX_WORDS });
  bits.probeLongs(Int32Array.of(-1, 3, 0, 0), CLEAR_SIGN, true);
  expect(bits.bytes[8 * MAX_WORDS - 8]).toBe(0x80);
});

describe.each([
  ["Guava", GuavaBloomFilter, { funnel: "string" }],
  ["Spark version 1", SparkBloomFilter, {}],
  ["Spark version 2", SparkBloomFilter, { version: 2, seed: -5 }],
])("%s", (_, Filter, settings) => {
  const create = (options = {}) => new Filter({ capacity: 1000, ...settings, ...options });
  const open = (bytes) => Filter.fromBytes(bytes, settings);

  test("holds its items, and mistakes 3% of others for them", () => {
    const filter = create({ capacity: 20_000 });
    filter.addAll(numbered("in", 20_000));
    expect(filter.hasEach(numbered("in", 20_000))).not.toContain(false);
    const mistaken = positionsOf(filter.hasEach(numbered("out", 20_000))).length;
    expect(Math.abs(mistaken - 600)).toBeLessThan(mostHits(20_000, 0.03) - 600);
  });

  test("add and addAll say what was new, and has changes nothing", () => {
    const filter = create();
    expect([filter.has("a"), filter.add("a"), filter.add("a"), filter.has("a")]).toEqual([false, true, false, true]);
    expect(filter.addAll(new Set(["a", "b", "c"]))).toBe(2);
  });

  test("a bad item in a batch is named, and those before it are kept", () => {
    const filter = create();
    expect(() => filter.addAll(["kept", null, "after"])).toThrow(/index 1 .*got null/);
    expect(filter.hasEach(["kept", "after"])).toEqual([true, false]);
    expect(() => filter.hasEach(["a", "b", {}])).toThrow(/index 2/);
    expect(() => filter.addAll("abc")).toThrow(TypeError);
    expect(() => filter.hasEach("abc")).toThrow(TypeError);
  });

  test("an iterator may itself hash", () => {
    const [filter, other] = [create(), create()];
    filter.addAll(numbered("a", 50));
    function* items() {
      for (const item of numbered("a", 50)) {
        filter.has("something else");
        yield item;
      }
    }
    other.addAll(items());
    expect(other.toBytes()).toEqual(filter.toBytes());
  });

  test("opens an ArrayBuffer or a view, and shares no memory with it", () => {
    const filter = create();
    filter.add("a");
    const padded = Buffer.concat([Buffer.of(9), filter.toBytes()]);
    const opened = [open(padded.subarray(1)), open(Uint8Array.from(filter.toBytes()).buffer)];
    padded.fill(0);
    filter.toBytes().fill(0);
    expect([filter, ...opened].map((each) => each.has("a"))).toEqual([true, true, true]);
  });

  test("merges with itself and with another build's filter, and with nothing else", () => {
    const [filter, other] = [create(), create()];
    other.add("theirs");
    const foreign = { funnel: other.funnel, version: other.version, toBytes: () => other.toBytes() };
    expect(filter.merge(filter).merge(foreign).toBytes()).toEqual(other.toBytes());
    expect(() => filter.merge(create({ capacity: 2000 }))).toThrow(coded("PDS_INCOMPATIBLE", /14656 bits.*7360 bits/));
    for (const wrong of [null, {}, other.toBytes()]) expect(() => filter.merge(wrong)).toThrow(TypeError);
  });

  test("bad options are refused", () => {
    for (const options of [
      { capacity: -1 },
      { capacity: 1.5 },
      { errorRate: 0 },
      { errorRate: 1 },
      { capacity: 1e10 },
    ]) {
      expect(() => create(options)).toThrow(RangeError);
    }
    for (const options of [{ capacity: undefined }, { errorRate: null }, { fpp: 0.1 }]) {
      expect(() => create(options)).toThrow(TypeError);
    }
    expect(() => create({ errorRate: 3 })).toThrow(/pass 0.03/);
    expect(create({ capacity: 1, errorRate: 0.99 }).add("a")).toBe(true);
  });
});

test("filters that place items differently do not merge", () => {
  const guavaOf = (funnel) => new GuavaBloomFilter({ capacity: 10, funnel });
  const sparkOf = (options) => new SparkBloomFilter({ capacity: 10, ...options });
  const legacy = GuavaBloomFilter.fromBytes(guavaOf("long").toBytes().with(0, 0), { funnel: "long" });
  for (const [a, b, message] of [
    [guavaOf("long"), guavaOf("integer"), /"integer".*"long"/],
    [guavaOf("long"), legacy, /strategy 0.*strategy 1/],
    [sparkOf({}), sparkOf({ version: 2 }), /version 2.*version 1/],
    [sparkOf({ version: 2 }), sparkOf({ version: 2, seed: 1 }), /seed 1.*seed 0/],
  ]) {
    expect(() => a.merge(b)).toThrow(coded("PDS_INCOMPATIBLE", message));
  }
  expect(() => guavaOf("long").merge(sparkOf({}))).toThrow(/Expected a GuavaBloomFilter/);
  expect(() => sparkOf({}).merge(guavaOf("long"))).toThrow(/Expected a SparkBloomFilter/);
});

test("what a format cannot store is refused", () => {
  expect(() => new GuavaBloomFilter({ capacity: 1, errorRate: 1e-100, funnel: "long" })).toThrow(/allows 255/);
  expect(() => new SparkBloomFilter({ capacity: 1, seed: 7 })).toThrow(/Pass version: 2/);
  for (const options of [{ version: 3 }, { version: 2, seed: 2 ** 31 }, { capacity: 0 }]) {
    expect(() => new SparkBloomFilter({ capacity: 1, ...options })).toThrow(RangeError);
  }
});

test("the funnel is required", () => {
  const bytes = new GuavaBloomFilter({ capacity: 1, funnel: "long" }).toBytes();
  expect(() => new GuavaBloomFilter({ capacity: 1 })).toThrow(/funnel must be "string"/);
  expect(() => GuavaBloomFilter.fromBytes(bytes)).toThrow(/funnel/);
  expect(() => GuavaBloomFilter.fromBytes(bytes, {})).toThrow(/Guava does not store it/);
  expect(() => GuavaBloomFilter.fromBytes(bytes, { funnel: "toString" })).toThrow(RangeError);
});

test("a Spark filter of version 1 is not made larger than its probes reach", () => {
  const capacity = 224_044_922;
  expect(() => new SparkBloomFilter({ capacity, errorRate: 0.01 })).toThrow(/version: 2/);
  for (const options of [{ capacity, version: 2 }, { capacity: capacity - 1 }]) {
    expect(new SparkBloomFilter({ errorRate: 0.01, ...options }).add("a")).toBe(true);
  }
});
