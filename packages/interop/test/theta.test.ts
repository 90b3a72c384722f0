import { murmur3, murmur64a } from "@pds/hash";
import { HyperLogLog } from "@pds/hyperloglog";
import { decodeDataSketchesTheta, encodeDataSketchesTheta, int64 } from "@pds/interop";
import { coded } from "@pds/testing/errors";
import { recorded } from "@pds/testing/vectors";
import { ThetaSketch } from "@pds/theta";
import { expect, test } from "vitest";
import { filled, fromBase64, hex, javaItems } from "./recordings";

const recordings = recorded("theta");
const imagesOf = ({ bytes, compressed, stored }) => [bytes, compressed, stored].filter(Boolean).map(fromBase64);
const open = (bytes, options) => ThetaSketch.fromEntries(decodeDataSketchesTheta(bytes, options));

/** The share of a normal distribution within two deviations. */
const TWO_DEVIATIONS = 0.9545;

test.each(recordings)("$name, from $source, opens with its count and bounds", (recording) => {
  const { seed, estimate, roundedEstimate = Math.round(estimate), retained, theta, bounds2 } = recording;
  const [sketch, ...others] = imagesOf(recording).map((image) => open(image, { seed }));
  for (const other of others) expect(other.equals(sketch)).toBe(true);
  expect(sketch.count()).toBe(roundedEstimate);
  if (!bounds2) return;
  expect([sketch.entries().hashes.length, sketch.entries().theta]).toEqual([retained, BigInt(theta)]);
  // The library approximates the binomial's bounds, to within what one hash stands for.
  const oneHash = 2 ** 63 / Number(theta);
  const { lower, upper } = sketch.bounds(TWO_DEVIATIONS);
  expect(Math.abs(lower - bounds2[0])).toBeLessThanOrEqual(Math.ceil(oneHash));
  expect(Math.abs(upper - bounds2[1])).toBeLessThanOrEqual(Math.ceil(oneHash));
  if (recording.bytes && recording.source.includes("java")) {
    expect(encodeDataSketchesTheta(sketch)).toEqual(fromBase64(recording.bytes));
  }
});

function built({ op, of, lgK, items, seed = 9001 }) {
  const sketches = of?.map(built);
  if (op === "intersection") return ThetaSketch.intersection(sketches);
  if (op === "difference") return ThetaSketch.difference(...sketches);
  const sketch = new ThetaSketch({ precision: lgK, hasher: murmur3(BigInt(seed)) });
  if (op === "union") return sketches.reduce((union, each) => union.merge(each), sketch);
  // The libraries hash an integer's bytes, and skip what is empty.
  const data = javaItems(items).map((item) => (item.length === undefined ? int64(item) : item));
  return filled(
    sketch,
    data.filter((item) => item.length > 0),
  );
}

// We always trim to 2^lgK, and never sample.
const expressible = recordings.filter(({ p, op, trim, retained, lgK }) => !p && (op || trim || retained <= 2 ** lgK));

test.each(expressible)("$name, from $source, is what the same items give here", (recording) => {
  const theirs = open(imagesOf(recording)[0], { seed: recording.seed });
  expect(encodeDataSketchesTheta(built(recording))).toEqual(encodeDataSketchesTheta(theirs));
});

test("unordered hashes are sorted, and more than 2^12 are all kept", () => {
  const sketch = filled(
    new ThetaSketch({ precision: 13 }),
    new Uint32Array(20_000).map((_, i) => i),
  );
  const bytes = new Uint8Array(encodeDataSketchesTheta(sketch));
  new BigUint64Array(bytes.buffer, 24).reverse();
  expect(() => open(bytes)).toThrow(coded("PDS_CORRUPT", /order/));
  expect(open(bytes.with(5, 0x0a)).equals(sketch)).toBe(true);
});

test("the seed must be given, signed or not, and the hash must be murmur3", () => {
  const sketch = filled(new ThetaSketch({ hasher: murmur3(2n ** 64n - 5n) }), ["a"]);
  const bytes = encodeDataSketchesTheta(sketch);
  expect(() => open(bytes)).toThrow(coded("PDS_INCOMPATIBLE", /seed 9001/));
  expect(open(bytes, { seed: -5 }).equals(sketch)).toBe(true);
  expect(() => open(bytes, { seed: 0.5 })).toThrow(RangeError);
  const other = new ThetaSketch({ hasher: murmur64a() });
  expect(() => encodeDataSketchesTheta(other)).toThrow(coded("PDS_INCOMPATIBLE", /murmur64a/));
  for (const value of [new HyperLogLog(), [], null])
    expect(() => encodeDataSketchesTheta(value)).toThrow(/ThetaSketch/);
});

test("the hash 0, which the libraries cannot hold, is not written", () => {
  const sketch = filled(new ThetaSketch({ hasher: murmur3() }), ["", "a"]);
  expect(open(encodeDataSketchesTheta(sketch), { seed: 0 }).count()).toBe(1);
});

test("a compressed sketch of 2^26 hashes is refused at its first gap of 0", () => {
  const bytes = Buffer.concat([hex("01 04 03 0104 1a cc93 00000004"), Buffer.alloc(2 ** 23)]);
  expect(() => decodeDataSketchesTheta(bytes)).toThrow(coded("PDS_CORRUPT", /a gap is 0/));
});

test.each([
  ["02 03 03 0000 1a cc93 ffffffff 00000000", "PDS_CORRUPT", /count/],
  ["02 03 03 0000 1a cc93 00000004 00000000", "PDS_CORRUPT", /length/],
  ["01 04 03 0104 1a cc93 00000004 ff", "PDS_CORRUPT", /length/],
  ["01 04 03 0004 1a cc93 00000004", "PDS_CORRUPT", /width/],
  ["01 04 03 0801 1a cc93 02 0100", "PDS_CORRUPT", /order/],
  ["02 04 03 0801 1a cc93 0500000000000000 01 05", "PDS_CORRUPT", /order/],
  ["03 03 03 0000 1a cc93 00000000 00000000 0000000000000000", "PDS_CORRUPT", /theta/],
  ["02 03 03 0000 1e cc93 01000000 00000000 0100000000000000", "PDS_CORRUPT", /flags/],
  ["01 02 03 0000 1e cc93", "PDS_UNSUPPORTED_VERSION", /version 2/],
  ["c3 03 02 0c05 04 cc93", "PDS_INCOMPATIBLE", /compact\(\)/],
])("%s is %s", (digits, code, message) => {
  expect(() => decodeDataSketchesTheta(hex(digits))).toThrow(coded(code, message));
});
