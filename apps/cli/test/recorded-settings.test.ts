// import and visitors beside a service, whose settings they are not told.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { murmur64a } from "@pds/hash";
import { UniqueCounter } from "@pds/hyperloglog";
import { redisStore } from "@pds/redis";
import { postgresStore, readCatalog, sqliteStore } from "@pds/storage";
import { DAY, HOUR } from "@pds/testing/clock";
import { describePostgres, poolFor } from "@pds/testing/postgres";
import { describeLive, startRedis } from "@pds/testing/redis";
import { scratchFiles } from "@pds/testing/scratch";
import { CATALOG, keysOf } from "@pds/testing/stores";
import { Redis } from "ioredis";
import Database from "libsql";
import { describe, expect, onTestFinished, test } from "vitest";
import { pds, printed, refused, startPds } from "./pds";

const file = scratchFiles();
const NOW = Date.now();

function commandsOn(url, store) {
  return {
    store,
    async serve(options, ...times) {
      const service = new UniqueCounter({ store, ...options });
      for (const time of times.length > 0 ? times : [NOW]) service.add("all", `served ${time}`, time);
      await service.close();
    },
    load: (...flags) => pds(["import", "--store", url, "--column", "user", ...flags], `user,time\nann,${NOW}\n`),
    ask: (...flags) => pds(["visitors", "--store", url, ...flags]),
    expiring: async () => (await store.expiries(await keysOf(store))).map((life) => life !== Infinity),
  };
}

function onSqlite() {
  const path = file();
  const database = new Database(path);
  onTestFinished(() => database.close());
  return { ...commandsOn(`sqlite:${path}`, sqliteStore(database)), path };
}

async function onRedis(...settings) {
  const server = await startRedis(async () => settings);
  const client = new Redis(server.port, server.host);
  onTestFinished(() => Promise.all([client.disconnect(), server.stop()]));
  return commandsOn(`redis://${server.host}:${server.port}`, redisStore(client));
}

function testExpiries(open) {
  test.each([
    // The service's retain, whether it is recorded, the flags, and the refusal.
    ["90d", true, [], undefined],
    ["90d", true, ["--retain", "7d"], /--retain is 7d.*90d/],
    ["90d", true, ["--retain", "forever"], /--retain is forever.*90d/],
    [undefined, true, ["--retain", "7d"], /--retain is 7d.*forever/],
    ["90d", false, [], /--retain/],
    ["90d", false, ["--retain", "90d"], undefined],
    ["90d", false, ["--retain", "forever"], /--retain is forever/],
    [undefined, false, ["--retain", "7d"], /--retain is 7d.*for ever/],
    [undefined, false, [], undefined],
  ])("import never changes whether a key expires: %s, recorded %s, %j", async (retain, isRecorded, flags, refusal) => {
    const { store, serve, load, expiring } = await open();
    await serve({ retain });
    if (!isRecorded) await store.delete([CATALOG]);
    expect(await load(...flags)).toEqual(
      refusal ? refused(2, refusal) : printed(expect.stringMatching(/^imported 1 /)),
    );
    expect(await expiring()).toEqual([retain !== undefined]);
  });

  test("nor for a key from before the service had a retain", async () => {
    const { serve, load, expiring } = await open();
    await serve({});
    await serve({ retain: "90d" }, NOW - 2 * DAY);
    expect([(await load()).status, await expiring()]).toEqual([0, [true, false]]);
  });
}

describe("on SQLite", () => testExpiries(onSqlite));

describeLive("on Redis", () => {
  testExpiries(onRedis);

  test("a server that may evict is refused, unless that is allowed", async () => {
    const { load } = await onRedis("--maxmemory", "100mb", "--maxmemory-policy", "volatile-lru");
    expect(await load()).toEqual(refused(1, /noeviction.*--allow-eviction/));
    expect((await load("--allow-eviction")).status).toBe(0);
  });
});

test.each([true, false])("both take the service's zone and period, recorded %s", async (isRecorded) => {
  const { store, serve, load, ask } = onSqlite();
  await serve({ per: "hour", timeZone: "Asia/Calcutta" });
  if (!isRecorded) await store.delete([CATALOG]);
  await load();
  expect(await readCatalog(store)).toMatchObject([{ per: "hour", timeZone: "Asia/Calcutta" }]);
  for (const flags of [[], ["--time-zone", "Asia/Kolkata"]]) {
    expect(await ask(...flags)).toEqual(printed(expect.stringMatching(/^period\tcount\n.*T\d\d\+05:30\t2\n$/)));
  }
  for (const run of [load, ask]) expect(await run("--time-zone", "UTC")).toEqual(refused(2, /UTC.*Asia\/Calcutta/));
});

test("of several periods days are meant, and a coarser one is rolled up", async () => {
  const { serve, ask } = onSqlite();
  const times = [Date.parse("2026-10-05"), Date.parse("2026-10-06")];
  for (const per of ["minute", "hour"]) await serve({ per }, ...times);
  expect(await ask()).toEqual(refused(2, /minute and hour.*--per/));
  expect(await ask("--per", "week")).toEqual(printed("period\tcount\n2026-W41\t2\n"));
  await serve({ per: "day" }, times[0]);
  expect(await ask()).toEqual(printed("period\tcount\n2026-10-05\t1\n"));
});

test.each([true, false])("a range past the service's retain is refused, recorded %s", async (isRecorded) => {
  const { store, serve, ask } = onSqlite();
  await serve({ retain: "7d" });
  if (!isRecorded) await store.delete([CATALOG]);
  expect(await ask("--last", "30d")).toEqual(refused(2, /older than retain/));
  expect(await ask("--last", "7d", "--top", "1")).toEqual(printed("page\tcount\nall\t1\n"));
  if (isRecorded) expect(await ask("--retain", "30d", "--last", "30d")).toEqual(refused(2, /30d.*7d/));
});

test.each([
  ["US/Eastern", "America/New_York"],
  ["+00:00", "UTC"],
  ["Asia/Calcutta", "Asia/Kolkata"],
])("keys from before the catalogue under %s are found and written as %s", async (stored, given) => {
  const { store, serve, load, ask } = onSqlite();
  await serve({ timeZone: stored });
  await store.delete([CATALOG]);
  expect(await ask("--time-zone", given, "--top", "1")).toEqual(printed("page\tcount\nall\t1\n"));
  await load("--time-zone", given);
  expect([await ask("--top", "1"), (await keysOf(store)).length]).toEqual([printed("page\tcount\nall\t2\n"), 1]);
});

test("keys from before the catalogue can be asked beside an entry in another zone", async () => {
  const { store, serve, load, ask } = onSqlite();
  await serve({ timeZone: "Europe/Paris" }, NOW, NOW + 1);
  await store.delete([CATALOG]);
  await load("--time-zone", "UTC");
  expect(await ask("--time-zone", "Europe/Paris", "--top", "1")).toEqual(printed("page\tcount\nall\t2\n"));
});

test("a new length of period takes the prefix's retain, and another hasher's counter is left alone", async () => {
  const { store, serve, load } = onSqlite();
  await serve({ retain: "90d" });
  await load("--per", "hour");
  expect((await readCatalog(store)).map(({ retain }) => retain)).toEqual([90 * DAY, 90 * DAY]);
  await serve({ prefix: "seeded", hasher: murmur64a(7n) });
  expect(await load("--prefix", "seeded")).toEqual(refused(2, /only the default hasher/));
});

test("a retain of under a day takes a row stamped now", async () => {
  const { load, ask, store } = onSqlite();
  expect((await load("--per", "minute", "--retain", "1h")).stdout).toMatch(/^imported 1 /);
  expect(await ask("--top", "1")).toEqual(printed("page\tcount\nall\t1\n"));
  expect(await readCatalog(store)).toMatchObject([{ retain: HOUR }]);
});

test.each([
  [["--table", "typo"], /no counter.*--table/],
  [["--prefix", "typo"], /no counter for --prefix typo.*are uv/],
  [["--per", "hour"], /no counter.*only by day/],
])("a question about %j is an error, and changes nothing", async (flags, pattern) => {
  const { serve, ask, path } = onSqlite();
  await serve({});
  const before = readFileSync(path);
  expect(await ask(...flags)).toEqual(refused(2, pattern));
  expect(readFileSync(path).equals(before)).toBe(true);
});

describePostgres("on PostgreSQL", (server) => {
  test.each([
    ["a row to write", `ann,${NOW}\n`, 1, /^pds: PostgreSQL is unavailable.*\n$/],
    ["only its connection to close", "", 0, /^$/],
  ])("import ends when the server stays silent, with %s", async (_, rows, code, message) => {
    const { user, host, port, database } = server.address;
    const pool = poolFor(server.address);
    await commandsOn("", postgresStore(pool)).serve({});
    const url = `postgres://${user}@${host}:${port}/${database}?application_name=import&query_timeout=2000`;
    const command = startPds(["import", "--store", url, "--column", "user"]);
    onTestFinished(() => command.kill("SIGKILL"));
    // It has looked at the store, and waits for its rows.
    const idle = `SELECT pid FROM pg_stat_activity
      WHERE application_name = 'import' AND state = 'idle' AND state_change < now() - interval '1 second'`;
    const backends = async () => (await pool.query(idle)).rows.map(({ pid }) => pid);
    await expect.poll(backends, { timeout: 60_000 }).toHaveLength(1);
    for (const pid of await backends()) {
      process.kill(pid, "SIGSTOP");
      onTestFinished(() => process.kill(pid, "SIGCONT"));
    }
    command.stdin.end(`user,time\n${rows}`);
    const [stderr, [status]] = await Promise.all([text(command.stderr), once(command, "exit")]);
    expect([status, stderr]).toEqual([code, expect.stringMatching(message)]);
  });
});
