import { loadOnce, SumCounter, UniqueCounter } from "@pds/analytics";
import { redisStore } from "@pds/redis";
import type { Store } from "@pds/storage";
import { hasPostgres } from "@pds/testing/postgres-server";
import { hasRedis } from "@pds/testing/redis-server";
import type { Redis } from "ioredis";
import { formatCount } from "../printing/units";
import { type Figure, inTurns, times } from "./figure";
import { NO_POSTGRES, NO_REDIS, withRedis, withStore } from "./stores";

const PAGES = Array.from({ length: 100 }, (_, i) => `/page/${i}`);
const PIPELINED = 1000;
const DAY = 86_400_000;
const DAYS = 30;
const NOW = Date.UTC(2026, 0, 30, 12);

async function incrementEach(redis: Redis, views: number): Promise<void> {
  for (let first = 0; first < views; first += PIPELINED) {
    const pipeline = redis.pipeline();
    for (let i = first; i < Math.min(views, first + PIPELINED); i++) pipeline.incrby(PAGES[i % PAGES.length], 1);
    await pipeline.exec();
  }
}

export async function viewsFigures(scale: number): Promise<Figure[]> {
  const views = 2e5 * scale;
  const name = `${formatCount(views)} views over 100 pages into Redis, against one pipelined INCRBY each`;
  if (!hasRedis()) return [{ name, value: NO_REDIS }];
  return withRedis(async (redis) => {
    const counter = new SumCounter({ prefix: "views", store: redisStore(redis), flushEvery: Infinity });
    const loaded = new SumCounter({ prefix: "loaded", store: redisStore(redis) });
    const range = { from: Date.now() };
    let source = 0;
    const [theirs, ours, loading] = await inTurns(
      [
        () => incrementEach(redis, views),
        () => {
          for (let i = 0; i < views; i++) counter.add(PAGES[i % PAGES.length]);
          return counter.flush();
        },
        () => loadOnce(`${source++}`, Array(views).keys(), [loaded], (i) => loaded.add(PAGES[i % PAGES.length])),
      ],
      3,
    );
    const expected = (await redis.mget(PAGES)).reduce((total, count) => total + Number(count), 0);
    for (const each of [counter, loaded]) {
      if ((await each.sum(PAGES, range)) !== expected) throw new Error("The two ways gave different totals.");
    }
    const versus = (seconds: number): string =>
      `${times(theirs / seconds)} faster (${seconds.toFixed(3)} against ${theirs.toFixed(2)} s)`;
    return [
      { name, value: versus(ours) },
      { name: "the same through loadOnce", value: versus(loading) },
    ];
  });
}

/** Each day the page of rank r has 2,000 / r visitors, and at least one. */
async function siteIn(store: Store, pages: number): Promise<UniqueCounter> {
  const visitors = new UniqueCounter({ store, now: () => NOW, flushEvery: Infinity });
  for (let day = 0; day < DAYS; day++) {
    for (let rank = 1; rank <= pages; rank++) {
      for (let i = 0; i < 2000 / rank; i++) visitors.add(`/page/${rank}`, 1000 * day + i, NOW - day * DAY);
    }
  }
  await visitors.flush();
  return visitors;
}

async function scanAndFetch(redis: Redis): Promise<void> {
  let cursor = "0";
  do {
    const [next, keys] = await redis.scan(cursor, "MATCH", "uv:*", "COUNT", PIPELINED);
    const pipeline = redis.pipeline();
    for (const key of keys) pipeline.getBuffer(key);
    await pipeline.exec();
    cursor = next;
  } while (cursor !== "0");
}

export async function topFigures(scale: number, folder: string): Promise<Figure[]> {
  const pages = Math.ceil(5000 * scale);
  async function timed(store: Store, bare?: () => Promise<void>): Promise<string> {
    const visitors = await siteIn(store, pages);
    const questions = [() => visitors.top({ periods: DAYS }), () => visitors.top({ periods: 1 })];
    const [month, today, fetching] = await inTurns(bare ? [...questions, bare] : questions, 3);
    const ratio = bare ? `, ${times(month / fetching)} the bare driver's scan and fetch` : "";
    return `${month.toFixed(2)} s${ratio}; today alone ${today.toFixed(2)} s`;
  }
  const values = {
    Redis: hasRedis() ? await withRedis((redis) => timed(redisStore(redis), () => scanAndFetch(redis))) : NO_REDIS,
    SQLite: await withStore("SQLite", folder, timed),
    PostgreSQL: hasPostgres() ? await withStore("PostgreSQL", folder, timed) : NO_POSTGRES,
  };
  return Object.entries(values).map(([store, value]) => ({
    name: `top of ${formatCount(pages)} pages over ${DAYS} days, in ${store}`,
    value,
  }));
}
