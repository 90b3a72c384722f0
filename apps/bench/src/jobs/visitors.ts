import { join } from "node:path";
import { HyperLogLog, UniqueCounter } from "@pds/hyperloglog";
import { formatBytes } from "@pds/input";
import { redisStore } from "@pds/redis";
import { postgresStore } from "@pds/storage";
import { hasPostgres } from "@pds/testing/postgres-server";
import { hasRedis } from "@pds/testing/redis-server";
import { makeKeys } from "../measuring/keys";
import { formatCount } from "../printing/units";
import { type Figure, inTurns, secondsOf, times } from "./figure";
import { outputOf } from "./own-process";
import { NO_POSTGRES, NO_REDIS, withPostgres, withRedis } from "./stores";

const PAGES = Array.from({ length: 100 }, (_, i) => `/page/${i}`);

function visitAll(counter: UniqueCounter, visitors: readonly string[]): UniqueCounter {
  for (let i = 0; i < visitors.length; i++) counter.add(PAGES[i % PAGES.length], visitors[i]);
  return counter;
}

export async function counterFigures(scale: number): Promise<Figure[]> {
  const visitors = makeKeys("short", 2e6 * scale) as string[];
  const [bare, counted] = await inTurns([
    () => {
      const sketch = new HyperLogLog();
      for (let i = 0; i < visitors.length; i++) sketch.add(visitors[i]);
    },
    () => visitAll(new UniqueCounter({ flushEvery: Infinity }), visitors),
  ]);
  const each = Math.round((counted * 1e9) / visitors.length);
  return [{ name: "visitors.add over 100 pages, in bare sketch.adds", value: `${times(counted / bare)} (${each} ns)` }];
}

/** Each size runs in a process of its own, so that its peak memory is its own. */
export function sqliteFigures(scale: number, folder: string): Figure[] {
  const runs = [1e5, 1e6].map((full) => {
    const pageDays = Math.ceil(full * scale);
    const file = join(folder, `${pageDays}.db`);
    return { pageDays, ...outputOf<{ seconds: number; peakBytes: number }>("page-days.main.js", pageDays, file) };
  });
  return runs.map(({ pageDays, seconds, peakBytes }) => ({
    name: `Counted, then flushed to SQLite at once: ${formatCount(pageDays)} page-days`,
    value: `${seconds.toFixed(2)} s (${times(seconds / runs[0].seconds)}), peak memory ${formatBytes(peakBytes)}`,
  }));
}

function versus(ours: number, theirs: number): string {
  return `${times(theirs / ours)} faster (${ours.toFixed(2)} against ${theirs.toFixed(2)} s)`;
}

export async function redisFigures(scale: number): Promise<Figure[]> {
  const visitors = makeKeys("short", 2e6 * scale) as string[];
  const name = `${formatCount(visitors.length)} visits over 100 pages into Redis, against one pipelined PFADD each`;
  if (!hasRedis()) return [{ name, value: NO_REDIS }];
  return withRedis(async (redis) => {
    const theirs = await secondsOf(async () => {
      for (let first = 0; first < visitors.length; first += 1000) {
        await redis
          .pipeline(
            visitors.slice(first, first + 1000).map((visitor, i) => ["pfadd", PAGES[i % PAGES.length], visitor]),
          )
          .exec();
      }
    });
    const counter = new UniqueCounter({ store: redisStore(redis), per: "month" });
    const ours = await secondsOf(() => visitAll(counter, visitors).close());
    if ((await counter.count(PAGES)) !== (await redis.pfcount(...PAGES)))
      throw new Error("The two ways gave different counts.");
    return [{ name, value: versus(ours, theirs) }];
  });
}

const PAIRS_PER_INSERT = 10_000;

export async function postgresFigures(scale: number): Promise<Figure[]> {
  const visitors = makeKeys("short", 2e6 * scale) as string[];
  const name = `${formatCount(visitors.length)} visits over 100 pages into PostgreSQL, against batched inserts of the pairs`;
  if (!hasPostgres()) return [{ name, value: NO_POSTGRES }];
  return withPostgres(async (pool) => {
    const counter = new UniqueCounter({ store: postgresStore(pool), per: "month" });
    const ours = await secondsOf(() => visitAll(counter, visitors).close());
    await pool.query("CREATE TABLE visits (page text, visitor text, PRIMARY KEY (page, visitor))");
    const theirs = await secondsOf(async () => {
      for (let first = 0; first < visitors.length; first += PAIRS_PER_INSERT) {
        const batch = visitors.slice(first, first + PAIRS_PER_INSERT);
        const pages = batch.map((_, i) => PAGES[i % PAGES.length]);
        await pool.query("INSERT INTO visits SELECT * FROM unnest($1::text[], $2::text[]) ON CONFLICT DO NOTHING", [
          pages,
          batch,
        ]);
      }
    });
    const counted = await counter.count(PAGES);
    return [{ name, value: `${versus(ours, theirs)}; counted ${formatCount(counted)}` }];
  });
}
