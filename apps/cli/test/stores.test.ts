import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, symlinkSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { dirname, join } from "node:path";
import { SeenHistory } from "@pds/bloom";
import { UniqueCounter } from "@pds/hyperloglog";
import { redisStore } from "@pds/redis";
import { postgresStore, sqliteStore } from "@pds/storage";
import { describePostgres, poolFor } from "@pds/testing/postgres";
import { describeLive, freePort, redisCli, startRedis } from "@pds/testing/redis";
import { scratchFiles } from "@pds/testing/scratch";
import { keysOf } from "@pds/testing/stores";
import { Redis } from "ioredis";
import Database from "libsql";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { COMMAND, pds, printed, spawnPds } from "./pds";

const file = scratchFiles();
const table = (...rows) => rows.map((row) => `${row.join("\t")}\n`).join("");

const VISITS = `user,path,time
ann,/news,2026-12-31T10:00:00Z
bob,/news,2026-12-31T23:30:00Z
ann,/news,2026-12-31T11:00:00Z
ann,=cmd,2027-01-02T09:00:00Z
zoë,/news,2027-01-02T09:00:00Z
`;

/** The command as it is installed with only these drivers beside it. */
function installedWith(...drivers) {
  const folder = file();
  cpSync(dirname(COMMAND), folder, { recursive: true });
  mkdirSync(join(folder, "node_modules"));
  for (const name of ["commander", "xxhash-wasm", ...drivers]) {
    const candidates = createRequire(import.meta.url).resolve.paths(name);
    symlinkSync(candidates.map((path) => join(path, name)).find(existsSync), join(folder, "node_modules", name));
  }
  return (args, input = "") => {
    const { status, stdout, stderr } = spawnSync(process.execPath, [join(folder, "main.js"), ...args], {
      input,
      encoding: "utf8",
    });
    return { status, stdout, stderr };
  };
}

async function contentsOf(store) {
  const keys = await keysOf(store);
  return { keys, values: await store.read(keys) };
}

async function expectRoundTrip(url, store, run = spawnPds) {
  const load = () => run(["import", "--store", url, "--column", "user", "--by", "path"], VISITS);
  expect(load()).toEqual(printed("imported 5 row(s), from 2026-12-31 to 2027-01-02\n"));
  const stored = await contentsOf(store);
  expect(stored.keys).toEqual(["uv:/news:2026-12-31", "uv:/news:2027-01-02", "uv:=cmd:2027-01-02"]);
  load();
  expect(await contentsOf(store)).toEqual(stored);

  // The service's visitors are the same people as the file's.
  const service = new UniqueCounter({ store });
  for (const user of ["zoë", "cy"]) service.add("/news", user, "2027-01-02");
  await service.close();
  expect(run(["visitors", "/news", "--store", url])).toEqual(
    printed(table(["period", "count"], ["2026-12-31", 2], ["2027-01-01", 0], ["2027-01-02", 2])),
  );
  expect(run(["visitors", "--top", "5", "--store", url])).toEqual(
    printed(table(["page", "count"], ["/news", 4], ["'=cmd", 1])),
  );
}

function expectOneLine({ status, stdout, stderr }, code, pattern) {
  expect({ status, stdout }).toEqual({ status: code, stdout: "" });
  expect(stderr).toMatch(/^pds: .*\n$/);
  expect(stderr).toMatch(pattern);
  expect(stderr).not.toMatch(/hunter|secret/);
}

describe("SQLite", () => {
  /** Imports `input` into a new file, and returns a function that asks it. */
  async function loaded(flags, input = VISITS) {
    const store = ["--store", `sqlite:${file()}`];
    const result = await pds(["import", ...store, "--column", "user", ...flags], input);
    return Object.assign((...args) => pds(["visitors", ...store, ...args]), result);
  }

  test("holds what a service would have written", async () => {
    const path = file();
    const database = new Database(path);
    onTestFinished(() => database.close());
    await expectRoundTrip(`sqlite:${path}`, sqliteStore(database));
  });

  test("without --by, the page is all", async () => {
    const ask = await loaded([]);
    const expected = printed(table(["period", "count"], ["2027-01-01", 0], ["2027-01-02", 2]));
    expect(await ask("--from", "2027-01-01", "--to", "2027-01-02")).toEqual(expected);
    expect(await ask("all", "--from", "2027-01-01", "--to", "2027-01-02")).toEqual(expected);
  });

  test("several pages count a visitor once, and --top ranks them", async () => {
    const ask = await loaded(["--by", "path", "--per", "week"]);
    expect(JSON.parse((await ask("/news", "=cmd", "--per", "week", "--json")).stdout)).toEqual([
      { period: "2026-W53", count: 3 },
    ]);
    expect(JSON.parse((await ask("=cmd", "/none", "/news", "--per", "week", "--top", "2", "--json")).stdout)).toEqual([
      { page: "/news", count: 3 },
      { page: "=cmd", count: 1 },
    ]);
  });

  test("the stored range runs in order of time when the clocks go back", async () => {
    const zone = ["--per", "minute", "--time-zone", "Europe/Paris"];
    const ask = await loaded(zone, "user,time\nann,2026-10-25T00:59:00Z\nbob,2026-10-25T01:00:00Z\n");
    expect(await ask(...zone)).toEqual(
      printed(table(["period", "count"], ["2026-10-25T02:59+02:00", 1], ["2026-10-25T02:00+01:00", 1])),
    );
  });

  test("a page that nobody visited is warned of", async () => {
    const { status, stderr } = await (await loaded(["--by", "path"]))();
    expect([status, stderr]).toEqual([0, expect.stringMatching(/^pds: warning: no visitors/)]);
  });

  test("rows older than --retain are counted in a warning", async () => {
    const ask = await loaded(["--retain", "2d"], `user,time\nann,2001-01-01\nbob,2001-01-02\ncy,${Date.now()}\n`);
    expect(ask.stderr).toBe("pds: warning: 2 row(s) are older than --retain 2d, and were skipped\n");
    expect(ask.stdout).toMatch(/^imported 1 row/);
    expect(await ask("--top", "1", "--last", "1d")).toEqual(printed(table(["page", "count"], ["all", 1])));
  });

  test("pages that are not UTF-8 stay distinct", async () => {
    const input = Buffer.from("user,path,time\nann,/caf\xe9,2026-01-01\nbob,/caf\xe8,2026-01-01\n", "latin1");
    const ask = await loaded(["--by", "path"], input);
    expect(ask.stderr).toMatch(/2 row\(s\) have a page that is not UTF-8/);
    expect((await ask("--top", "9")).stdout).toBe(table(["page", "count"], ["/caf%E8", 1], ["/caf%E9", 1]));
  });

  test("a character beyond the first plane is no stray byte", async () => {
    const ask = await loaded(["--by", "path"], "user,path,time\nann,/💩,2026-01-01\n");
    expect([ask.stderr, (await ask("--top", "1")).stdout]).toEqual(["", table(["page", "count"], ["/💩", 1])]);
  });

  test("more pages than the buffer holds all arrive", async () => {
    const path = file();
    // It holds under 8,000.
    const rows = Array.from({ length: 25_000 }, (_, i) => `u${i},/${i},2026-01-01\n`);
    const args = ["import", "--store", `sqlite:${path}`, "--column", "user", "--by", "path"];
    expect((await pds(args, `user,path,time\n${rows.join("")}`)).stderr).toBe("");
    const database = new Database(path);
    onTestFinished(() => database.close());
    expect((await keysOf(sqliteStore(database))).length).toBe(rows.length);
  });

  test("the store may come from PDS_STORE", () => {
    const env = { PDS_STORE: `sqlite://${file()}` };
    const run = (...args) => spawnSync(process.execPath, [COMMAND, ...args], { input: VISITS, env, encoding: "utf8" });
    run("import", "--column", "user");
    expect(run("visitors", "--top", "1").stdout).toBe(table(["page", "count"], ["all", 3]));
  });

  test("a stored range that is too long is named", async () => {
    const ask = await loaded([], "user,time\nann,1970-01-01\nbob,2026-01-01\n");
    expectOneLine(await ask(), 2, /runs from 1970-01-01 to 2026-01-01.*--from/);
  });

  test("a misspelt file is not made", async () => {
    const path = file();
    expectOneLine(await pds(["visitors", "--store", `sqlite:${path}`]), 1, /no such file/);
    expect(existsSync(path)).toBe(false);
  });

  test.each([
    [["--last", "30"], /--last.*a unit/],
    [["--from", "yesterday"], /--from must be/],
    [["--last", "1d", "--to", "2026-01-01"], /--last.*--to/],
    [["--top", "0"], /from 1/],
  ])("%j is a usage error", async (flags, pattern) => expectOneLine(await (await loaded([]))(...flags), 2, pattern));
});

describeLive("Redis", () => {
  let server;
  beforeAll(async () => {
    server = await startRedis(async () => ["--user", "loader", "on", ">hunter/2", "~*", "+@all"]);
  });
  afterAll(() => server.stop());

  test("inspect reads a history as redis-cli prints it", async () => {
    const client = new Redis({ host: server.host, port: server.port, db: 3 });
    onTestFinished(() => client.disconnect());
    const history = new SeenHistory({ store: redisStore(client), window: "30d", prefix: "seen" });
    for (const item of ["a", "b"]) await history.record("ann", [item]);
    const { stdout } = await pds(
      ["inspect", "-"],
      Buffer.concat([await client.getBuffer("seen:ann"), Buffer.from("\n")]),
    );
    expect(stdout).toMatch(/^kind +SeenHistory$.*^approximateCount +2$/ms);
  });

  describe.each([
    ["ioredis", 1],
    ["redis", 2],
  ])("through %s", (driver, db) => {
    const run = installedWith(driver);

    test("holds what a service would have written", async () => {
      const client = new Redis({ host: server.host, port: server.port, db });
      onTestFinished(() => client.disconnect());
      await expectRoundTrip(`redis://loader:hunter%2F2@${server.host}:${server.port}/${db}`, redisStore(client), run);
      expect(redisCli(server, "-n", db, "PFCOUNT", "uv:/news:2026-12-31")).toBe("2");
    });

    test("a wrong password, database or port is one line", async () => {
      const load = (url) => run(["import", "--store", url, "--column", "user"], VISITS);
      expectOneLine(load(`redis://loader:secret@${server.host}:${server.port}`), 1, /WRONGPASS/);
      expectOneLine(load(`redis://${server.host}:${server.port}/99`), 1, /out of range/);
      expectOneLine(load(`redis://:secret@${server.host}:${await freePort()}`), 1, /ECONNREFUSED/);
      expect(redisCli(server, "DBSIZE")).toBe("0");
    });
  });
});

describePostgres("PostgreSQL", (server) => {
  const urlOf = ({ user, host, port, database }) => `postgres://${user}:hunter2@${host}:${port}/${database}`;

  test("holds what a service would have written", () =>
    expectRoundTrip(urlOf(server.address), postgresStore(poolFor(server.address))));

  test("a wrong database or port is one line", async () => {
    const ask = (changes) => spawnPds(["visitors", "--store", urlOf({ ...server.address, ...changes })]);
    expectOneLine(ask({ database: "nope" }), 1, /"nope" does not exist/);
    expectOneLine(ask({ port: await freePort() }), 1, /ECONNREFUSED/);
  });
});

test("a missing driver is named", () => {
  const run = installedWith();
  const load = (url) => run(["import", "--store", url, "--column", "user"], VISITS);
  expectOneLine(load("redis://:secret@127.0.0.1:1"), 1, /npm install --global ioredis/);
  expectOneLine(load("postgres://me:secret@127.0.0.1:1/app"), 1, /npm install --global pg/);
  if (isBuiltin("node:sqlite")) expect(load(`sqlite:${file()}`).stdout).toMatch(/^imported 5/);
  else expectOneLine(load(`sqlite:${file()}`), 1, /npm install --global better-sqlite3/);
});

test.each([
  [["visitors"], 2, /--store/],
  [["import", "--store", "sqlite:x"], 2, /--column/],
  [["visitors", "--store", "sqlite::memory:"], 2, /needs a file/],
  [["visitors", "--store", "mysql://me:secret@127.0.0.1"], 2, /must be sqlite:FILE, redis:\/\/HOST or/],
  [["visitors", "--store", "postgres://me:12/secret@127.0.0.1/app"], 2, /%2F/],
  [["visitors", "--store", "redis://:secret%@127.0.0.1:1"], 2, /%25/],
  [["visitors", "--store", "redis://:hunter#secret@127.0.0.1"], 2, /%23/],
  [["visitors", "--store", "redis://:secret@127.0.0.1:1/app"], 2, /a number/],
  [["visitors", "--store", "sqlite:x", "--stor=redis://:hunter secret@127.0.0.1"], 2, /unknown option/],
  [["count", "postgres://127.0.0.1/app?password=secret"], 1, /no such file/],
])("%j is refused without its password", async (args, code, pattern) => expectOneLine(await pds(args), code, pattern));

test("count --save with groups points to import", async () => {
  const { status, stderr } = await pds(["count", "--column", "user", "--by", "path", "--save", file()], VISITS);
  expect([status, stderr]).toEqual([0, expect.stringMatching(/^pds: warning: .*grand total.*pds import\n$/)]);
});

test("count takes weeks and minutes", async () => {
  const count = async (per) => (await pds(["count", "--column", "user", "--per", per], VISITS)).stdout;
  expect(await count("week")).toBe(table(["period", "count"], ["2026-W53", 3]));
  expect(await count("minute")).toContain("2027-01-02T09:00+00:00\t2\n");
});
