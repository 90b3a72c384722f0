import { SeenHistory } from "@pds/bloom";
import { UniqueCounter } from "@pds/hyperloglog";
import { redisStore } from "@pds/redis";
import { hasRedis } from "@pds/testing/redis-server";
import type { Redis } from "ioredis";
import { formatCount } from "../printing/units";
import type { Figure } from "./figure";
import { NO_REDIS, withRedis } from "./stores";

const DAY = 86_400_000;

/** Four windows, by which a history has long stopped growing. */
const DAYS = 120;

const READERS = [
  { articles: 1, everyDays: 6 },
  { articles: 5, everyDays: 1 },
  { articles: 33, everyDays: 1 },
  { articles: 667, everyDays: 1 },
];

interface Size {
  /** What SQLite or PostgreSQL would hold. */
  saved: number;
  onServer: number;
}

async function sizeOf(redis: Redis, key: string): Promise<Size> {
  const [value] = await redisStore(redis).read([key]);
  if (!value) throw new Error(`Nothing is stored under ${key}.`);
  return { saved: value.length, onServer: (await redis.memory("USAGE", key, "SAMPLES", 0)) ?? 0 };
}

function describeSize({ saved, onServer }: Size): string {
  return `${formatCount(saved)} B saved, ${formatCount(onServer)} B on Redis`;
}

async function historyFigure(redis: Redis, articles: number, everyDays: number): Promise<Figure> {
  const user = `reader-${articles}`;
  let time = Date.UTC(2026, 0, 1);
  const history = new SeenHistory({ store: redisStore(redis), window: "30d", now: () => time });
  const largest: Size = { saved: 0, onServer: 0 };
  for (let day = 0; day < DAYS; day += everyDays, time += everyDays * DAY) {
    const seen = Array.from({ length: articles }, (_, i) => `article-${day}-${i}`);
    await history.record(user, seen);
    const { saved, onServer } = await sizeOf(redis, `seen:${user}`);
    largest.saved = Math.max(largest.saved, saved);
    largest.onServer = Math.max(largest.onServer, onServer);
  }
  return {
    name: `a 30-day history at its largest, with ${articles} article(s) every ${everyDays} day(s)`,
    value: describeSize(largest),
  };
}

async function visitorsFigure(redis: Redis, count: number): Promise<Figure> {
  const visitors = new UniqueCounter({ store: redisStore(redis) });
  const [page, day] = [`/page-${count}`, "2026-10-08"];
  for (let visitor = 0; visitor < count; visitor++) visitors.add(page, `user${visitor}`, day);
  await visitors.close();
  return {
    name: `one page and day with ${formatCount(count)} visitor(s)`,
    value: describeSize(await sizeOf(redis, `uv:${page}:${day}`)),
  };
}

export async function storedSizeFigures(): Promise<Figure[]> {
  if (!hasRedis()) return [{ name: "the sizes of stored values", value: NO_REDIS }];
  return withRedis(async (redis) => {
    const figures: Figure[] = [];
    for (const { articles, everyDays } of READERS) figures.push(await historyFigure(redis, articles, everyDays));
    for (const count of [1, 100, 1000, 100_000]) figures.push(await visitorsFigure(redis, count));
    return figures;
  });
}
