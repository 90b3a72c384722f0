import { postgresStore, sqliteStore } from "@pds/storage";
import { onDiscard, scanKeys } from "@pds/storage/internal";
import { manualClock } from "@pds/testing/clock";
import { describePostgres, poolFor } from "@pds/testing/postgres";
import { put } from "@pds/testing/stores";
import { numbered } from "@pds/testing/vectors";
import Database from "libsql";
import { describe, expect, test, vi } from "vitest";

/** Each key, with its value as text if that came too. */
async function scanned(store, wishes) {
  const rows = [];
  for await (const { keys, values } of scanKeys(store, "p:", wishes)) {
    for (const [i, key] of keys.entries()) rows.push([key, values?.[i] && `${Buffer.from(values[i])}`]);
  }
  return rows.sort();
}

async function expectScansEqualReads(open) {
  const clock = manualClock();
  const store = open(clock.now);
  const long = `p:${"長".repeat(400)}:a`;
  const small = [
    "p:\0,\ufeff😀:a",
    "p:x:b",
    ...numbered("p:", 4500).map((key) => `${key}:${key.length % 2 ? "a" : "c"}`),
  ];
  await store.update([
    ...small.map((key) => put(key, key)),
    ...[long, "p:large:a"].map((key) => put(key, "x".repeat(501))),
    put("p:expired:a", "gone", 1),
    put("q:other:a", "other"),
  ]);
  clock.advance(1);
  const all = [...small.map((key) => [key, key]), [long, undefined], ["p:large:a", undefined]].sort();
  const wantsValues = () => true;
  expect(await scanned(store, { wantsValues, containing: [":a", ":b"] })).toEqual(
    all.filter(([key]) => !key.endsWith(":c")),
  );
  // A wrapper that replaces `read` is never gone round.
  const wrapped = { ...store, read: (keys) => store.read(keys) };
  expect(await scanned(wrapped, { wantsValues })).toEqual(all.map(([key]) => [key, undefined]));
}

describe.each(["UTF-8", "UTF-16"])("in a SQLite file of %s", (encoding) => {
  test("a scan gives the wanted keys, and their small values", () => {
    const database = new Database(":memory:");
    database.exec(`PRAGMA encoding = '${encoding}'`);
    return expectScansEqualReads((now) => sqliteStore(database, { now }));
  });
});

describePostgres("in PostgreSQL", (server) => {
  test("a scan gives the wanted keys, and their small values", () =>
    expectScansEqualReads((now) => postgresStore(poolFor(server.address), { now })));

  test("a change hears that its result is discarded if the write is refused, but not if its commit goes unanswered", async () => {
    const pool = poolFor(server.address);
    let failing = /^$/;
    async function connect() {
      const client = await pool.connect();
      const query = (text, values) =>
        failing.test(text) ? Promise.reject(new Error("Query read timeout")) : client.query(text, values);
      return { query, release: (destroy) => client.release(destroy), on() {}, off() {} };
    }
    const store = postgresStore({ connect });
    await store.update([put("key", 1)]);
    for (const [statement, discards] of [
      [/\bUPDATE\b.* SET\b/s, 1],
      [/^COMMIT/, 0],
    ]) {
      failing = statement;
      expect(await refusedChange(store)).toEqual({ status: "rejected", runs: 1, discards });
    }
  });
});

async function refusedChange(store) {
  const [apply, listener] = [vi.fn(() => Uint8Array.of(1)), vi.fn()];
  onDiscard(apply, listener);
  const [{ status }] = await store.update([{ key: "key", apply }]);
  return { status, runs: apply.mock.calls.length, discards: listener.mock.calls.length };
}

test("a change that SQLite refuses hears that its result is discarded, alone or in a group", async () => {
  const database = new Database(":memory:");
  const store = sqliteStore(database);
  await store.update([put("first", 1)]);
  database.exec("CREATE TRIGGER refuse BEFORE INSERT ON pds BEGIN SELECT RAISE(ABORT, 'no'); END");
  for (const { status, runs, discards } of await Promise.all([store, store, store].map(refusedChange))) {
    expect([status, runs > 0, discards]).toEqual(["rejected", true, runs]);
  }
});

test("a change hears of each result that a rollback discards, and not of the one that stands", async () => {
  const database = new Database(":memory:");
  const store = sqliteStore(database);
  await store.update([put("first", 1)]);
  database.exec(
    `CREATE TRIGGER refuse BEFORE INSERT ON pds WHEN NEW.key = CAST('bad' AS BLOB) BEGIN SELECT RAISE(ABORT, 'no'); END`,
  );
  const [apply, listener] = [vi.fn(() => Uint8Array.of(1)), vi.fn()];
  onDiscard(apply, listener);
  await store.update([{ key: "good", apply }, put("bad", 1)]);
  expect([apply.mock.calls.length, listener.mock.calls.length]).toEqual([2, 1]);
});
