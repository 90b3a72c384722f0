import { createRequire } from "node:module";
import { setImmediate, setTimeout } from "node:timers/promises";
import { sqliteStore } from "@pds/storage";
import { checkStoreContract } from "@pds/storage/testing";
import { manualClock } from "@pds/testing/clock";
import { coded } from "@pds/testing/errors";
import { scratchFiles } from "@pds/testing/scratch";
import { expectCareful, forwarding, increment, keysOf, put } from "@pds/testing/stores";
import { numbered } from "@pds/testing/vectors";
import Database from "libsql";
import { describe, expect, onTestFinished, test, vi } from "vitest";

const file = scratchFiles();
const require = createRequire(import.meta.url);
const NodeSqlite =
  process.versions.sqlite && require("node:module").isBuiltin("node:sqlite") && require("node:sqlite").DatabaseSync;
const BetterSqlite3 = process.env.BETTER_SQLITE3 && require(process.env.BETTER_SQLITE3);
const drivers = Object.entries({ libsql: Database, "node:sqlite": NodeSqlite, "better-sqlite3": BetterSqlite3 });
const WRITTEN = { status: "fulfilled", value: undefined };

describe.each(drivers.filter(([, Driver]) => Driver))("sqliteStore on %s", (_, Driver) => {
  function open(options = {}, path = file()) {
    const { now, advance } = manualClock();
    const database = new Driver(path);
    return { store: sqliteStore(database, { now, ...options }), advance, database, path };
  }

  test("keeps the contract, also behind a wrapper", async () => {
    await checkStoreContract(({ now }) => open({ now }).store);
    await checkStoreContract(({ now }) => forwarding(open({ now }, ":memory:").store));
    await expectCareful(open().store);
  });

  test("reclaims expired rows as others are written", async () => {
    const { store, advance, database } = open();
    await store.update(numbered("old", 1000).map((key) => put(key, "x", 1000)));
    advance(1000);
    await store.update([put("new", "x")]);
    expect(database.prepare("SELECT count(*) AS n FROM pds").get().n).toBe(1);
  });

  test.each([true, false])("waits out a locked database without blocking (table made already: %s)", async (isMade) => {
    const { store, path } = open();
    if (isMade) await store.read(["k"]);
    const other = new Driver(path);
    other.exec("BEGIN EXCLUSIVE");
    const waiting = Promise.all([
      store.update([put("k", "v")]),
      store.read(["missing"]),
      keysOf(store, "z"),
      store.delete(["z"]),
    ]);
    await setTimeout(100);
    other.exec("COMMIT");
    expect(await waiting).toEqual([[WRITTEN], [undefined], [], undefined]);
    expect(await keysOf(store)).toEqual(["k"]);
  });

  test("waits with the driver's own blocking timeout off, and puts that back", async () => {
    const { store, database, path } = open();
    const timeoutNow = () => database.prepare("PRAGMA busy_timeout").get().timeout;
    const other = new Driver(path);
    for (const theirs of [600_000, 700_000]) {
      database.exec(`PRAGMA busy_timeout = ${theirs}`);
      other.exec("BEGIN EXCLUSIVE");
      // Were the event loop held, the lock could never be released, and this would hang.
      const waiting = Promise.all([store.update([put("k", "v")]), store.read(["missing"])]);
      await setTimeout(20);
      expect(timeoutNow()).toBe(theirs);
      other.exec("COMMIT");
      expect([await waiting, timeoutNow()]).toEqual([[[WRITTEN], [undefined]], theirs]);
    }
  });

  test("of many writes that wait for a reader, only one group keeps trying", async () => {
    const { store, path } = open();
    await store.update([put("n", 0)]);
    const other = new Driver(path);
    other.exec("BEGIN");
    other.prepare("SELECT * FROM pds").all();
    const applies = Array.from({ length: 1000 }, () => vi.fn(increment("n").apply));
    const waiting = Promise.all(applies.map((apply) => store.update([{ key: "n", apply }])));
    await expect.poll(() => applies[0].mock.calls.length, { timeout: 60_000 }).toBeGreaterThan(3);
    expect(applies.filter((apply) => apply.mock.calls.length > 0).length).toBeLessThanOrEqual(200);
    other.exec("COMMIT");
    expect((await waiting).flat()).toEqual(Array(1000).fill(WRITTEN));
    expect(`${await store.read(["n"])}`).toBe("1000");
  });

  test("calls that arrive together share a transaction, also from separate callbacks, and a lone one runs at once", async () => {
    const { store, database } = open();
    await store.update([put("k", "v")]);
    await setImmediate();
    const exec = vi.spyOn(database, "exec");
    const count = (statement) => exec.mock.calls.filter(([sql]) => sql === statement).length;
    const lone = store.update([put("lone", "v")]);
    expect(count("COMMIT")).toBe(1);
    await lone;
    const keys = numbered("k", 64);
    const inCallbacks = (work) => Promise.all(keys.map((key) => setImmediate(key).then(work)));
    await inCallbacks((key) => store.update([put(key, key)]));
    expect((await inCallbacks((key) => store.read([key]))).map(String)).toEqual(keys);
    // A stall of the machine may cut a group short.
    expect(Math.max(count("COMMIT"), count("RELEASE pds_read"))).toBeLessThan(10);
  });

  test("a hole in one call's array shifts no result to another call", async () => {
    const { store } = open();
    const updates = [[put("a", 1)], new Array(1), [put("b", 2)], [{ key: "c" }]].map((call) => store.update(call));
    const statuses = (await Promise.all(updates)).map(([outcome]) => outcome?.status);
    expect(statuses).toEqual(["fulfilled", "rejected", "fulfilled", "rejected"]);
    const reads = [["a"], new Array(1), ["a"], ["b"]].map((keys) => store.read(keys));
    expect((await Promise.all(reads)).map(String)).toEqual(["1", "", "1", "2"]);
  });

  test("calls keep their order, also in a group that takes several transactions", async () => {
    const { store } = open();
    await store.update([put("k", "")]);
    const append = (text) => ({ key: "k", apply: (old) => Buffer.from(`${old ?? ""}${text},`) });
    const slow = { key: "slow", apply: () => void Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20) };
    const texts = numbered("", 450);
    const calls = [store.update([append("gone")]), store.delete(["k"]), store.update([slow])];
    await Promise.all([...calls, ...texts.map((text) => store.update([append(text)]))]);
    expect(`${await store.read(["k"])}`).toBe(`${texts},`);
  });

  test("a lock that outlasts the timeout is PDS_UNAVAILABLE, once for all that is waiting", async () => {
    const { store, database, path } = open({ timeout: "50ms" });
    await store.read(["k"]);
    const other = new Driver(path);
    other.exec("BEGIN EXCLUSIVE");
    const outage = coded("PDS_UNAVAILABLE", /locked.*50 ms/);
    const outcomes = await store.update(numbered("k", 2500).map((key) => put(key, "v")));
    expect([...new Set(outcomes.map(({ reason }) => reason))]).toEqual([outage]);
    for (const call of [() => store.read(["k"]), () => store.delete(["k"]), () => keysOf(store)]) {
      await expect(call()).rejects.toThrow(outage);
    }
    const exec = vi.spyOn(database, "exec");
    const queued = await Promise.all(numbered("k", 1000).map((key) => store.update([put(key, "v")])));
    expect(queued.flat().map(({ reason }) => reason)).toEqual(Array(1000).fill(outage));
    expect(exec.mock.calls.length).toBeLessThan(1000);
    other.exec("COMMIT");
    // A write that comes after the lock is tried, even if this process stalls first.
    const later = ["j", "k"].map((key) => store.update([put(key, "v")]));
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60);
    expect(await Promise.all(later)).toEqual([[WRITTEN], [WRITTEN]]);
  });

  test("a first use within a transaction that is rolled back does no harm", async () => {
    const { store, database } = open();
    database.exec("BEGIN");
    expect(await store.read(["k"])).toEqual([undefined]);
    expect((await store.update([put("k", "v")]))[0].reason.message).toMatch(/within a transaction/);
    database.exec("ROLLBACK");
    expect([await keysOf(store), await store.update([put("k", "v")])]).toEqual([[], [WRITTEN]]);
  });

  test("a first read beside another connection's reading leaves no transaction open", async () => {
    const { store, database, path } = open();
    database.exec("CREATE TABLE orders (id); INSERT INTO orders VALUES (1)");
    const other = new Driver(path);
    other.exec("BEGIN");
    other.prepare("SELECT * FROM orders").all();
    const reading = store.read(["k"]);
    await setTimeout(50);
    other.exec("COMMIT");
    expect(await reading).toEqual([undefined]);
    database.exec("INSERT INTO orders VALUES (2)");
    expect(other.prepare("SELECT * FROM orders").all()).toHaveLength(2);
  });

  test("a read sees the writes that were asked for before it", async () => {
    const { store } = open();
    const writes = numbered("k", 20).map((key) => store.update([put(key, "v")]));
    expect(`${await store.read(["k19"])}`).toBe("v");
    await Promise.all(writes);
  });

  test("works while a statement of the caller's is being iterated", async () => {
    const { store, database } = open();
    database.exec("CREATE TABLE visits (page); INSERT INTO visits VALUES ('a'), ('b'), ('c')");
    for (const { page } of database.prepare("SELECT page FROM visits").iterate()) {
      expect(await store.update([put(page, "v")])).toEqual([WRITTEN]);
      expect(`${await store.read([page])}`).toBe("v");
      // The caller's own guard is back on.
      if (Driver === BetterSqlite3) expect(() => database.exec("DELETE FROM visits")).toThrow(/busy/);
    }
    expect(await keysOf(store)).toEqual(["a", "b", "c"]);
  });

  test("a row that SQLite refuses fails alone", async () => {
    const { store, database } = open();
    await store.read(["a"]);
    database.exec("PRAGMA max_page_count = 20");
    const results = await store.update([put("a", 1), put("big", "x".repeat(1e6)), put("b", 2)]);
    expect(results.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
    const calls = [put("c", 1), put("big", "x".repeat(1e6)), put("d", 2)].map((change) => store.update([change]));
    expect((await Promise.all(calls)).flat().map(({ status }) => status)).toEqual(results.map(({ status }) => status));
    expect(await keysOf(store)).toEqual(["a", "b", "c", "d"]);
  });

  test("among hundreds, only the rows that a trigger refuses fail", async () => {
    const { store, database } = open();
    await store.update([put("k", "v")]);
    database.exec(
      "CREATE TRIGGER refuse BEFORE INSERT ON pds WHEN NEW.value = x'21' BEGIN SELECT RAISE(ABORT, 'no'); END",
    );
    const refused = [0, 150, 151, 1299];
    const keys = numbered("k", 1300);
    const outcomes = await store.update(keys.map((key, i) => (refused.includes(i) ? put(key, "!") : increment(key))));
    expect(outcomes.flatMap(({ status }, i) => (status === "rejected" ? [i] : []))).toEqual(refused);
    expect((await store.read(keys)).map(String)).toEqual(keys.map((_, i) => (refused.includes(i) ? "undefined" : "1")));
  });

  test("a table's name stays a name", async () => {
    const { store, database } = open({ table: 'x"; DROP TABLE users; --' });
    database.exec("CREATE TABLE users (id)");
    await store.update([put("k", "v")]);
    expect([await keysOf(store), await keysOf(sqliteStore(database))]).toEqual([["k"], []]);
    expect(database.prepare("SELECT count(*) AS n FROM users").get().n).toBe(0);
  });
});

test("a path in place of a database is explained", () => {
  expect(() => sqliteStore("visits.db")).toThrow(/open better-sqlite3/);
});

if (!BetterSqlite3) test.skip("sqliteStore on better-sqlite3 (set BETTER_SQLITE3 to that package's folder)");

test("it works when loaded under fake timers", async () => {
  vi.useFakeTimers();
  vi.resetModules();
  onTestFinished(() => vi.useRealTimers().resetModules());
  const store = (await import("@pds/storage")).sqliteStore(new Database(":memory:"));
  for (let i = 0; i < 3; i++) await store.update([increment("n")]);
  expect(`${await store.read(["n"])}`).toBe("3");
});

test("rows may come as arrays", async () => {
  const database = new Database(":memory:");
  const prepare = (sql) => (/^(SELECT|PRAGMA)/.test(sql) ? database.prepare(sql).raw() : database.prepare(sql));
  const store = sqliteStore({ exec: (sql) => database.exec(sql), prepare });
  await store.update([put("k", "v")]);
  expect([`${await store.read(["k"])}`, await keysOf(store)]).toEqual(["v", ["k"]]);
});

test.runIf(NodeSqlite)("node:sqlite may be told to return arrays and bigints", () =>
  checkStoreContract(({ now }) =>
    sqliteStore(new NodeSqlite(":memory:", { returnArrays: true, readBigInts: true }), { now }),
  ),
);
