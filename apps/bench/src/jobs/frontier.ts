import { SharedBloomFilter, SharedScalableBloomFilter } from "@pds/redis";
import { hasRedis } from "@pds/testing/redis-server";
import type { Redis } from "ioredis";
import { formatCount } from "../printing/units";
import { type Figure, inTurns, times } from "./figure";
import { NO_REDIS, withRedis } from "./stores";

const GROWN = "grown";
const FIXED = "fixed";
const ERROR_RATE = 0.01;
const BATCH = 1000;

/** A shard grows about once in every 4% of items, so looking after each 0.5% sees the filter just after each growth. */
const MEMORY_STEP = 1.005;

/** Gives URLs that it has not given before. */
function urlSource(): (count: number) => string[] {
  let next = 0;
  return (count) => Array.from({ length: count }, () => `https://example.com/page/${next++}`);
}

async function memoryOf(redis: Redis, name: string): Promise<number> {
  const sizes = await Promise.all((await redis.keys(`${name}*`)).map((key) => redis.memory("USAGE", key)));
  return sizes.reduce((total: number, size) => total + (size ?? 0), 0);
}

async function withFixed<T>(
  redis: Redis,
  capacity: number,
  work: (fixed: SharedBloomFilter) => Promise<T>,
): Promise<T> {
  const fixed = await SharedBloomFilter.open(redis, FIXED, { capacity, errorRate: ERROR_RATE });
  const result = await work(fixed);
  await fixed.delete();
  return result;
}

function rangeOf(samples: readonly { size: number; ratio: number }[]): string {
  const sorted = samples.toSorted((a, b) => a.ratio - b.ratio);
  const worst = sorted[sorted.length - 1];
  return `${times(sorted[0].ratio)} to ${times(worst.ratio)} at ${samples.length} sizes, the most at ${formatCount(worst.size)}`;
}

async function measure(redis: Redis, scale: number): Promise<Figure[]> {
  const [from, to] = [1e5 * scale, 1e6 * scale];
  const urls = urlSource();
  const grown = await SharedScalableBloomFilter.open(redis, GROWN, { errorRate: ERROR_RATE, initialCapacity: 1000 });
  let size = 0;
  function addToGrown(count: number): Promise<boolean[]> {
    size += count;
    return grown.addEach(urls(count));
  }

  /** The fixed filter starts empty, which costs it nothing: it sets the same bits however full it is. */
  function timeRatio(batch: number, calls: number): Promise<number> {
    const repeat = (call: () => Promise<unknown>) => async () => {
      for (let i = 0; i < calls; i++) await call();
    };
    return withFixed(redis, size, async (fixed) => {
      const [ours, theirs] = await inTurns([repeat(() => addToGrown(batch)), repeat(() => fixed.addEach(urls(batch)))]);
      return ours / theirs;
    });
  }

  const memory = [];
  const time = [];
  const batch = Math.ceil(BATCH * Math.sqrt(scale));
  await addToGrown(from);
  for (let nextTiming = from; size < to; ) {
    const fixedBytes = await withFixed(redis, size, () => memoryOf(redis, FIXED));
    memory.push({ size, ratio: (await memoryOf(redis, GROWN)) / fixedBytes });
    if (size >= nextTiming) {
      time.push({ size, ratio: await timeRatio(batch, 1) });
      nextTiming = 1.2 * size;
    } else await addToGrown(Math.max(batch, Math.ceil(size * (MEMORY_STEP - 1))));
  }

  const subject = `SharedScalableBloomFilter grown from 1,000, against a rightly sized SharedBloomFilter`;
  const span = `from ${formatCount(from)} to ${formatCount(to)} URLs`;
  const figures = [
    { name: `${subject}: memory ${span}`, value: rangeOf(memory) },
    { name: `${subject}: time of addEach, ${formatCount(batch)} at a time, ${span}`, value: rangeOf(time) },
  ];
  for (const smaller of [100, 10, 1]) {
    const ratio = await timeRatio(smaller, Math.ceil(100 * scale));
    figures.push({
      name: `${subject}: time of addEach, ${smaller} at a time, at ${formatCount(to)}`,
      value: times(ratio),
    });
  }
  return figures;
}

export async function frontierFigures(scale: number): Promise<Figure[]> {
  if (!hasRedis()) return [{ name: "SharedScalableBloomFilter", value: NO_REDIS }];
  return withRedis((redis) => measure(redis, scale));
}
