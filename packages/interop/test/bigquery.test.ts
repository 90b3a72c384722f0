import { BigQueryHll } from "@pds/interop";
import { coded } from "@pds/testing/errors";
import { numbered, recorded } from "@pds/testing/vectors";
import { expect, test } from "vitest";
import { filled, fromBase64, hex, isOfStrings, javaItems, sha256 } from "./recordings";

const recordings = recorded("bigquery");

/** Only Java makes a sketch of another sparse precision or a precision under 10, so those start from its empty one. */
function emptyLike({ p, sp, items }) {
  const type = isOfStrings(items) ? "string" : "int64";
  if (p >= 10 && sp === undefined) return new BigQueryHll({ type, precision: p });
  return BigQueryHll.fromBytes(Uint8Array.of(...hex("0870 1000 1802 200b 8207 04"), 0x18, p, 0x20, sp ?? p + 5));
}

function built(recording) {
  if (recording.unionOf) return BigQueryHll.union(recording.unionOf.map(built));
  return filled(emptyLike(recording), javaItems(recording.items));
}

const expressible = recordings.filter(({ refused, items }) => !refused && items?.type !== "int32");

test.each(expressible)("$name has the recorded bytes and count", (recording) => {
  const sketch = built(recording);
  const bytes = sketch.toBytes();
  if (recording.bytes) expect(bytes).toEqual(fromBase64(recording.bytes));
  if (recording.sha256) expect(sha256(bytes)).toBe(recording.sha256);
  const opened = BigQueryHll.fromJSON(JSON.stringify(sketch));
  expect([sha256(opened.toBytes()), opened.count()]).toEqual([sha256(bytes), sketch.count()]);
  if (recording.estimate === undefined) return;
  // Two estimators of the same registers are closer to each other than either's standard error.
  const tolerance = recording.usesTables ? (1.04 / 2 ** (sketch.precision / 2)) * recording.estimate : 0;
  expect(Math.abs(sketch.count() - recording.estimate)).toBeLessThanOrEqual(tolerance);
});

test.each(recordings.filter(({ refused }) => refused))("$name", (recording) => {
  expect(() => built(recording)).toThrow(coded("PDS_INCOMPATIBLE", /not unite/));
});

test("a sketch of another type is counted and united, but takes no items", () => {
  const { bytes, estimate } = recordings.find(({ items }) => items?.type === "int32");
  const sketch = BigQueryHll.fromJSON(bytes);
  expect([sketch.toJSON(), BigQueryHll.union([sketch, sketch]).count()]).toEqual([bytes, estimate]);
  expect(() => sketch.add(1)).toThrow(coded("PDS_INCOMPATIBLE", /type 7/));
  expect(() => BigQueryHll.union([sketch, new BigQueryHll({ type: "int64" })])).toThrow(coded("PDS_INCOMPATIBLE"));
});

test("fields come in any order, unknown ones are skipped, and no type fits any", () => {
  const unknown = "48ffffffffffffffffff01 510000000000000000 5d00000000 62020000";
  const untyped = () => BigQueryHll.fromBytes(hex(`8207 06 3200 2014 180f ${unknown} 1802 1000 0870`));
  for (const [type, item] of Object.entries({ string: "a", int64: 1 })) {
    const typed = filled(new BigQueryHll({ type }), [item]);
    expect(BigQueryHll.union([untyped(), typed]).toJSON()).toBe(typed.toJSON());
    expect(filled(untyped(), [item]).toJSON()).toBe(typed.toJSON());
  }
});

test("counting on the way, and uniting, change no sketch", () => {
  const items = numbered("user", 900);
  const [counted, whole] = [0, 1].map(() => new BigQueryHll({ type: "string", precision: 10 }));
  for (const item of items) {
    counted.add(item);
    BigQueryHll.union([counted]).add("another");
  }
  expect(counted.toJSON()).toBe(filled(whole, items).toJSON());
});

test("a sketch from another build is read through its bytes", () => {
  const sketch = filled(new BigQueryHll({ type: "int64" }), [1, 2n]);
  expect(BigQueryHll.union([{ toBytes: () => sketch.toBytes() }]).count()).toBe(2);
});

test.each([
  [() => new BigQueryHll({}), TypeError, /"string" or "int64"/],
  [() => new BigQueryHll({ type: "string", precision: 9 }), RangeError, /10 to 24/],
  [() => new BigQueryHll({ type: "string" }).addAll(["a", 42]), TypeError, /index 1/],
  [() => new BigQueryHll({ type: "int64" }).add("42"), TypeError, /bigint/],
  [() => new BigQueryHll({ type: "int64" }).add(2n ** 63n), RangeError, /64-bit/],
  [() => BigQueryHll.union([]), RangeError, /at least 1/],
  [() => BigQueryHll.union([null]), TypeError, /Expected a BigQueryHll/],
])("%s is refused", (action, type, message) => {
  expect(action).toThrow(type);
  expect(action).toThrow(message);
});

test.each([
  ["1802 8207 ffffffff0f", "PDS_CORRUPT", /length/],
  ["1802 8207 07 1818 2a80808008", "PDS_CORRUPT", /length/],
  ["1802 8207 05 1818 2a0100", "PDS_CORRUPT", /number of registers/],
  ["1802 8207 0d 10ffffffff0f 180a 200f 320101", "PDS_CORRUPT", /number of entries/],
  ["1802 8207 02 1819", "PDS_CORRUPT", /precision/],
  ["1802 8207 04 180f 200e", "PDS_CORRUPT", /sparse precision/],
  ["1802 8207 0a 1002 180a 200f 32020100", "PDS_CORRUPT", /entry/],
  ["1802 8207 09 1001 180a 200f 320120", "PDS_CORRUPT", /entry/],
  ["1802 8207 0b 1001 180a 200f 3203bf8004", "PDS_CORRUPT", /entry/],
  [`1802 8207 14 1804 2a10 ${"3e".repeat(16)}`, "PDS_CORRUPT", /register/],
  ["8207 02 180f", "PDS_UNSUPPORTED_VERSION", /version 1/],
  ["0871 1802", "PDS_INCOMPATIBLE", /aggregator 113/],
])("a sketch that goes on %s is %s", (digits, code, message) => {
  expect(() => BigQueryHll.fromBytes(hex(`0870 1000 ${digits}`))).toThrow(coded(code, message));
});
