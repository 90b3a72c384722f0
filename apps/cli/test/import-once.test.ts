import { createHash } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, utimesSync, writeFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { scratchFiles } from "@pds/testing/scratch";
import Database from "libsql";
import { describe, expect, test } from "vitest";
import { lines, pds, printed, refused, startPds } from "./pds";

const file = scratchFiles();

/** Request i is from one of 3 addresses, for /a or /b, of i bytes. Every fifth is a 404, and odd ones have a referer. */
const request = (i) =>
  `10.0.0.${i % 3} - - [17/May/2015:10:05:03 +0000] "GET /${"ab"[i % 2]} HTTP/1.1" ${i % 5 ? 200 : 404} ${i} "${i % 2 ? "http://x/" : "-"}" "curl"\n`;
const log = (first, last) => Array.from({ length: last - first + 1 }, (_, i) => request(first + i)).join("");
const imported = (rows, fresh) => `imported ${rows} row(s), ${fresh} new, from 2015-05-17 to 2015-05-17\n`;

function newStore() {
  const store = ["--store", `sqlite:${file()}`];
  const query = async (...args) => JSON.parse((await pds(["query", ...args, ...store, "--json"])).stdout);
  return {
    store,
    query,
    load: (...args) => pds(["import", ...store, ...args]),
    sum: async (prefix) => (await query(prefix)).reduce((total, { sum }) => total + sum, 0),
  };
}

test("one pass loads every kind, and a row that lacks one column still counts in the others", async () => {
  const { load, query, store } = newStore();
  const flags =
    "--column referer --by path --where status=200 --count views --sum sent=bytes --quantiles bytes --top referer";
  expect(await load(file(log(1, 10)), ...flags.split(" "))).toEqual({
    status: 0,
    stdout: imported(8, 8),
    stderr: expect.stringMatching(/skipped 4 rows .*:2 lacks "referer"\), for the figures that need it/),
  });
  expect(await query("uv")).toEqual([{ period: "2015-05-17", count: 1 }]);
  expect(await query("views", "--top", "5")).toEqual([
    { key: "/a", sum: 4 },
    { key: "/b", sum: 4 },
  ]);
  expect(await query("sent", "/b")).toEqual([{ period: "2015-05-17", sum: 1 + 3 + 7 + 9 }]);
  expect(await query("bytes", "/a")).toMatchObject([{ count: 4, p50: expect.closeTo(4, 1) }]);
  expect(await pds(["query", "referer", "all", ...store])).toEqual(printed(lines("item\tcount", "http://x/\t4")));
});

test("a log's cursor has the name and the hashes that stores already hold", async () => {
  const { load, store } = newStore();
  await load(file(log(1, 3)), "--count", "views");
  const database = new Database(store[1].slice("sqlite:".length));
  const cursors =
    "SELECT cast(key AS text) AS key, cast(value AS text) AS value FROM pds WHERE instr(value, 'digests')";
  const [{ key, value }] = database.prepare(cursors).all();
  const origin = createHash("sha256").update(request(1).trimEnd()).digest("hex").slice(0, 32);
  expect([key, JSON.parse(value)]).toEqual([
    "views:pds-load:day:08d7649a3ecffde2",
    {
      version: 1,
      source: `import ${origin}`,
      done: 3,
      begun: [],
      digests: [
        [1, 4788416028188810],
        [2, 278930544883684],
        [3, 1729930965844093],
      ],
    },
  ]);
});

describe("each row counts once", () => {
  test("when a log is given again, grown, rotated and compressed, and a new counter catches up", async () => {
    const { load, sum } = newStore();
    const path = file(log(1, 10));
    const flags = ["--count", "views"];
    expect(await load(path, ...flags)).toEqual(printed(imported(10, 10)));
    expect(await load(path, ...flags)).toEqual(printed(imported(10, 0)));
    appendFileSync(path, log(11, 15));
    expect(await load(path, ...flags)).toEqual(printed(imported(15, 5)));
    const rotated = file(gzipSync(log(1, 20).replaceAll("\n", "\r\n").trimEnd()));
    writeFileSync(path, log(21, 23));
    expect(await load(path, file(""), rotated, ...flags)).toEqual(printed(imported(23, 8)));
    await load(path, rotated, rotated, ...flags, "--sum", "bytes");
    expect([await sum("views"), await sum("bytes")]).toEqual([23, (23 * 24) / 2]);
  });

  test("when the import is killed after some of its writes", async () => {
    const { load, sum, store } = newStore();
    const rows = 70_000;
    await load(file(log(0, 0)), "--count", "views");
    const child = startPds(["import", ...store, "--count", "views"]);
    child.stdin.on("error", () => {}).write(log(1, rows));
    while ((await sum("views")) === 1) await setTimeout(100);
    child.kill("SIGKILL");
    await once(child, "exit");
    expect((await load(file(log(1, rows)), "--count", "views")).status).toBe(0);
    expect(await sum("views")).toBe(1 + rows);
  });

  test("after a run that named a column in which no row has a value", async () => {
    const { load, sum } = newStore();
    const logs = [file(log(1, 4)), file(log(5, 10))];
    expect(await load(...logs, "--count", "views", "--by", "user")).toEqual(refused(2, /no row has "user"/));
    await load(...logs, "--count", "views", "--by", "path", "--sum", "sent=identity");
    await load(...logs, "--count", "views", "--by", "path", "--sum", "sent=bytes");
    expect([await sum("views"), await sum("sent")]).toEqual([10, 55]);
  });

  test("in Parquet, whichever columns are read", async () => {
    const { load, sum } = newStore();
    const path = fileURLToPath(new URL("../../../packages/input/test/fixtures/types.parquet", import.meta.url));
    const flags = ["--time", "instant", "--count", "rows"];
    expect((await load(path, ...flags)).stdout).toMatch(/^imported 2 row\(s\), 2 new/);
    await load(path, ...flags, "--top", "name");
    expect(await sum("rows")).toBe(2);
  });

  test("a file that starts alike and then differs is refused, until --source tells it apart", async () => {
    const { load, sum } = newStore();
    const [first, other] = [file(log(1, 6)), file(log(1, 4) + log(11, 14))];
    await load(first, "--count", "views");
    expect(await load(other, "--count", "views")).toEqual(refused(1, /starts like a file .* --source/));
    expect(await load(first, "--count", "views", "--where", "path=/a")).toEqual(refused(1, /--where/));
    expect(await load(file(log(1, 4)), "--count", "views")).toEqual(printed(imported(4, 0)));
    expect(await load(other, "--count", "views", "--source", "web2")).toEqual(printed(imported(8, 8)));
    expect(await sum("views")).toBe(14);
  });
});

describe("a last line without a line end", () => {
  const longAgo = (path) => utimesSync(path, 1, 1) ?? path;

  test("is left in a log, however long its writer rests", async () => {
    const { load, sum } = newStore();
    const [head, tail] = [request(1234).slice(0, 66), request(1234).slice(66)];
    const path = longAgo(file(log(1, 2) + head));
    expect(await load(path, "--sum", "bytes")).toMatchObject({
      stdout: imported(2, 2),
      stderr: expect.stringMatching(/left for the next run/),
    });
    appendFileSync(path, tail);
    expect(await load(path, "--sum", "bytes")).toEqual(printed(imported(3, 1)));
    expect(await sum("bytes")).toBe(1237);
  });

  test("is left in a table only while that is changing, and whole JSON is never left", async () => {
    const { load, sum } = newStore();
    const path = file("time,n\n2015-05-17,1\n2015-05-17,20");
    expect((await load(path, "--sum", "n")).stderr).toMatch(/again in a minute/);
    expect(await load(longAgo(path), "--sum", "n")).toEqual(printed(imported(2, 1)));
    expect(await load(file('{"time":"2015-05-17","n":300}'), "--sum", "n")).toEqual(printed(imported(1, 1)));
    expect(await sum("n")).toBe(321);
  });
});

test("a number waits, in its own row, for a later one that shows the decimal mark", async () => {
  const { load, query } = newStore();
  const filler = Array(6000).fill("2015-05-18;/b;1");
  await load(
    file(lines("time;path;n", "2015-05-17;/a;1.234", ...filler, "2015-05-19;/c;5,00")),
    "--by",
    "path",
    "--sum",
    "n",
  );
  expect((await query("n")).map(({ sum }) => sum)).toEqual([1234, 6000, 5]);
});

test("a new counter takes the zone of those that are imported with it", async () => {
  const { load, store } = newStore();
  await load(file(log(1, 1)), "--column", "ip", "--time-zone", "Asia/Shanghai", "--retain", "100y");
  await load(file(log(1, 1)), "--column", "ip", "--count", "views");
  expect(await pds(["ls", ...store])).toEqual(
    printed(
      lines(
        "kind\tprefix\tper\ttimeZone\tretain",
        "visitors\tuv\tday\tAsia/Shanghai\t36500d",
        "sums\tviews\tday\tAsia/Shanghai\tforever",
      ),
    ),
  );
});

test.each([
  ["--sum price", 1, /:3: --sum adds whole numbers .*2.5.* cents/],
  ["--sum sold", 1, /:2: "15.000" is 15 with a decimal point and 15000 .* --decimal-mark/],
  ["--quantiles path", 1, /found no number/],
  ["--sum price --quantiles price", 2, /two counters would be called price/],
  ["--top views=path", 2, /has views as sums/],
  ["--sum =price", 2, /NAME=COLUMN/],
  ["--top nothing", 2, /--top: there is no column "nothing"/],
])("%s is refused, and counts nothing", async (flags, status, message) => {
  const { load, sum } = newStore();
  await load(file(log(1, 1)), "--count", "views");
  const table = file(lines("time,path,price,sold", "2015-05-17,/a,1,15.000", "2015-05-17,/b,2.5,7"));
  expect(await load(table, "--count", flags.includes("views") ? "rows" : "views", ...flags.split(" "))).toEqual(
    refused(status, message),
  );
  expect(await sum("views")).toBe(1);
});
