// Processes that spare their database the lookups of rows that it does not have. Set REDIS_URL to run it.
// Two workers insert, delete and look up products. This process rebuilds the filter when it is outgrown or lost.
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { SharedBloomFilter } from "@pds/redis";
import { Redis } from "ioredis";
import Database from "libsql";

if (!process.env.REDIS_URL) {
  console.error("Set REDIS_URL, such as redis://127.0.0.1:6379");
  process.exit(2);
}

const [worker, folder = mkdtempSync(join(tmpdir(), "guard-")), name = `example:guard:${process.pid}`] =
  process.argv.slice(2);
const redis = new Redis(process.env.REDIS_URL);
const database = new Database(join(folder, "shop.db"));
database.exec("PRAGMA busy_timeout = 30000; PRAGMA journal_mode = wal; PRAGMA synchronous = normal");
database.exec("CREATE TABLE IF NOT EXISTS products (sku TEXT PRIMARY KEY)");

/** Redis has lost some or all of the filter's keys, and only a rebuild brings them back. */
const isLost = (error) => error.code === "PDS_MISSING" || error.code === "PDS_CORRUPT";

async function untilRedisAnswers(action) {
  for (;;) {
    try {
      return await action();
    } catch (error) {
      if (error.code !== "PDS_UNAVAILABLE") throw error;
      await setTimeout(50);
    }
  }
}

async function openProducts() {
  // Without create: false, a Redis that had lost its keys would give an empty filter, which denies every row.
  const known = await untilRedisAnswers(() => SharedBloomFilter.open(redis, name, { create: false, timeout: "100ms" }));
  const counts = { queries: 0, unguarded: 0 };

  /** A write cannot go round the filter, since a row that it does not know would be unreachable. */
  async function remember(sku) {
    await untilRedisAnswers(() => known.add(sku)).catch((error) => {
      // A rebuild that is under way has been told all the same, and a later one reads the table.
      if (!isLost(error)) throw error;
    });
  }

  return {
    counts,
    async insert(sku) {
      // Before, so that the row is never denied. After, for a rebuild that began in between and did not see the row.
      await remember(sku);
      database.prepare("INSERT INTO products VALUES (?)").run(sku);
      await remember(sku);
    },
    /** The filter keeps a deleted row until the next rebuild, which costs a query and no wrong answer. */
    delete(sku) {
      database.prepare("DELETE FROM products WHERE sku = ?").run(sku);
    },
    /** A read can go round it: when the filter is slow, missing or damaged, the database answers. */
    async find(sku) {
      const mayExist = await known.has(sku).catch(() => {
        counts.unguarded++;
        return true;
      });
      if (!mayExist) return undefined;
      counts.queries++;
      return database.prepare("SELECT sku FROM products WHERE sku = ?").get(sku);
    },
  };
}

/** A generator reads nothing until the rebuild asks, by when the workers' adds reach the new filter too. */
function* allSkus() {
  const page = database.prepare("SELECT sku FROM products WHERE sku > ? ORDER BY sku LIMIT 1000");
  for (let rows = page.all(""); rows.length > 0; rows = page.all(rows.at(-1).sku)) {
    for (const { sku } of rows) yield sku;
  }
}

async function work() {
  const products = await openProducts();
  let wrong = 0;
  for (let i = 0; i < 1000; i++) {
    await products.insert(`${worker}-${i}`);
    if (i % 10 === 0) products.delete(`${worker}-${i}`);
    const earlier = Math.floor(i / 2);
    if (Boolean(await products.find(`${worker}-${earlier}`)) !== (earlier % 10 !== 0)) wrong++;
    for (let miss = 0; miss < 4; miss++) if (await products.find(`none-${i}-${miss}`)) wrong++;
  }
  const { queries, unguarded } = products.counts;
  console.log(`Worker ${worker}: 5000 lookups, ${wrong} wrong, ${queries} queries, ${unguarded} without the filter`);
}

async function supervise() {
  let capacity = 500;
  await SharedBloomFilter.rebuild(redis, name, allSkus(), { capacity });
  const known = await SharedBloomFilter.open(redis, name, { create: false });
  const workers = ["a", "b"].map((id) => fork(fileURLToPath(import.meta.url), [id, folder, name]));
  const ended = Promise.all(workers.map((child) => once(child, "exit")));
  do {
    const stats = await known.stats().catch((error) => (isLost(error) ? undefined : Promise.reject(error)));
    if (stats && !stats.overCapacity) continue;
    if (stats) capacity *= 10;
    await untilRedisAnswers(() => SharedBloomFilter.rebuild(redis, name, allSkus(), { capacity }));
    console.log(`Rebuilt the ${stats ? "" : "lost "}filter for ${capacity} products`);
  } while (!(await Promise.race([ended, setTimeout(20)])));
  await known.delete();
  rmSync(folder, { recursive: true });
  if ((await ended).some(([status]) => status !== 0)) process.exitCode = 1;
}

await (worker ? work() : supervise());
redis.disconnect();
