import { postgresStore } from "@pds/storage";
import { checkStoreContract } from "@pds/storage/testing";
import { manualClock } from "@pds/testing/clock";
import { coded } from "@pds/testing/errors";
import { describeUnless } from "@pds/testing/live";
import { describePostgres, poolFor } from "@pds/testing/postgres";
import { hasPgBouncer, startPgBouncer } from "@pds/testing/postgres-server";
import { freePort } from "@pds/testing/server-process";
import { expectCareful, forwarding, increment, keysOf, put } from "@pds/testing/stores";
import { numbered } from "@pds/testing/vectors";
import pg from "pg";
import { expect, onTestFinished, test, vi } from "vitest";

const WRITTEN = { status: "fulfilled", value: undefined };
let tables = 0;

const makeTable = (store) => store.update([{ key: "k", apply: () => undefined }]);

/** A pool whose clients pass each statement through `intercept(text, send, client)`. */
function intercepted(pool, intercept) {
  return {
    async connect() {
      const client = await pool.connect();
      return {
        query: (text, values) => intercept(text, () => client.query(text, values), client),
        release: client.release,
        on: (...args) => client.on(...args),
        off: (...args) => client.off(...args),
      };
    },
  };
}

test("anything but a pool is explained, without showing a password", () => {
  expect(() => postgresStore("postgres://pds:secret@localhost")).toThrow(/new pg.Pool.*got a string\.$/);
  expect(() => postgresStore(new pg.Client())).toThrow(/must be a Pool/);
  expect(() => postgresStore(new pg.Pool(), { table: "é".repeat(32) })).toThrow(/63 bytes/);
});

test("a server that is not there is PDS_UNAVAILABLE", async () => {
  const store = postgresStore(poolFor({ host: "127.0.0.1", port: await freePort() }));
  await expect(store.read(["k"])).rejects.toThrow(coded("PDS_UNAVAILABLE", /ECONNREFUSED/));
});

describePostgres("postgresStore", (server) => {
  function open(options = {}, pool = poolFor(server.address)) {
    const table = options.table ?? `table${tables++}`;
    return { store: postgresStore(pool, { table, ...options }), pool, table };
  }
  const countRows = async (pool, table) => Number((await pool.query(`SELECT count(*) FROM ${table}`)).rows[0].count);

  test("keeps the contract behind a wrapper, and whatever the default isolation", async () => {
    const pool = poolFor(server.address, { options: "-c default_transaction_isolation=serializable" });
    await checkStoreContract(({ now }) => forwarding(open({ now }, pool).store));
    await expectCareful(open().store);
  });

  describeUnless(!hasPgBouncer() && "pgbouncer was not found: install it, or set PGBOUNCER", "through a pooler", () => {
    test("keeps the contract", async () => {
      const bouncer = await startPgBouncer(server.address);
      onTestFinished(bouncer.stop);
      const pool = poolFor(bouncer.address);
      await checkStoreContract(({ now }) => open({ now }, pool).store);
    });
  });

  function recorded(options) {
    const statements = [];
    const pool = intercepted(poolFor(server.address), (text, send) => statements.push(text) && send());
    return { ...open(options, pool), statements };
  }

  /** The rows and index entries that the work's statements read from the store's table. */
  async function rowsReadBy(table, now, work) {
    const soFar = `SELECT sum(pg_stat_get_xact_tuples_returned(oid))::int AS n FROM pg_class WHERE relname ~ '^${table}($|_)'`;
    let total = 0;
    const pool = intercepted(poolFor(server.address), async (text, send, client) => {
      if (text === "COMMIT") total += (await client.query(soFar)).rows[0].n;
      const result = await send();
      if (text.startsWith("BEGIN")) total -= (await client.query(soFar)).rows[0].n;
      return result;
    });
    const { store } = open({ table, now }, pool);
    await makeTable(store);
    total = 0;
    await work(store);
    return total;
  }

  test("keeps the contract whatever the pool makes of bytes and numbers", async () => {
    const types = { getTypeParser: (oid) => (oid === 25 ? String : () => ({ parsed: oid })) };
    for (const options of [{ binary: true }, { types }]) {
      const pool = poolFor(server.address, options);
      await checkStoreContract(({ now }) => open({ now }, pool).store);
    }
  });

  test("a thousand changes take a few statements", async () => {
    const { store, statements } = recorded({ now: () => 0 });
    await makeTable(store);
    statements.length = 0;
    await store.update(numbered("k", 1000).map(increment));
    await store.read(numbered("k", 1000));
    expect(statements).toHaveLength(5 + 3);
  });

  test("calls that arrive together share a transaction, in which each fails alone", async () => {
    const { store, statements, table } = recorded();
    await makeTable(store);
    statements.length = 0;
    const keys = numbered("k", 64);
    const broken = { key: "broken", apply: () => "text" };
    const together = async (changes) =>
      (await Promise.all(changes.map((change) => store.update([change])))).flat().map(({ reason }) => reason?.name);
    expect(await together([broken, ...keys.map(increment)])).toEqual(["TypeError", ...keys.map(() => undefined)]);
    expect((await Promise.all(keys.map((key) => store.read([key])))).map(String)).toEqual(keys.map(() => "1"));
    expect(statements.filter((text) => text === "COMMIT").length).toBeLessThan(10);

    await poolFor(server.address).query(`ALTER TABLE ${table} ADD CHECK (value <> '!')`);
    expect(await together([increment("new"), put("k1", "!"), increment("k2")])).toEqual([
      undefined,
      "error",
      undefined,
    ]);
    expect(`${await store.read(["new", "k1", "k2"])}`).toBe("1,1,2");
  });

  test.each([
    ["locked", "SELECT * FROM TABLE WHERE key = 'held' FOR UPDATE", "held"],
    ["being changed", "UPDATE TABLE SET value = '1' WHERE key = 'held'", "held"],
    ["being added", "INSERT INTO TABLE VALUES ('new', 'new', '1')", "new"],
  ])("a key that is %s elsewhere does not hold up its group", async (_, statement, key) => {
    const { store, table } = open();
    await store.update([put("held", 1), put("a", 1)]);
    const holder = await poolFor(server.address).connect();
    await holder.query(`BEGIN; ${statement.replace("TABLE", table)}`);
    const [held, ...others] = [key, "a", "b"].map((key) => store.update([increment(key)]));
    expect(await Promise.all(others)).toEqual([[WRITTEN], [WRITTEN]]);
    await holder.query("COMMIT");
    holder.release();
    expect([await held, `${await store.read([key, "a", "b"])}`]).toEqual([[WRITTEN], "2,2,1"]);
  });

  test("a write gives way to one that locks new and old keys in one order, as 0.1 does", async () => {
    const { store: first, table, pool } = open();
    await first.update([put("old", 1)]);
    const other = await pool.connect();
    await other.query(`BEGIN; INSERT INTO ${table} VALUES ('new', 'new', '1')`);
    const errors = [];
    let otherWrite;
    const watched = intercepted(pool, async (text, send) => {
      const result = await send().catch((error) => errors.push(error.code) && Promise.reject(error));
      if (text.endsWith("FOR UPDATE")) otherWrite ??= other.query(`UPDATE ${table} SET value = '5'; COMMIT`);
      return result;
    });
    const { store } = open({ table }, watched);
    const changes = [increment("new"), increment("old"), increment("own"), { key: "none", apply: () => undefined }];
    expect(await store.update(changes)).toEqual(changes.map(() => WRITTEN));
    await otherWrite.finally(() => other.release());
    expect([errors, `${await store.read(["new", "old", "own"])}`]).toEqual([["55P03"], "6,6,1"]);
    expect(await countRows(pool, table)).toBe(3);
  });

  test("a key that a policy bars, or whose row it hides, fails alone", async () => {
    const { store: owner, table, pool } = open();
    await owner.update([put("hidden", 1)]);
    await pool.query(`CREATE ROLE tenant LOGIN; GRANT ALL ON ${table} TO tenant;
      ALTER TABLE ${table} ADD tenant name DEFAULT current_user, ENABLE ROW LEVEL SECURITY;
      CREATE POLICY own ON ${table} USING (tenant = current_user AND key <> 'barred')`);
    const { store } = open({ table }, poolFor({ ...server.address, user: "tenant" }));
    for (const refused of ["barred", "hidden"]) {
      const outcomes = await Promise.all(["a", refused, "b"].map((key) => store.update([increment(key)])));
      expect(outcomes.map(([{ reason }]) => reason?.code)).toEqual([undefined, "42501", undefined]);
    }
    expect(`${await store.read(["a", "b"])}`).toBe("2,2");
  });

  test("under an old snapshot, a write reads nothing of the keys made or reclaimed since", async () => {
    const { now, advance } = manualClock();
    const { store, pool, table } = open({ now });
    await makeTable(store);
    const dump = await pool.connect();
    await dump.query(`BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT * FROM ${table}`);
    await store.update(numbered("brief", 500).map((key) => put(key, "x", 1)));
    await store.update(numbered("k", 3000).map((key) => put(key, "x", 1e9)));
    advance(1);
    const read = await rowsReadBy(table, now, async (store) => {
      advance(5000);
      await store.update([put("k7", "y", 1e9)]);
    });
    await dump.query("COMMIT");
    dump.release();
    expect([read > 0, read < 10, await countRows(pool, table)]).toEqual([true, true, 3000]);
  });

  test("without statistics, listing reads each row once", async () => {
    const { store, pool, table } = open();
    await makeTable(store);
    await pool.query(`ALTER TABLE ${table} SET (autovacuum_enabled = off)`);
    await store.update(numbered("k", 10_000).map((key) => put(key, "x")));
    const read = await rowsReadBy(table, Date.now, async (store) =>
      expect(await keysOf(store, "k")).toHaveLength(10_000),
    );
    expect(Math.round(read / 1000)).toBe(10);
  });

  test("an update makes one version of its row", async () => {
    const { store, pool, table } = open();
    for (let i = 0; i < 5; i++) await store.update([increment("n")]);
    expect((await pool.query(`SELECT ctid::text FROM ${table}`)).rows).toEqual([{ ctid: "(0,5)" }]);
  });

  test("expired rows are reclaimed, and a change that writes nothing leaves no row", async () => {
    const { now, advance } = manualClock();
    const { store, pool, table } = open({ now });
    await store.update(numbered("old", 2500).map((key) => put(key, "x", 10)));
    advance(10);
    for (let i = 0; i < 3; i++) await store.update([put("new", "x"), { key: "none", apply: () => undefined }]);
    expect(await countRows(pool, table)).toBe(1);
  });

  test("stores that start together make the table once", async () => {
    const pool = poolFor(server.address);
    for (const table of numbered("together", 10)) {
      const stores = Array.from({ length: 8 }, () => postgresStore(pool, { table }));
      const outcomes = await Promise.all(stores.map((store) => store.update([increment("n")])));
      expect([outcomes.flat(), `${await stores[0].read(["n"])}`]).toEqual([Array(8).fill(WRITTEN), "8"]);
      expect((await pool.query("SELECT 1 FROM pg_indexes WHERE tablename = $1", [table])).rowCount).toBe(2);
    }
  });

  test("writes, deletes and reclaiming in any order never deadlock", async () => {
    const errors = [];
    const pool = intercepted(poolFor(server.address), (_, send) =>
      send().catch((error) => errors.push(error.code) && Promise.reject(error)),
    );
    const { store, table } = open({}, pool);
    await makeTable(store);
    errors.length = 0;
    const keys = numbered("k", 300);
    const work = async (order, ttl) => {
      // Within one store they would take turns.
      const { store } = open({ table }, pool);
      for (let round = 0; round < 10; round++) {
        await store.update(order.map((key) => put(key, "x", ttl)));
        await store.delete(order.slice(100));
      }
    };
    await Promise.all([work(keys), work(keys.toReversed()), work(keys.toSorted(), 1), work(numbered("j", 300), 1)]);
    // A writer of new keys gives way by a lock timeout.
    expect(errors.filter((code) => code !== "55P03")).toEqual([]);
  });

  test("a table's name stays a name, and a role that may not make tables can use one", async () => {
    const table = 'x"; DROP TABLE users; -- $1';
    const { store, pool } = open({ table });
    await pool.query("CREATE TABLE users (id int); CREATE ROLE app LOGIN");
    await store.update([put("k", "v")]);
    await pool.query(`GRANT SELECT, INSERT, UPDATE, DELETE ON ${pg.escapeIdentifier(table)} TO app`);
    const restricted = open({ table }, poolFor({ ...server.address, user: "app" })).store;
    expect([await restricted.update([put("j", "v")]), await keysOf(restricted)]).toEqual([[WRITTEN], ["j", "k"]]);
    expect(await countRows(pool, "users")).toBe(0);
  });

  test("a row that the server refuses fails alone, and large values share a transaction", async () => {
    const { store, pool, table } = open();
    await makeTable(store);
    await pool.query(`ALTER TABLE ${table} ADD CHECK (value <> '!')`);
    const large = "x".repeat(1_500_000);
    const outcomes = await store.update([
      increment("a"),
      put("b", "!"),
      put("c", large),
      put("d", large),
      increment("a"),
    ]);
    expect(outcomes.map(({ reason }) => reason?.code)).toEqual([undefined, "23514", undefined, undefined, undefined]);
    expect((await store.read(["a", "b", "c", "d"])).map((value) => value?.length)).toEqual([
      1,
      undefined,
      1_500_000,
      1_500_000,
    ]);
    expect(`${await store.read(["a"])}`).toBe("2");
  });

  test("a connection cut before the commit is tried again, and one cut during it applies nothing twice", async () => {
    let cutAfter;
    const pool = intercepted(poolFor(server.address), async (text, send, client) => {
      const result = await send();
      if (!cutAfter?.test(text)) return result;
      cutAfter = undefined;
      client.connection.stream.destroy();
      return client.query("SELECT 1");
    });
    const { store } = open({}, pool);
    await makeTable(store);
    for (cutAfter of [/DO NOTHING/, /^BEGIN/, /FOR UPDATE$/, /excluded/]) {
      expect([await store.update([increment("n")]), cutAfter]).toEqual([[WRITTEN], undefined]);
    }
    cutAfter = /^COMMIT/;
    expect((await store.update([increment("n")]))[0].reason).toEqual(coded("PDS_UNAVAILABLE", /may have been stored/));
    expect(`${await store.read(["n"])}`).toBe("5");
  });

  test("reads that time out on a locked table leave nothing waiting on the server", async () => {
    const { store: patient, table, pool } = open();
    await makeTable(patient);
    const holder = await pool.connect();
    await holder.query(`BEGIN; LOCK TABLE ${table}`);
    const { store } = open({ table, timeout: "50ms" });
    for (let i = 0; i < 3; i++) await expect(store.read(["k"])).rejects.toThrow(coded("PDS_UNAVAILABLE"));
    const waiting = async () => (await pool.query("SELECT 1 FROM pg_locks WHERE NOT granted")).rowCount;
    await expect.poll(waiting, { timeout: 60_000 }).toBe(0);

    const hasty = poolFor(server.address, { query_timeout: 50 });
    const connect = vi.spyOn(hasty, "connect");
    expect((await open({ table }, hasty).store.update([put("k", 1)]))[0].reason).toEqual(coded("PDS_UNAVAILABLE"));
    expect(connect).toHaveBeenCalledTimes(1);
    await holder.query("COMMIT");
    holder.release();
  });

  test("only a write makes the table", async () => {
    const { store, pool, table } = open();
    await store.delete(["k"]);
    expect([await store.read(["k"]), await store.expiries(["k"]), await keysOf(store)]).toEqual([
      [undefined],
      [undefined],
      [],
    ]);
    await expect(countRows(pool, table)).rejects.toThrow(/does not exist/);
  });

  test("changes that wait for one locked key leave the pool to the others", async () => {
    const { store, table } = open({}, poolFor(server.address, { max: 3 }));
    await store.update([put("locked", 0)]);
    const holder = await poolFor(server.address).connect();
    await holder.query(`BEGIN; SELECT * FROM ${table} FOR UPDATE`);
    const waiting = numbered("", 10).map(() => store.update([increment("locked")]));
    expect([await store.update([put("free", 1)]), `${await store.read(["locked"])}`]).toEqual([[WRITTEN], "0"]);
    await holder.query("COMMIT");
    holder.release();
    await Promise.all(waiting);
    expect(`${await store.read(["locked"])}`).toBe("10");
  });

  test("an idle connection that is cut does not end the process", async () => {
    const pool = new pg.Pool(server.address);
    onTestFinished(() => pool.end());
    const { store } = open({}, pool);
    await store.update([put("k", 1)]);
    const [{ pid }] = (await pool.query("SELECT pg_backend_pid() AS pid")).rows;
    await poolFor(server.address).query("SELECT pg_terminate_backend($1)", [pid]);
    await expect.poll(() => pool.totalCount, { timeout: 60_000 }).toBe(0);
    expect(`${await store.read(["k"])}`).toBe("1");
  });

  test("a row that stays locked, or a pool that stays full, is PDS_UNAVAILABLE", async () => {
    const pool = poolFor(server.address, { max: 2 });
    const { store: patient, table } = open({}, pool);
    const { store } = open({ table, timeout: "100ms" }, pool);
    await patient.update([put("k", 1)]);
    const holder = await pool.connect();
    await holder.query(`BEGIN; SELECT * FROM ${table} FOR UPDATE`);
    expect((await store.update([increment("k")]))[0].reason).toEqual(coded("PDS_UNAVAILABLE"));
    const other = await pool.connect();
    await expect(store.read(["k"])).rejects.toThrow(coded("PDS_UNAVAILABLE", /pool.*100 ms/));
    other.release();
    await holder.query("COMMIT");
    holder.release();
    expect([await patient.update([increment("k")]), `${await patient.read(["k"])}`]).toEqual([[WRITTEN], "2"]);
    expect(pool.idleCount).toBe(pool.totalCount);
  });
});
