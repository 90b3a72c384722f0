import { HyperLogLog } from "@pds/hyperloglog";
import { DataSketchesHll, decodePostgresHll, GuavaBloomFilter, SparkBloomFilter } from "@pds/interop";
import { coded, thrownBy } from "@pds/testing/errors";
import { recorded } from "@pds/testing/vectors";
import { describe, expect, test } from "vitest";
import { DECODERS } from "./decoders";
import { fromBase64, hex } from "./recordings";

const OTHERS = [
  ...DECODERS.filter(({ hasHeader = true }) => hasHeader).map(({ name, samples }) => [name, samples]),
  ["pds structure", [new HyperLogLog().toBytes()]],
  ["Redis HyperLogLog", [fromBase64("SFlMTAEAAAAAAAAAAAAAgGcWgFjn")]],
  ["serialized Java object", [hex("aced0005 7372002d 636f6d2e 676f6f67")]],
  ["hexadecimal text", [Buffer.from("\\x118b7f")]],
];

describe.each(DECODERS)("$name", ({ name, open, samples }) => {
  test.each(OTHERS.filter(([other]) => other !== name))("names %s", (other, values) => {
    expect(values.length).toBeGreaterThan(0);
    for (const value of values)
      expect(() => open(value)).toThrow(coded("PDS_INCOMPATIBLE", RegExp(`like .*${other}.*, not`)));
  });

  test("refuses a value with a byte too many or too few", () => {
    // PostgreSQL's SPARSE has no length of its own: without its last byte it may be a whole number of entries.
    for (const sample of samples.filter((bytes) => bytes[0] !== 0x13)) {
      expect(() => open(sample.subarray(0, -1))).toThrow(coded("PDS_CORRUPT"));
      expect(() => open(Buffer.concat([sample, Buffer.of(0)]))).toThrow(coded("PDS_CORRUPT"));
    }
    expect(() => open(Buffer.alloc(0))).toThrow(coded("PDS_CORRUPT"));
  });

  test("takes text for no later version, and says to decode base64", () => {
    for (const text of [samples[0].toString("base64"), "<html>\r\n<h1>404 Not Found</h1>"]) {
      expect(() => open(Buffer.from(text))).toThrow(coded("PDS_CORRUPT", /looks like text.*base64/));
    }
  });

  test("refuses what is not bytes", () => {
    for (const value of [null, undefined, 42, [...samples[0]]]) expect(() => open(value)).toThrow(TypeError);
  });
});

test("a later version is named", () => {
  for (const [open, message] of [
    [() => GuavaBloomFilter.fromBytes(hex("02 01 00000001 0000000000000000"), { funnel: "long" }), /strategy 2/],
    [() => SparkBloomFilter.fromBytes(hex("00000003 00000001 00000001 0000000000000000")), /version 3/],
    [() => DataSketchesHll.fromBytes(hex("02 02 07 0c 03 0c 00 08")), /version 2/],
    [() => decodePostgresHll("\\x218b7f"), /version 2/],
  ]) {
    expect(open).toThrow(coded("PDS_UNSUPPORTED_VERSION", message));
  }
});

test("bytes with nothing of a Guava filter are not taken for a later strategy", () => {
  const gzipped = hex("1f8b0800 00000000 00036364 67606060 02000000");
  expect(() => GuavaBloomFilter.fromBytes(gzipped, { funnel: "long" })).toThrow(coded("PDS_CORRUPT", /strategy/));
});

test("what is valid there and of no use here is named", () => {
  expect(() => decodePostgresHll("\\x108b7f")).toThrow(coded("PDS_INCOMPATIBLE", /UNDEFINED/));
  expect(() => decodePostgresHll("\\x11837f")).toThrow(coded("PDS_INCOMPATIBLE", /log2m 3/));
});

test.each([
  ["00000001 00000001 7fffffff 0000000000000000", /length/],
  ["00000001 00000001 00000000", /number of words/],
  ["00000001 00000001 ffffffff 0000000000000000", /number of words/],
  ["00000001 00000000 00000001 0000000000000000", /hash functions/],
  ["00000001 7fffffff 00000001 0000000000000000", /hash functions/],
  ["00000002 00000001 00000000", /header/],
])("the filter %s is corrupt", (digits, message) => {
  expect(() => SparkBloomFilter.fromBytes(hex(digits))).toThrow(coded("PDS_CORRUPT", message));
});

test.each([
  ["118b7f", /hexadecimal/],
  ["\\x118b7", /hexadecimal/],
  ["\\x118b7g", /hexadecimal/],
  ["\\021\\213\\177", /bytea_output/],
  ["\\x158b7f", /type/],
  ["\\x119f7f", /log2m/],
  ["\\x11eb7f", /regwidth/],
  ["\\x118bff", /expthresh/],
  ["\\x128b7f00000000000000020000000000000001", /order/],
  ["\\x128b7f00000000000000010000000000000001", /order/],
  ["\\x128b4100000000000000010000000000000002", /number of hashes/],
  ["\\x138b7f00410021", /order/],
  ["\\x138b7f0040", /register/],
  ["\\x138b7f004100", /padding/],
  ["\\x138a7f0043", /padding/],
  [`\\x14a47f${"ff".repeat(12)}`, /register/],
])("the PostgreSQL value %s is corrupt", (text, message) => {
  expect(() => decodePostgresHll(text)).toThrow(coded("PDS_CORRUPT", message));
});

test.each([
  ["02 01 07 03 03 0c 00 08", /lgK/],
  ["02 01 07 16 03 0c 00 08", /lgK/],
  ["02 01 07 0c 03 0d 00 08", /flags/],
  ["02 01 07 0c 03 2c 00 08", /flags/],
  ["02 01 07 0c 03 0c 00 0c", /type/],
  ["02 01 07 0c 03 0c 01 08 01000004", /empty/],
  ["02 01 07 0c 03 08 01 08 01000000", /coupon/],
  ["02 01 07 0c 03 08 02 08 01000004 01000004", /repeated/],
  ["03 01 07 15 05 08 00 09 ffffff7f", /number of coupons/],
  ["03 01 07 15 1f 00 00 09 08000000", /table size/],
])("the DataSketches image %s is corrupt", (digits, message) => {
  expect(() => DataSketchesHll.fromBytes(hex(digits))).toThrow(coded("PDS_CORRUPT", message));
});

describe("a DataSketches image with registers", () => {
  const imageOf = (name) => fromBase64(recorded("datasketches").find((each) => each.name === name).compact);

  test.each(["HLL_4 exceptions", "rank 36 in HLL_4", "rank 36 in HLL_6", "rank 36 in HLL_8"])(
    "%s is refused if any bit after its estimate flips",
    (name) => {
      const image = imageOf(name);
      // HLL_6 ends in a byte that holds nothing.
      const end = image.length - Number(name.endsWith("HLL_6"));
      const codes = new Set();
      for (let bit = 8 * 16; bit < 8 * end; bit++) {
        const damaged = image.with(bit >> 3, image[bit >> 3] ^ (1 << (bit & 7)));
        // A sum of -0 is as good as one of 0.
        if (bit !== 8 * 32 - 1) codes.add(thrownBy(() => DataSketchesHll.fromBytes(damaged))?.code);
      }
      expect(codes).toEqual(new Set(["PDS_CORRUPT"]));
    },
  );

  test.each([Number.NaN, Infinity, -5000, 0, 1e9])("is refused with the estimate %d", (estimate) => {
    const image = imageOf("5000 strings HLL_8");
    image.writeDoubleLE(estimate, 8);
    expect(() => DataSketchesHll.fromBytes(image)).toThrow(coded("PDS_CORRUPT", /estimate/));
  });
});
