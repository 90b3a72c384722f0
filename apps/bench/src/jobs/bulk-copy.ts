// Puts millions of keys into a new store, by the quickest way that it has. The rows are those of docs/formats.
import { open } from "node:fs/promises";
import { join } from "node:path";
import { redisStore } from "@pds/redis";
import { memoryStore, postgresStore, type Store, sqliteStore } from "@pds/storage";
import type { Redis } from "ioredis";
import Database from "libsql";
import type pg from "pg";
import { withPostgres, withRedis } from "./stores";

export interface Entry {
  key: string;
  value: Uint8Array;
}

const BATCH = 20_000;

/** Two batches are under way at once, so that the next is prepared while a server takes the last. */
async function inBatches(entries: readonly Entry[], write: (batch: Entry[]) => Promise<unknown>): Promise<void> {
  let copied = 0;
  async function writeOn(): Promise<void> {
    while (copied < entries.length) {
      const first = copied;
      copied += BATCH;
      await write(entries.slice(first, copied));
    }
  }
  await Promise.all([writeOn(), writeOn()]);
}

async function copyByUpdates(store: Store, entries: readonly Entry[], ttl: number): Promise<Store> {
  await inBatches(entries, (batch) => store.update(batch.map(({ key, value }) => ({ key, ttl, apply: () => value }))));
  return store;
}

/** The disk is not waited for during the copy, and is again after it. */
async function copyToSqlite(path: string, entries: readonly Entry[], ttl: number): Promise<Store> {
  const loading = new Database(path);
  loading.exec("PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY");
  await copyByUpdates(sqliteStore(loading), entries, ttl);
  loading.close();
  const file = await open(path, "r+");
  await file.sync().finally(() => file.close());
  return sqliteStore(new Database(path));
}

/** Keys and values in turn, each after its length in two bytes. One argument costs a client far less than many. */
function packed(batch: readonly Entry[]): Buffer {
  const bytes = Buffer.alloc(batch.reduce((sum, { key, value }) => sum + 4 + key.length + value.length, 0));
  let at = 0;
  for (const { key, value } of batch) {
    at = bytes.writeUInt16BE(key.length, at);
    at = bytes.writeUInt16BE(value.length, at + bytes.write(key, at, "ascii"));
    bytes.set(value, at);
    at += value.length;
  }
  return bytes;
}

const SET_EACH = `local at = 1
while at <= #ARGV[1] do
  local key, value
  key, value, at = struct.unpack('>Hc0Hc0', ARGV[1], at)
  redis.call('SET', key, value, 'PX', ARGV[2])
end`;

async function copyToRedis(redis: Redis, entries: readonly Entry[], ttl: number): Promise<Store> {
  await inBatches(entries, (batch) => redis.eval(SET_EACH, 0, packed(batch), ttl));
  return redisStore(redis);
}

const INSERT_EACH = `INSERT INTO pds (id, key, value, expires)
  SELECT key::bytea, key::bytea, substring($2::bytea FROM start FOR size), $5
  FROM unnest($1::text[], $3::int[], $4::int[]) AS sent (key, start, size)`;

async function copyToPostgres(pool: pg.Pool, entries: readonly Entry[], ttl: number): Promise<Store> {
  // The store makes its table at its first write.
  const store = await copyByUpdates(postgresStore(pool, { table: "pds" }), entries.slice(0, 1), ttl);
  await inBatches(entries.slice(1), (batch) => {
    const sizes = batch.map(({ value }) => value.length);
    const starts = [1];
    for (let i = 1; i < sizes.length; i++) starts.push(starts[i - 1] + sizes[i - 1]);
    const values = Buffer.concat(batch.map(({ value }) => value));
    return pool.query(INSERT_EACH, [batch.map(({ key }) => key), values, starts, sizes, Date.now() + ttl]);
  });
  await pool.query("ANALYZE pds");
  return store;
}

/** As `withStore`, for a store that holds `entries`, whose keys are short and ASCII. */
export function withCopy<T>(
  name: string,
  folder: string,
  entries: readonly Entry[],
  ttl: number,
  work: (store: Store) => Promise<T>,
): Promise<T> {
  if (name === "Redis") return withRedis((redis) => copyToRedis(redis, entries, ttl).then(work));
  if (name === "PostgreSQL") return withPostgres((pool) => copyToPostgres(pool, entries, ttl).then(work));
  if (name === "SQLite") return copyToSqlite(join(folder, `${crypto.randomUUID()}.db`), entries, ttl).then(work);
  return copyByUpdates(memoryStore(), entries, ttl).then(work);
}
