import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { checkBytes, checkCollection, checkInteger, checkOptions, isBytes, parseDuration } from "../src";

test.each([
  ["500ms", 500],
  ["90s", 90_000],
  ["15m", 900_000],
  ["1.5h", 5_400_000],
  ["30d", 2_592_000_000],
  [250, 250],
  [Infinity, Infinity],
])("the duration %s is %s ms", (text, milliseconds) => {
  expect(parseDuration("window", text)).toBe(milliseconds);
});

test.each(["30", "30 days", "1M", "-1d", "", "0s", 0, -1, Number.NaN, 1e300])("%j is no duration", (value) => {
  expect(() => parseDuration("window", value)).toThrow(RangeError);
  expect(() => parseDuration("window", value)).toThrow(/^window must be .*"30d".* got /);
});

test("a wrong type is a TypeError and a wrong value a RangeError", () => {
  expect(() => parseDuration("window", null)).toThrow(TypeError);
  expect(() => checkInteger("precision", "14", 4, 18)).toThrow(
    new TypeError('precision must be an integer from 4 to 18, got "14".'),
  );
  expect(() => checkInteger("capacity", 1.5, 1)).toThrow(
    new RangeError("capacity must be an integer of at least 1, got 1.5."),
  );
});

test("options are a plain object of known names", () => {
  expect(() => checkOptions({ precison: 1 }, ["precision"])).toThrow(/"precison".*precision/);
  for (const options of [14, null, [], new Map()])
    expect(() => checkOptions(options, ["precision"])).toThrow(TypeError);
});

test("bytes are recognised across realms, and text in their place is explained", () => {
  expect(isBytes(runInNewContext("new Uint8Array(1)"))).toBe(true);
  expect(isBytes(new Uint16Array(1))).toBe(false);
  expect(() => checkBytes("bytes", "HYLL")).toThrow(/getBuffer.*withTypeMapping/);
});

test.each(["abc", Buffer.from("abc"), 5, undefined, {}])("%j is no collection", (value) => {
  expect(() => checkCollection("items", value)).toThrow(TypeError);
});
