import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { column, read, timeIn } from "./reading";

// DuckDB wrote them, by the statements in fixtures/parquet.sql.
const fixture = (name) => readFileSync(new URL(`fixtures/${name}.parquet`, import.meta.url));
const types = fixture("types");

test.each([
  ["big", ["9007199254740993", "-1"]],
  ["unsigned", ["18446744073709551615", "0"]],
  ["wide", ["12345678901234567890123456789012345678", "-1"]],
  ["price", ["12.50", "-0.05"]],
  ["single", ["0.1", "16777216"]],
  ["double", ["1.5", "2"]],
  ["flag", ["true", "false"]],
  ["Name", ["zoë", "NULL"]],
  ["uuid", ["00000000-0000-0000-0000-0000000000ff", "00000000-0000-0000-0000-000000000001"]],
  ["day", ["2026-10-08", "1969-12-31"]],
  ["local", ["2026-10-08 23:30:00.000001", "1969-12-31 23:59:59.5"]],
  ["person.id", ["7", "8"]],
])("the column %s is %j, and its null is no value", async (name, values) => {
  expect(await column(types, name)).toEqual([values, [expect.stringMatching(/skipped 1 row .*in:3/)]]);
});

test("a time of day is written as one", async () => {
  expect((await column(fixture("clock"), "clock"))[0]).toEqual(["10:00:01.5", "00:00:00"]);
});

test("bytes that are not UTF-8 stay distinct", async () => {
  const { keys } = await read(types, {
    column: ["big"],
    where: [{ column: "raw", expected: /\udcfe/, isNegated: false }],
  });
  expect(keys).toEqual(["-1"]);
});

test("a time is local unless its column says UTC", async () => {
  const firstTime = async (name) => (await read(types, { column: ["big"] }, timeIn("Asia/Tokyo", name))).times[0];
  expect([await firstTime("local"), await firstTime("instant")]).toEqual([
    "2026-10-08T14:30:00.000Z",
    "2026-10-08T23:30:00.000Z",
  ]);
});

test.each(["zstd", "gzip", "snappy"])("every row group is read, under %s", async (codec) => {
  expect(await column(fixture(codec), "user")).toEqual([Array.from({ length: 5000 }, (_, i) => `u${i % 7}`), []]);
});

test("a column that is not wanted is not read", async () => {
  const damaged = fixture("zstd").fill(0, 5, 40);
  await expect(column(damaged, "user")).rejects.toThrow(/Parquet data is damaged/);
  expect((await column(damaged, "page"))[0]).toHaveLength(5000);
});

test.each([
  ["no column", types, {}, {}, /Parquet.*--column/],
  ["printing its rows", types, { column: ["big"] }, { text: "all" }, /Parquet, which has no lines/],
  ["gzip around it", gzipSync(types), { column: ["big"] }, {}, /Parquet.*from a file/],
  ["an unknown column", types, { column: ["nope"] }, {}, /no column "nope".*"person.id"/],
  ["a list", types, { column: ["tags"] }, {}, /lists or maps/],
  ["a cut file", types.subarray(0, -9), { column: ["big"] }, {}, /Parquet data is damaged/],
] as const)("%s is refused", (_, bytes, options, needs, message) =>
  expect(read(bytes, options, needs)).rejects.toThrow(message),
);
