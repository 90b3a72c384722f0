import { ClickHouseHll } from "@pds/interop";
import { coded } from "@pds/testing/errors";
import { numbered, recorded } from "@pds/testing/vectors";
import { expect, test } from "vitest";
import { filled, fromBase64, hex, isOfStrings, javaItems, sha256 } from "./recordings";

const recordings = recorded("clickhouse");
const optionsOf = ({ k, items, unionOf }) => ({
  type: isOfStrings(items ?? unionOf) ? "string" : "integer",
  precision: k,
});
const isSupported = (recording) => recording.function === "uniqCombined64" || optionsOf(recording).type === "string";

/** The server lists keys in any order. */
function sorted(bytes) {
  if (bytes[0] === 3) return bytes;
  const headerSize = bytes.length % 8;
  const keys = new BigUint64Array(new Uint8Array(bytes.subarray(headerSize)).buffer).sort();
  return Buffer.concat([bytes.subarray(0, headerSize), new Uint8Array(keys.buffer)]);
}

test.each(recordings.filter(isSupported))("$name has the recorded bytes and count", (recording) => {
  const options = optionsOf(recording);
  const built = (items) => filled(new ClickHouseHll(options), javaItems(items));
  const sketch = recording.unionOf ? ClickHouseHll.union(recording.unionOf.map(built)) : built(recording.items);
  const theirs = recording.bytes ? fromBase64(recording.bytes) : sketch.toBytes();
  const digest = recording.sha256 ?? sha256(sorted(theirs));
  const opened = ClickHouseHll.fromBytes(theirs, options);
  const nullable = ClickHouseHll.fromBytes(Buffer.concat([hex("01"), theirs]), { ...options, nullable: true });
  // Two estimators of the same registers are closer to each other than either's standard error.
  const tolerance = recording.usesTables ? (1.04 / 2 ** (17 / 2)) * recording.estimate : 0;
  for (const each of [sketch, opened, nullable, ClickHouseHll.fromJSON(sketch.toJSON(), options)]) {
    expect(sha256(each.toBytes())).toBe(digest);
    expect(Math.abs(each.count() - recording.estimate)).toBeLessThanOrEqual(tolerance);
  }
});

test.each(recordings.filter((each) => !isSupported(each) && each.bytes))("$name is refused", (recording) => {
  const open = () => ClickHouseHll.fromJSON(recording.bytes, optionsOf(recording));
  expect(open).toThrow(coded("PDS_INCOMPATIBLE", /32-bit.*Only uniqCombined64/));
});

const options = { type: "string", precision: 12 };
const sketchOf = (count) => filled(new ClickHouseHll(options), numbered("user", count));

test.each([0, 1, 2, 17, 128, 1000])("a state of %d items is refused under the wrong nullable", (count) => {
  const bytes = sketchOf(count).toBytes();
  const flagged = Buffer.concat([hex("01"), bytes]);
  expect(() => ClickHouseHll.fromBytes(flagged, options)).toThrow(coded("PDS_INCOMPATIBLE", /nullable: true/));
  expect(() => ClickHouseHll.fromBytes(bytes, { ...options, nullable: true })).toThrow(
    coded("PDS_INCOMPATIBLE", /Leave out nullable/),
  );
});

test("a uniqTheta state is named", () => {
  const open = () => ClickHouseHll.fromBytes(hex("10 01030300001acc93 17c11d528507017b"), options);
  expect(open).toThrow(coded("PDS_INCOMPATIBLE", /uniqTheta.*Only uniqCombined64/));
});

test("a Nullable column with no values is empty", () => {
  expect(ClickHouseHll.fromBytes(hex("00"), { ...options, nullable: true }).count()).toBe(0);
  expect(() => ClickHouseHll.fromBytes(hex("00"), options)).toThrow(coded("PDS_INCOMPATIBLE", /nullable: true/));
});

test("registers tell their precision, and are held to their histogram", () => {
  const bytes = sketchOf(1000).toBytes();
  expect(() => ClickHouseHll.fromBytes(bytes, { type: "string" })).toThrow(coded("PDS_INCOMPATIBLE", /precision: 12/));
  for (const at of [1, 3072, 3073, 3288, 3290]) {
    const damaged = bytes.with(at, bytes[at] ^ 4);
    expect(() => ClickHouseHll.fromBytes(damaged, options)).toThrow(coded("PDS_CORRUPT", /histogram/));
  }
});

test("a longer list than today's opens whole, and a repeat ends a full one", () => {
  const long = filled(new ClickHouseHll({ type: "string" }), numbered("user", 300));
  expect(ClickHouseHll.fromBytes(long.toBytes(), options).toJSON()).toBe(long.toJSON());
  expect(filled(sketchOf(127), ["user0"]).toBytes()[0]).toBe(2);
  expect(filled(sketchOf(128), ["user0"]).toBytes()[0]).toBe(3);
});

test("keys that share a half are told apart", () => {
  const bytes = hex("0103 0100000001000000 0200000001000000 0100000002000000");
  const sketch = ClickHouseHll.fromBytes(bytes, options);
  expect(ClickHouseHll.union([sketch, sketch]).toBytes()).toEqual(bytes);
});

test("a full list whose keys all share their low half opens whole, and a repeat among them is seen", () => {
  const keys = BigUint64Array.from({ length: 2 ** 15 }, (_, i) => BigInt(i) << 32n);
  const stateOf = (list) => Buffer.concat([hex("02 808002"), new Uint8Array(list.buffer)]);
  const open = (list) => ClickHouseHll.fromBytes(stateOf(list), { type: "string", precision: 20 });
  expect(sha256(open(keys.toReversed()).toBytes())).toBe(sha256(stateOf(keys)));
  expect(() => open(keys.with(9, keys[5]))).toThrow(coded("PDS_CORRUPT", /repeats/));
});

test.each([
  ["02 ffffffff0f 0000000000000000", /form or length/],
  ["04 00 00", /form or length/],
  [`01 11 ${"00".repeat(8 * 17)}`, /form or length/],
  [`01 02 ${"77".repeat(16)}`, /repeats/],
])("%s is corrupt, and what is supported is named", (digits, message) => {
  const open = () => ClickHouseHll.fromBytes(hex(digits), options);
  expect(open).toThrow(coded("PDS_CORRUPT", message));
  expect(open).toThrow(/Only uniqCombined64/);
});

test("only states of one type and precision unite, from any build", () => {
  const sketch = sketchOf(3);
  for (const other of [{ type: "string" }, { type: "integer", precision: 12 }]) {
    expect(() => ClickHouseHll.union([sketch, new ClickHouseHll(other)])).toThrow(coded("PDS_INCOMPATIBLE"));
  }
  expect(ClickHouseHll.union([sketch, { ...options, toBytes: () => sketchOf(5).toBytes() }]).count()).toBe(5);
});

test.each([
  [() => new ClickHouseHll({ type: "int64" }), RangeError, /"string" or "integer"/],
  [() => new ClickHouseHll({ type: "string", precision: 21 }), RangeError, /12 to 20/],
  [() => ClickHouseHll.fromBytes(hex("0100")), TypeError, /type, precision, nullable/],
  [() => sketchOf(0).addAll(["a", 42]), TypeError, /index 1/],
  [() => new ClickHouseHll({ type: "integer" }).add("42"), TypeError, /Int64/],
  [() => new ClickHouseHll({ type: "integer" }).add(2n ** 64n), RangeError, /UInt64/],
  [() => new ClickHouseHll({ type: "integer" }).add(0.5), RangeError, /UInt64/],
  [() => ClickHouseHll.union([]), RangeError, /at least 1/],
  [() => ClickHouseHll.union([null]), TypeError, /Expected a ClickHouseHll/],
])("%s is refused", (action, type, message) => {
  expect(action).toThrow(type);
  expect(action).toThrow(message);
});
