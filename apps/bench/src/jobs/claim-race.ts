// A feed's claims, by a SeenHistory and by an exact structure on the same server.
import { join } from "node:path";
import { memoryStore } from "@pds/storage";
import { hasPostgres } from "@pds/testing/postgres-server";
import { hasRedis } from "@pds/testing/redis-server";
import Database from "libsql";
import { formatCount, formatMemory } from "../printing/units";
import {
  type Claimer,
  type Rivals,
  rivalsInMemory,
  rivalsOnPostgres,
  rivalsOnRedis,
  rivalsOnSqlite,
} from "./claim-contestants";
import { type Figure, inTurns, secondsOf, times } from "./figure";
import { NO_POSTGRES, NO_REDIS, withPostgres, withRedis } from "./stores";

const USERS = 2000;
const SEEN = 500;
const CANDIDATES = 100;
const LIMIT = 10;
const IN_FLIGHT = 64;

const articles = (first: number, count: number): string[] =>
  Array.from({ length: count }, (_, i) => `article-${first + i}`);

/** One side's requests. Each pass over the users offers articles that are new to all of them, between seen ones. */
export class Feed {
  private readonly claimer: Claimer;
  private readonly users: number;
  private requests = 0;
  private candidates: string[] = [];

  constructor(claimer: Claimer, users: number) {
    this.claimer = claimer;
    this.users = users;
  }

  async seed(): Promise<void> {
    const seen = articles(0, SEEN);
    await this.inFlight(this.users, (user) => this.claimer.claim(`user${user}`, seen, SEEN));
  }

  /** A request from each user, twice over. */
  race(): Promise<void> {
    return this.inFlight(2 * this.users, () => this.request());
  }

  async request(): Promise<void> {
    const user = this.requests % this.users;
    if (user === 0) {
      const fresh = articles(SEEN + (this.requests / this.users) * CANDIDATES, CANDIDATES / 2);
      this.candidates = fresh.flatMap((article, i) => [`article-${(7 * i) % SEEN}`, article]);
    }
    this.requests++;
    const claimed = await this.claimer.claim(`user${user}`, this.candidates, LIMIT);
    if (claimed.length !== LIMIT) throw new Error(`A claim returned ${claimed.length} articles, not ${LIMIT}.`);
  }

  private async inFlight(count: number, work: (index: number) => Promise<unknown>): Promise<void> {
    let next = 0;
    async function worker(): Promise<void> {
      while (next < count) await work(next++);
    }
    await Promise.all(Array.from({ length: IN_FLIGHT }, worker));
  }
}

/** The median and the 99th percentile of each feed's lone requests, which take turns. */
export async function latenciesOf(feeds: readonly Feed[], requests: number): Promise<string[]> {
  const samples = feeds.map((): number[] => []);
  for (let request = 0; request < requests; request++) {
    for (const [i, feed] of feeds.entries()) samples[i].push(await secondsOf(() => feed.request()));
  }
  return samples.map((seconds) => {
    seconds.sort((a, b) => a - b);
    const [p50, p99] = [0.5, 0.99].map((share) => Math.round(1e6 * seconds[Math.ceil(share * requests) - 1]));
    return `${p50} and ${p99} µs`;
  });
}

async function raceFigures(place: string, exactName: string, rivals: Rivals, scale: number): Promise<Figure[]> {
  const users = Math.max(IN_FLIGHT, Math.ceil(USERS * scale));
  const claimers = [rivals.ours, rivals.exact];
  const feeds = claimers.map((claimer) => new Feed(claimer, users));
  for (const feed of feeds) await feed.seed();
  const seconds = await inTurns(feeds.map((feed) => () => feed.race()));
  const [ours, exact] = seconds.map((taken) => formatCount(Math.round((2 * users) / taken)));
  const latencies = await latenciesOf(feeds, users);
  const sizes = await Promise.all(claimers.map((claimer) => claimer.bytes()));
  return [
    {
      name: `claims a second ${place}, ${IN_FLIGHT} in flight, against ${exactName}`,
      value: `${times(seconds[1] / seconds[0])} (${ours} against ${exact})`,
    },
    { name: `p50 and p99 of a lone claim ${place}`, value: latencies.join(", against ") },
    { name: `the size afterwards ${place}`, value: sizes.map((size) => formatMemory(size)).join(" against ") },
  ];
}

async function onSqlite(scale: number, folder: string): Promise<Figure[]> {
  const [ours, exact] = ["ours", "exact"].map((name) => new Database(join(folder, `claims-${name}.db`)));
  try {
    return await raceFigures("on SQLite", "a table", rivalsOnSqlite(ours, exact), scale);
  } finally {
    ours.close();
    exact.close();
  }
}

export async function claimRaceFigures(scale: number, folder: string): Promise<Figure[]> {
  return [
    ...(await raceFigures("in memory", "Sets", rivalsInMemory(memoryStore()), scale)),
    ...(hasRedis()
      ? await withRedis(async (redis) => raceFigures("on Redis", "a Set", await rivalsOnRedis(redis), scale))
      : [{ name: "claims on Redis", value: NO_REDIS }]),
    ...(hasPostgres()
      ? await withPostgres(async (pool) => raceFigures("on PostgreSQL", "a table", await rivalsOnPostgres(pool), scale))
      : [{ name: "claims on PostgreSQL", value: NO_POSTGRES }]),
    ...(await onSqlite(scale, folder)),
  ];
}
