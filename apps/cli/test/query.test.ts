import { AudienceCounter, QuantileCounter, SumCounter, TopCounter, UniqueCounter } from "@pds/analytics";
import { dashboard } from "@pds/dashboard";
import { murmur64a } from "@pds/hash";
import { sqliteStore } from "@pds/storage";
import { scratchFiles } from "@pds/testing/scratch";
import Database from "libsql";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { lines, pds, printed, refused } from "./pds";

const file = scratchFiles();
const path = file();
const store = sqliteStore(new Database(path));
const run = (line) => pds([...line.split(" "), "--store", `sqlite:${path}`]);

beforeAll(async () => {
  vi.useFakeTimers({ now: Date.parse("2026-10-07T12:00Z"), toFake: ["Date"] });
  const views = new SumCounter({ store, prefix: "views", retain: "30d" });
  const uv = new UniqueCounter({ store, hasher: murmur64a(7n) });
  const latency = new QuantileCounter({ store, prefix: "latency", relativeError: 0.05 });
  const terms = new TopCounter({ store, prefix: "terms", k: 5 });
  const audiences = new AudienceCounter({ store, prefix: "audiences" });
  const visits = [
    ["2026-10-04", "/", "ann", 10],
    ["2026-10-04", "=1", "bob", 10],
    ["2026-10-06", "/", "ann", 0.5],
  ] as const;
  for (const [day, page, visitor, time] of visits) {
    views.add(page, 1, day);
    latency.add(page, time, day);
    for (const counter of [uv, terms, audiences]) counter.add(page, visitor, day);
  }
  for (const counter of [views, uv, latency, terms, audiences]) await counter.close();
});
afterAll(() => vi.useRealTimers());

test.each([
  ["views", "period sum", "2026-10-04 2", "2026-10-05 0", "2026-10-06 1"],
  ["views / --periods 2", "period sum", "2026-10-06 1", "2026-10-07 0"],
  ["views --periods 2 --per week", "period sum", "2026-W40 2", "2026-W41 1"],
  ["views --top 5", "key sum", "/ 2", "'=1 1"],
  ["uv --rolling 2", "period count", "2026-10-04 2", "2026-10-05 2", "2026-10-06 1"],
  ["views --rolling 29", "period sum", "2026-10-05 2", "2026-10-06 3"],
  ["views --rolling 5 --per week", "period sum", "2026-W41 3"],
  ["audiences --per month", "period count", "2026-10 2"],
  ["latency", "period count p50 p95 p99", "2026-10-04 2 10 10 10", "2026-10-05 0   ", "2026-10-06 1 0.5 0.5 0.5"],
  ["latency none =1 --top 2", "key count p50 p95 p99", "'=1 1 10 10 10", "none 0   "],
  ["terms", "item count", "ann 2", "bob 1"],
  ["terms =1 --top 1", "item count", "bob 1"],
])("query %s", async (args, ...rows) => {
  expect(await run(`query ${args}`)).toEqual(printed(lines(...rows).replaceAll(" ", "\t")));
});

test.each([
  ["query view", /no counter for view. Its prefixes are views, uv, latency/],
  ["query views --per hour", /only by day/],
  ["query views --from 2026-01-01", /older than retain/],
  ["query views --rolling 31", /older than retain/],
  ["query terms --rolling 7", /top list/],
  ["visitors --prefix views", /as sums. Ask it with pds query/],
])("%s is refused", async (line, message) => {
  expect(await run(line)).toEqual(refused(2, message));
});

test("ls prints the catalogue as JSON", async () => {
  expect(JSON.parse((await run("ls --json")).stdout).slice(0, 2)).toEqual([
    { kind: "sums", prefix: "views", per: "day", timeZone: "UTC", retain: 30 * 86_400_000 },
    { kind: "visitors", prefix: "uv", per: "day", timeZone: "UTC", retain: null },
  ]);
});

test.each([
  ["views --per week", "series&per=week"],
  ["uv", "series"],
  ["latency --per month", "series&per=month"],
  ["latency --top 10", "keys"],
  ["terms", "items"],
])("the dashboard has the figures of query %s", async (args, data) => {
  const response = await dashboard(store)(new Request(`http://localhost/?counter=${args.split(" ")[0]}&data=${data}`));
  const rows = (await response.json()).rows.map(({ name, ...row }) => row);
  expect(rows).toEqual(JSON.parse((await run(`query ${args} --json`)).stdout));
});
