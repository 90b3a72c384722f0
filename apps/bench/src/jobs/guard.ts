import { SharedBloomFilter } from "@pds/redis";
import { hasPostgres } from "@pds/testing/postgres-server";
import { hasRedis } from "@pds/testing/redis-server";
import type { Redis } from "ioredis";
import type pg from "pg";
import { formatCount } from "../printing/units";
import { type Figure, inTurns, secondsOf, times } from "./figure";
import { NO_POSTGRES, NO_REDIS, withPostgres, withRedis } from "./stores";

const CALLERS = 10;
const PAGE = 10_000;

async function* allSkus(pool: pg.Pool): AsyncIterable<string> {
  for (let last = ""; ; ) {
    const { rows } = await pool.query<{ sku: string }>(
      "SELECT sku FROM products WHERE sku > $1 ORDER BY sku LIMIT $2",
      [last, PAGE],
    );
    for (const { sku } of rows) yield sku;
    if (rows.length < PAGE) return;
    last = rows[PAGE - 1].sku;
  }
}

async function measure(redis: Redis, pool: pg.Pool, scale: number): Promise<Figure[]> {
  const [rows, lookups] = [200_000 * scale, 20_000 * scale];
  await pool.query("CREATE TABLE products (sku text PRIMARY KEY)");
  await pool.query("INSERT INTO products SELECT 'sku-' || n FROM generate_series(1, $1::int) n", [rows]);
  await pool.query("ANALYZE products");
  const rebuilding = await secondsOf(() => SharedBloomFilter.rebuild(redis, "skus", allSkus(pool), { capacity: rows }));
  const known = await SharedBloomFilter.open(redis, "skus", { create: false });
  const skus = Array.from({ length: lookups }, (_, i) => (i % 10 === 0 ? `sku-${i + 1}` : `sku-${i}-gone`));

  /** Gives the queries that were made. */
  async function lookUp(mayExist: (sku: string) => boolean | Promise<boolean>): Promise<number> {
    const waiting = skus.values();
    let [queries, found] = [0, 0];
    async function call(): Promise<void> {
      for (const sku of waiting) {
        if (!(await mayExist(sku))) continue;
        queries++;
        const answer = await pool.query({
          name: "find",
          text: "SELECT sku FROM products WHERE sku = $1",
          values: [sku],
        });
        found += answer.rows.length;
      }
    }
    await Promise.all(Array.from({ length: CALLERS }, call));
    if (found !== lookups / 10) throw new Error(`Found ${found} rows of ${lookups / 10}.`);
    return queries;
  }

  const guarded = (): Promise<number> => lookUp((sku) => known.has(sku));
  const [withGuard, without] = await inTurns([guarded, () => lookUp(() => true)], 3);
  const subject = `${formatCount(lookups)} lookups in ${formatCount(rows)} rows, nine in ten of them missing, behind a 1% filter`;
  return [
    { name: `${subject}: queries`, value: formatCount(await guarded()) },
    { name: `${subject}: time, against none`, value: times(withGuard / without) },
    { name: `rebuilding that filter from the table`, value: `${rebuilding.toFixed(1)} s` },
  ];
}

export async function guardFigures(scale: number): Promise<Figure[]> {
  const obstacle = (!hasRedis() && NO_REDIS) || (!hasPostgres() && NO_POSTGRES);
  if (obstacle) return [{ name: "a SharedBloomFilter in front of PostgreSQL", value: obstacle }];
  return withRedis((redis) => withPostgres((pool) => measure(redis, pool, scale)));
}
