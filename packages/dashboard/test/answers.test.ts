import { SumCounter, UniqueCounter } from "@pds/analytics";
import { memoryStore } from "@pds/storage";
import { afterEach, describe, expect, test, vi } from "vitest";
import { dashboard } from "../src";
import { csvResponse } from "../src/http/csv";
import { asking, NEWS, shop } from "./shop";

const { store, latency } = await shop();
const { get, ask } = asking(dashboard(store));
const column = ({ rows }, name) => rows.map((row) => row[name]);

afterEach(() => vi.useRealTimers());

test("it lists the counters, with the periods that each can be asked by", async () => {
  const { counters } = await ask("data=counters");
  expect(counters.map(({ kind }) => kind)).toEqual(["sums", "visitors", "quantiles", "top", "audiences", "sums"]);
  expect(counters[4]).toEqual({
    prefix: "audiences",
    kind: "audiences",
    timeZone: "Asia/Shanghai",
    pers: ["hour", "day", "week", "month"],
  });
});

describe("figures", () => {
  test("a total stands against as many periods before it", async () => {
    expect(await ask("data=total&counter=views&from=2015-05-08&to=2015-05-10")).toMatchObject({
      total: { sum: 30 },
      before: { from: "2015-05-05", to: "2015-05-07", total: { sum: 21 } },
      estimates: [],
    });
  });

  test.each(["uv", "audiences"])(
    "%s counts each visitor once in a total, a week and a rolling window",
    async (name) => {
      const range = `counter=${name}&from=2015-05-02&to=2015-05-18`;
      expect(await ask(`data=total&${range}`)).toMatchObject({ total: { count: 10 }, estimates: ["count"] });
      expect(column(await ask(`data=series&${range}&per=week`), "count")).toEqual([3, 10, 0, 0]);
      const { rows } = await ask(`data=actives&${range}`);
      expect([rows[0], ...rows.slice(-3, -1)]).toEqual([
        { period: "2015-05-02", count: 2, weekly: 2, monthly: 2 },
        { period: "2015-05-16", count: 0, weekly: 10, monthly: 10 },
        { period: "2015-05-17", count: 0, weekly: 0, monthly: 10 },
      ]);
    },
  );

  test("percentiles are the counter's own, and null where it has no values", async () => {
    const sketch = await latency.sketch("/", { from: "2015-05", to: "2015-05" });
    const { rows } = await ask("data=series&counter=latency&key=/&from=2015-05&to=2015-06&per=month");
    expect(rows).toEqual([
      {
        period: "2015-05",
        count: 55,
        p50: sketch.quantile(0.5),
        p95: sketch.quantile(0.95),
        p99: sketch.quantile(0.99),
      },
      { period: "2015-06", count: 0, p50: null, p95: null, p99: null },
    ]);
    expect(column(await ask("data=keys&counter=latency"), "key")).toEqual([NEWS, "/"]);
    expect(column(await ask("data=keys&counter=latency&sort=count"), "key")).toEqual(["/", NEWS]);
  });

  test("a top list has items, and each has a series", async () => {
    expect((await ask("data=items&counter=terms&limit=1")).rows).toEqual([
      { item: "/", name: "/", count: 55, lower: 55, upper: 55 },
    ]);
    expect(column(await ask("data=series&counter=terms&item=/&per=week"), "count")).toEqual([6, 49]);
  });

  test.each(["新", "%25e6%2596"])("a search for %s finds a name as it is shown or stored", async (search) => {
    expect(await ask(`data=keys&counter=views&search=${search}`)).toMatchObject({
      rows: [{ key: NEWS, name: "/新闻", sum: 10 }],
      matches: 1,
    });
  });
});

describe("ranges", () => {
  async function counting(options, times, Counter = SumCounter) {
    vi.useFakeTimers({ now: Date.parse("2026-10-30T12:30:30Z"), toFake: ["Date"] });
    const store = memoryStore();
    const counter = new Counter({ store, prefix: "n", ...options });
    for (const at of times) counter.add("/", 1, at);
    await counter.close();
    return (query) => asking(dashboard(store)).ask(`counter=n&${query}`);
  }

  test("without one, it is the latest days that have data, whatever a wrong clock has added", async () => {
    const ask = await counting({}, ["2015-01-01", "2015-05-17", "2015-05-20", "2031-01-01"]);
    expect(await ask("data=range")).toMatchObject({ from: "2015-05-17", to: "2015-05-20", per: "day", isOpen: false });
    expect(await ask("data=range&range=all")).toMatchObject({ to: "2031-01-01", cutBy: "limit" });
    expect(await ask("data=range&range=7d")).toMatchObject({ from: "2026-10-24", to: "2026-10-30", isOpen: true });
  });

  test("recent minutes end in the present one", async () => {
    const ask = await counting({ per: "minute" }, ["2026-10-30T12:10"]);
    expect(await ask("data=range")).toMatchObject({ start: "2026-10-30T11:31", end: "2026-10-30T12:30", isOpen: true });
    expect(await ask("data=range&range=24h")).toMatchObject({ start: "2026-10-29T13:00", per: "hour" });
  });

  test("it stops where retention does, and nothing that is gone is shown as 0", async () => {
    const ask = await counting({ retain: "10d" }, ["2026-10-29"], UniqueCounter);
    expect(await ask("data=range&range=30d")).toMatchObject({ from: "2026-10-20", cutBy: "retain", retain: "10d" });
    expect(await ask("data=total&range=7d")).toMatchObject({ total: { count: 1 }, before: null });
    const actives = await ask("data=actives&range=7d");
    expect(column(actives, "weekly")).toEqual([null, null, 0, 0, 0, 1, 1]);
    expect(new Set(column(actives, "monthly"))).toEqual(new Set([null]));
    expect((await ask("data=total&from=2026-09&to=2026-09")).error).toMatch(/for 10d.*2026-10-20/);
  });

  test("the hour that the clocks repeat is two rows", async () => {
    const ask = await counting({ per: "hour", timeZone: "Europe/Paris" }, [
      "2026-10-25T02+02:00",
      "2026-10-25T02+01:00",
    ]);
    expect(column(await ask("data=series"), "sum")).toEqual([1, 1]);
    expect((await ask("data=series&from=2026-10-25&to=2026-10-25")).rows).toHaveLength(25);
  });
});

test("a table downloads as CSV in which no name is a formula", async () => {
  const response = await get("data=keys&counter=<b>odd</b>&format=csv&limit=5");
  expect(response.headers.get("content-disposition")).toBe(
    "attachment; filename*=UTF-8''-b-odd-b-keys-2015-05-10-2015-05-10.csv",
  );
  expect(
    Buffer.from(await response.arrayBuffer())
      .toString()
      .split("\r\n"),
  ).toEqual([
    "\ufeffkey,name,sum",
    '"<img src=x onerror=""alert(1)"">","<img src=x onerror=""alert(1)"">",100',
    "'=1+1,'=1+1,99",
    "/100%,/100%,98",
    `"/a;'=b","/a;'=b",97`,
    "/%E2%80%AEtxt,/%E2%80%AEtxt,96",
    "",
  ]);
});

test.each([
  ["\t=1", `"'\t'=1"`],
  ["＝1", "'＝1"],
])("the key %j is text in CSV", async (key, cell) => {
  const csv = csvResponse({ columns: ["key"], rows: [{ key }] }, "keys");
  expect(await csv.text()).toBe(`key\r\n${cell}\r\n`);
});

test.each([
  ["data=total&counter=nothing", 404, /no counter "nothing"/],
  ["data=constructor", 400, /data must be one of/],
  ["data=keys&counter=uv&limit=10001", 400, /from 1 to 10000/],
  ["data=series&counter=uv&from=1970-01&to=2015-05", 400, /limit is 2000 days/],
  ["data=series&counter=uv&per=hour", 400, /day, week, month/],
  ["data=series&counter=uv&from=2015-05-01&to=2015-02-30", 400, /^to must be a real date/],
  ["data=series&counter=uv&from=2015-05-02&to=2015-05-01", 400, /starts after it ends/],
  ["data=actives&counter=views", 400, /Only visitors/],
  ["data=total&counter=uv&format=csv", 400, /Only a table/],
  ["file=../package.json", 404, /no such file/],
])("%s is refused", async (query, status, message) => {
  const response = await get(query);
  expect([response.status, (await response.json()).error]).toEqual([status, expect.stringMatching(message)]);
});

test("it takes no method that writes, and every response has the policy", async () => {
  const responses = await Promise.all([get(""), get("data=counters", { method: "HEAD" }), get("", { method: "POST" })]);
  expect(responses.map(({ status }) => status)).toEqual([200, 200, 405]);
  for (const { headers } of responses)
    expect(headers.get("content-security-policy")).toMatch(/^default-src 'none'(?!.*unsafe)/);
});
