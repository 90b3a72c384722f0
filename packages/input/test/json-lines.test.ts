import { expect, test } from "vitest";
import { column, lines } from "./reading";

test.each([
  ['"é😀"', "é😀"],
  ['"\\u00e9\\ud83d\\ude00\\u0041"', "é😀A"],
  ['"\\\\u00e9"', "\\u00e9"],
  ['"\\ud83d"', "\ufffd"],
  ["1.50", "1.5"],
  ["12345678901234567891", "12345678901234567891"],
  ['{"a": ["é", "\\ud83d", 12345678901234567891]}', '{"a":["é","\\ud83d","12345678901234567891"]}'],
])("the value %s is the key %s", async (json, key) => {
  expect(await column(`{"x":"\\" 1234567890123456","\\u00c9":${json}}`, "é")).toEqual([[key], []]);
});

test("a column's number is its place in the first row, also among keys that are numbers", async () => {
  const text = lines(
    '{"u" : "a:{", "n": [{"x": 1}], "\\u00e9\\"": "b", "2026": 7}',
    '{"2026": 8, "é\\"": "d", "u": "c"}',
  );
  expect(await column(text, "1")).toEqual([["a:{", "c"], []]);
  expect(await column(text, "3")).toEqual([["b", "d"], []]);
  for (const name of ["4", "2026"]) expect(await column(text, name)).toEqual([["7", "8"], []]);
});

test("byte order marks and NULs between rows are skipped", async () => {
  expect(await column(lines('\ufeff{"u":1}', '\ufeff{"u":2}', '\0\0{"u":3}'), "u")).toEqual([["1", "2", "3"], []]);
});

test("a value may be nested up to the limit, and no further", async () => {
  const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
  expect(await column(`{"u":${nested(999)}}`, "u")).toEqual([[nested(999)], []]);
  await expect(column(lines('{"u":1}', `{"u":${nested(1000)}}`), "u")).rejects.toThrow(/:2: .*limit of 1,000/);
  await expect(column(`{"u":1,"v":${nested(600_000)}}`, "u")).rejects.toThrow(/:1: .*limit of 1,000/);
});

test("a string of millions of escapes does not overflow", async () => {
  const text = `{"note":"${"\\n".repeat(5_000_000)}","u":12345678901234567891}`;
  expect(await column(text, "u")).toEqual([["12345678901234567891"], []]);
});
