import { scratchFiles } from "@pds/testing/scratch";
import Database from "libsql";
import { describe, expect, test } from "vitest";
import { pds, refused } from "./pds";

const file = scratchFiles();

const range = (start, end) => Array.from({ length: end - start }, (_, i) => start + i);
/** 1,440 rows make a day. */
const timeOf = (i) => new Date(Date.UTC(2015, 4, 17) + 60_000 * i).toISOString();
const row = (i, fields) => `${JSON.stringify({ time: timeOf(i), ...fields })}\n`;
const visit = (i, server = "a") => row(i, { path: `/${server}/${Math.imul(i, 0x9e3779b1) >>> 8}` });
const check = (i) => row(i, { path: `/health/${i % 3}` });
const log = (start, end) => range(start, end).map((i) => visit(i));
const checks = (start, end) => range(start, end).map(check);
const [a, b, c] = [log(0, 1000), log(1000, 2000), log(2000, 2500)];
const OVERLAP = refused(1, /imported before from another file.* joined, cut or sorted.* --source/);

function newStore() {
  const path = file();
  const store = ["--store", `sqlite:${path}`];
  const load = (rows, ...flags) => pds(["import", ...store, "--count", "views", ...flags], rows.join(""));
  return {
    load,
    sql: (statement) => new Database(path).prepare(statement),
    async loadAll(...files) {
      for (const rows of files) expect(await load(rows)).toMatchObject({ status: 0, stderr: "" });
    },
    async sum(prefix = "views") {
      const { stdout } = await pds(["query", prefix, ...store, "--json"]);
      return JSON.parse(stdout).reduce((total, { sum }) => total + sum, 0);
    },
  };
}

const server = (name, isVisit) => range(0, 2000).map((i) => (isVisit(i) ? visit(i, name) : check(i)));
const table = (first, pathOf) => [
  "time,path\n",
  `2015-05-17,${first}\n`,
  ...range(0, 400).map((i) => `2015-05-17,/${pathOf(i)}\n`),
];
const scrambled = (i, seed) => Math.imul(Math.imul(i + seed, 0x9e3779b1) >>> 7, 0x85ebca6b) >>> 12;
const twelve = Array(12).fill(visit(1000));

test.each([
  ["known files, joined", [a, b, [...a, ...b], [...b, ...a, ...a]], 2000],
  ["a new file before known ones, one of them grown", [a, b.slice(0, 600), [...c, ...b, ...a], c], 2500],
  ["known files of five rows, joined", [log(0, 5), log(5, 10), log(0, 10)], 10],
  ["an earlier copy that was itself imported", [a.slice(0, 700), a, a.slice(0, 700)], 1000],
  [
    "a log parted among equal lines",
    [
      [...a, ...twelve],
      [...twelve, ...b],
    ],
    2024,
  ],
  ["servers with a quiet night", [server("a", (i) => i < 5 || i > 1900), server("b", (i) => i < 5 || i > 1900)], 4000],
  ["servers that end with health checks", [server("a", (i) => i % 50 === 0), server("b", (i) => i % 50 === 0)], 4000],
  [
    "a server that starts with another's health checks",
    [
      [...checks(1, 500), ...b],
      [visit(0), ...checks(1, 500), ...c],
    ],
    2499,
  ],
  ["tables with few values", [table("x", (i) => scrambled(i, 1) % 30), table("y", (i) => scrambled(i, 999) % 30)], 802],
  ["tables that share half their rows", [table("x", (i) => i), table("y", (i) => (scrambled(i, 1) % 2 ? i : -i))], 802],
])("each row counts once in %s", async (_, files, total) => {
  const { loadAll, sum } = newStore();
  await loadAll(...files);
  expect(await sum()).toBe(total);
});

describe("refused, with nothing counted", () => {
  test.each([
    ["the second of two files that came joined", [...a, ...b], b],
    ["the last ten rows", a, a.slice(-10)],
    ["rows from the middle", a, a.slice(400, 600)],
    ["a log whose head was trimmed, and which has grown", a, [...a.slice(900), ...b]],
    ["a longer copy of a log that came trimmed, among new rows", [...c, ...a], [...b, ...a, ...log(3000, 3100)]],
    ["a sorted log", a, a.toSorted((x, y) => y.slice(34).localeCompare(x.slice(34)))],
    ["a log sorted together with new rows", a, [...a, ...b].toReversed()],
    ["every other row", a, a.filter((_, i) => i % 2)],
    ["the tail of a log whose rows differ only in time", checks(0, 1000), checks(500, 1200)],
    ["such a log, reversed", checks(0, 1000), checks(0, 1000).toReversed()],
  ])("%s", async (_, first, second) => {
    const { load, loadAll, sum } = newStore();
    await loadAll(first);
    expect(await load(second)).toEqual(OVERLAP);
    expect(await sum()).toBe(first.length);
  });

  test("a shorter file that differs late, also for a new counter", async () => {
    const { load, loadAll, sum } = newStore();
    await loadAll(a);
    const late = [...a.slice(0, 600), ...c.slice(0, 100)];
    expect(await load(late, "--top", "path")).toEqual(
      refused(1, /700 rows to that one's 1000.* earlier copy.* --source/),
    );
    expect(await sum()).toBe(1000);
  });
});

describe("where times have seconds", () => {
  const toSeconds = (rows) => rows.map((text) => text.replace(":00.000Z", ":07.000Z"));
  const agent = "x".repeat(300);
  const longRows = range(0, 1000).map((i) => row(i, { user: 10_000 + i, agent }));
  const both = toSeconds([...a, ...b]);

  test.each([
    ["a part of a log among new rows, reversed", both.slice(0, 1200), both.slice(600).toReversed()],
    ["a reversed part of a log of few kinds", toSeconds(checks(0, 1000)), toSeconds(checks(200, 800)).toReversed()],
    ["long rows that differ in few bytes, even without seconds", longRows, longRows.slice(200, 800).toReversed()],
  ])("%s is refused", async (_, first, second) => {
    const { load, loadAll, sum } = newStore();
    await loadAll(first);
    expect([await load(second), await sum()]).toEqual([OVERLAP, first.length]);
  });

  test("servers may share their health checks", async () => {
    const { loadAll, sum } = newStore();
    await loadAll(...["a", "b"].map((name) => toSeconds(server(name, (i) => i % 5 === 0))));
    expect(await sum()).toBe(4000);
  });

  test("--source does not count a known log again, grown or filtered, but takes another server's", async () => {
    const { load, loadAll, sum } = newStore();
    const [own, other] = ["a", "b"].map((name) => toSeconds(server(name, (i) => i > 100)));
    await loadAll(own.slice(0, 1000));
    const known = refused(1, /imported before without --source/);
    expect(await load(own, "--source", "two")).toEqual(known);
    expect(await load(own.slice(0, 1000), "--source", "two", "--where", "path!~7$")).toEqual(known);
    expect([(await load(other, "--source", "two")).status, await sum()]).toEqual([0, 3000]);
  });
});

test("a refusal of a joined file says what came before it", async () => {
  const { load, loadAll, sum } = newStore();
  await loadAll(b);
  expect(await load([...a, ...b.slice(0, 600)])).toEqual(
    refused(1, /after 1000 rows that are now imported: .*600 rows/),
  );
  expect(await sum()).toBe(2000);
});

test("a server whose new rows are all health checks is told from another by its earlier days", async () => {
  const { loadAll, sum } = newStore();
  const other = [visit(9, "b"), ...checks(10, 1440)];
  await loadAll([...log(0, 700), ...checks(700, 1600)], other, [...other, ...checks(1440, 1600)]);
  expect(await sum()).toBe(1600 + 1591);
});

test("a refused file leaves no trace, and is new to another --source or counter", async () => {
  const { load, loadAll, sum } = newStore();
  const trimmed = [...a.slice(500), ...b];
  await loadAll(a);
  expect(await load(trimmed)).toEqual(OVERLAP);
  await loadAll(b);
  await load(trimmed, "--source", "other");
  await load(trimmed, "--count", "again");
  expect([await sum(), await sum("again")]).toEqual([3500, 1500]);
});

test("an overlap that begins in the last rows of a batch is refused before they are written", async () => {
  const { load, loadAll, sum } = newStore();
  await loadAll(a);
  const before = Array(2 ** 16 - 4).fill('{"time":"2015-05-20"}\n');
  expect(await load([...before, ...a.slice(500)])).toEqual(OVERLAP);
  expect(await sum()).toBe(1000);
});

test("a day's traces have the key and the value that stores already hold", async () => {
  const { load, loadAll, sql } = newStore();
  await loadAll(log(0, 9));
  const stored = sql(
    "SELECT cast(key AS text) AS key, cast(value AS text) AS value FROM pds WHERE instr(value, 'traces')",
  );
  const found = stored.all().map(({ key, value }) => `${key} ${value}\n`);
  await expect(found.join("")).toMatchFileSnapshot("fixtures/traces.txt");
  sql("UPDATE pds SET value = cast('{\"version\":1,\"traces\":[1]}' AS blob) WHERE instr(value, 'traces')").run();
  expect(await load(log(9, 20))).toEqual(refused(1, /pds-load.*traces/));
});
