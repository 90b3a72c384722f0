import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import * as core from "../src";

const { checkCollection, checkInteger, checkOptions, checkStoredBytes, describe, isBytes, parseDuration } = core;

test.each([
  ["500ms", 500],
  ["90s", 90_000],
  ["15m", 900_000],
  ["1.5h", 5_400_000],
  ["30d", 2_592_000_000],
  ["2w", 1_209_600_000],
  ["1y", 31_536_000_000],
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
  expect(() => checkStoredBytes("bytes", "HYLL")).toThrow(/getBuffer.*withTypeMapping/);
  expect(() => checkStoredBytes("bytes", null)).toThrow(/key missing/);
  expect(() => core.checkBytes("registers", "abc")).toThrow(/got "abc"\.$/);
  expect(() => core.checkLines("a")).toThrow(/TextEncoder/);
});

test.each(["abc", Buffer.from("abc"), 5, undefined, {}])("%j is no collection", (value) => {
  expect(() => checkCollection("items", value)).toThrow(TypeError);
});

test.each([
  [{ id: 1, password: "secret" }, 'an object with "id", "password"'],
  [{ a: 1, b: 1, c: 1, d: 1 }, 'an object with "a", "b", "c", ...'],
  [Object.create(null), "an empty object"],
  [[1], "an array"],
  [new Map(), "an instance of Map"],
  [new (class _Bundled {})(), "an instance of Bundled"],
  [Buffer.alloc(1), "an instance of Buffer"],
  [(function* () {})(), "an instance of Generator"],
  [(async function* () {})(), "an instance of AsyncGenerator"],
  [Promise.resolve(), "a Promise (await it)"],
  [() => {}, "a function"],
  [5n, "5n"],
  [Symbol("s"), "Symbol(s)"],
  ["x".repeat(61), `"${"x".repeat(60)}..."`],
])("value %# is described plainly", (value, description) => {
  expect(describe(value)).toBe(description);
});

test("a percentage in place of a share is explained", () => {
  const check = (value) => core.checkProbability("errorRate", value, "below 1", (rate) => rate < 1);
  expect(check(0.5)).toBe(0.5);
  expect(() => check(7)).toThrow("errorRate must be below 1, got 7. For 7%, pass 0.07.");
  expect(() => check(700)).toThrow(/got 700\.$/);
});

test.each([
  [core.checkBoolean, false],
  [core.checkString, ""],
  [core.checkFunction, Math.abs],
  [core.checkArray, []],
])("type check %# refuses another type", (check, right) => {
  expect(check("name", right)).toBe(right);
  expect(() => check("name", 1)).toThrow(/^name must be .*, got 1\.$/);
});

test("a clock gives whole milliseconds within the calendar", () => {
  expect(core.checkClock(() => 1.9)()).toBe(1);
  expect(Math.abs(core.checkClock(undefined)() - Date.now())).toBeLessThan(60_000);
  for (const time of [Number.NaN, 1e15, -1e15]) expect(core.checkClock(() => time)).toThrow(RangeError);
  expect(() => core.checkClock(5)).toThrow(TypeError);
});

test("keys are one or a collection, as UTF-8 would store them", () => {
  expect(core.oneOrMoreKeys("a\ud800😀")).toEqual(["a\ufffd😀"]);
  expect(core.oneOrMoreKeys(new Set(["a", "b"]))).toEqual(["a", "b"]);
  expect(() => core.normalizeKeys(["a", 1])).toThrow(TypeError);
});
