import { join } from "node:path";
import { redisStore } from "@pds/redis";
import { memoryStore, postgresStore, type Store, sqliteStore } from "@pds/storage";
import { hasPostgres, startPostgres } from "@pds/testing/postgres-server";
import { hasRedis, startRedis } from "@pds/testing/redis-server";
import { Redis } from "ioredis";
import Database from "libsql";
import pg from "pg";
import { formatCount } from "../printing/units";
import type { Figure } from "./figure";
import { outputOf } from "./own-process";

export const NO_REDIS = "not run: no redis-server on PATH or in REDIS_SERVER";
export const NO_POSTGRES = "not run: PostgreSQL is not installed, and POSTGRES_BIN does not name its programs' folder";

export async function withRedis<T>(work: (redis: Redis) => Promise<T>): Promise<T> {
  const server = await startRedis();
  const redis = new Redis(server.port, server.host);
  try {
    return await work(redis);
  } finally {
    redis.disconnect();
    await server.stop();
  }
}

export async function withPostgres<T>(work: (pool: pg.Pool) => Promise<T>): Promise<T> {
  const server = await startPostgres();
  // The pool's end does not wait for its connections to close, so the server's may reach them first.
  const pool = new pg.Pool(server.address).on("error", () => undefined);
  try {
    return await work(pool);
  } finally {
    await pool.end();
    await server.stop();
  }
}

export function withStore<T>(name: string, folder: string, work: (store: Store) => Promise<T>): Promise<T> {
  if (name === "Redis") return withRedis((redis) => work(redisStore(redis)));
  if (name === "PostgreSQL") return withPostgres((pool) => work(postgresStore(pool)));
  return work(name === "SQLite" ? sqliteStore(new Database(join(folder, `${crypto.randomUUID()}.db`))) : memoryStore());
}

/** Each store's name, and why it cannot be run here, if it cannot. */
export function storeObstacles(): [string, string | false][] {
  return [
    ["memory", false],
    ["SQLite", false],
    ["Redis", !hasRedis() && NO_REDIS],
    ["PostgreSQL", !hasPostgres() && NO_POSTGRES],
  ];
}

export function stallFigures(scale: number, folder: string): Figure[] {
  const pages = 1e5 * scale;
  return storeObstacles().map(([store, obstacle]) => {
    const name = `the longest stall of the event loop over ${formatCount(pages)} pages, in ${store}`;
    if (typeof obstacle === "string") return { name, value: obstacle };
    const { flush, count } = outputOf<{ flush: number; count: number }>("stalls.main.js", store, pages, folder);
    return { name, value: `${flush.toFixed(0)} ms in a flush, ${count.toFixed(0)} ms in a count` };
  });
}
