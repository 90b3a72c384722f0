import { readFileSync } from "node:fs";
import { QuantileSketch } from "@pds/quantiles";
import { scratchFiles } from "@pds/testing/scratch";
import { expect, test } from "vitest";
import { lines, pds, printed, refused, spawnPds } from "./pds";

const file = scratchFiles();
const HEADER = "count\tmin\tp50\tp90\tp95\tp99\tmax";

test("each group's printed percentiles are within 1% of a sort's, and the rest is exact", () => {
  const valuesOf = (group) => Array.from({ length: 200 }, (_, i) => (i - 30) * 1.037 ** (group - 150 + i / 50));
  const groups = Array.from({ length: 300 }, (_, group) => group);
  const input = groups.flatMap((group) => valuesOf(group).map((value) => `g${group},${value}\n`)).join("");
  const { stdout, stderr } = spawnPds(["quantiles", "--column", "ms", "--by", "page"], `page,ms\n${input}`);
  const [header, ...rows] = stdout.trim().split("\n");
  expect([header, stderr]).toEqual([`group\t${HEADER}`, ""]);
  expect(rows.map((row) => row.split("\t")[0])).toEqual(groups.map((group) => `g${group}`).sort());
  for (const row of rows) {
    const [group, count, min, p50, p90, p95, p99, max] = row.slice(1).split("\t").map(Number);
    const sorted = valuesOf(group).sort((a, b) => a - b);
    expect([count, min, max]).toEqual([200, sorted[0], sorted[199]]);
    const errors = [p50 / sorted[99], p90 / sorted[179], p95 / sorted[189], p99 / sorted[197]];
    expect(Math.max(...errors.map((ratio) => Math.abs(ratio - 1)))).toBeLessThanOrEqual(0.01);
  }
});

test("no numbers give a count of 0 and no other figure", async () => {
  expect(await pds(["quantiles"])).toEqual(printed(`${HEADER}\n0\t\t\t\t\t\t\n`));
  expect(await pds(["quantiles", "--json", "--column", "ms"], "ms\n")).toEqual(
    printed('{"count":0,"min":null,"p50":null,"p90":null,"p95":null,"p99":null,"max":null}\n'),
  );
});

test("several --by columns go under their own names, and a number that waits keeps its group", async () => {
  const table = "a;max;ms\n=x;1;1,250\ny;2;n/a\nz;3;-0,5\n";
  const args = ["quantiles", "--column", "ms", "--by", "a", "--by", "max"];
  expect(await pds(args, table)).toEqual({
    status: 0,
    stdout: lines(
      `a\tmax\t${HEADER}`,
      `'=x\t1\t1${"\t1.25".repeat(6)}`,
      `y\t2\t0${"\t".repeat(6)}`,
      `z\t3\t1${"\t-0.5".repeat(6)}`,
    ),
    stderr: 'pds: warning: skipped 1 cell with no number (standard input:3 has "n/a")\n',
  });
  expect(await pds([...args, "--json"], table)).toEqual(refused(2, /"max" of its own/));
  expect(JSON.parse((await pds([...args.slice(0, 5), "--json"], table)).stdout)[0]).toMatchObject({
    group: "=x",
    p99: 1.25,
  });
});

test("a W3C log's - and JSON's null are no value, and are counted", async () => {
  for (const input of [lines("#Fields: sc-bytes", "-", "512"), lines('{"bytes":null}', '{"bytes":5.12e2}')]) {
    expect(await pds(["quantiles", "--column", "bytes"], input)).toMatchObject({
      stdout: lines(HEADER, `1${"\t512".repeat(6)}`),
      stderr: expect.stringContaining("skipped 1 row"),
    });
  }
});

test("JSON's own numbers have a decimal point, whatever its strings have", async () => {
  const summary = async (values, ...flags) => {
    const input = lines(...values.map((value) => `{"t":${value}}`));
    const { stdout, stderr } = await pds(["quantiles", "--column", "t", "--json", ...flags], input);
    const { count, min, max } = JSON.parse(stdout);
    return [count, min, max, stderr];
  };
  expect(await summary([1.234, 2.345])).toEqual([2, 1.234, 2.345, ""]);
  expect(await summary([1.234, '"1,5"', 2.345, 1e-7])).toEqual([4, 1e-7, 2.345, ""]);
  expect(await summary([1.234, 2.5, '"1.000"'], "--decimal-mark", "comma")).toEqual([3, 1.234, 1000, ""]);
  expect(await summary([1, 2, 3, 6])).toEqual([4, 1, 6, ""]);
  expect(await summary([1, "1e999"])).toEqual([1, 1, 1, expect.stringContaining("no number")]);
});

test("--save writes the library's sketch of all groups, and only after a whole run", async () => {
  const saved = file();
  const args = ["quantiles", "--column", "ms", "--by", "page", "--save", saved];
  expect((await pds([...args, "--decimal-mark", ","], "page;ms\na;1,500\nb;2.000\n")).stderr).toContain(
    "--save keeps only",
  );
  expect(await pds(args, "page;ms\na;1,500\n")).toMatchObject({ status: 1, stdout: "" });
  const own = new QuantileSketch();
  own.addAll([1.5, 2000]);
  expect(readFileSync(saved).equals(own.toBytes())).toBe(true);
});

test("it needs exactly one column of numbers", async () => {
  expect(await pds(["quantiles", "--column", "a", "--column", "b"])).toEqual(refused(2, /one --column/));
  expect(await pds(["quantiles", "--by", "a"])).toEqual(refused(2, /needs --column/));
  expect(await pds(["quantiles", "--column", "a"], "a\nx\n")).toEqual(refused(1, /no number in 1 cell/));
});
