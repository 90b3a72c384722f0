// The ways to claim articles that are raced: a SeenHistory, and the exact structure that it replaces, on each server.
import { SeenHistory } from "@pds/bloom";
import { redisStore } from "@pds/redis";
import { postgresStore, type Store, sqliteStore } from "@pds/storage";
import type { Redis } from "ioredis";
import type Database from "libsql";
import type pg from "pg";

export interface Claimer {
  /** Records and returns the first `limit` candidates that the user has not seen. */
  claim(user: string, candidates: string[], limit: number): Promise<unknown[]>;
  /** What it takes on its server. */
  bytes(): Promise<number>;
}

export interface Rivals {
  readonly ours: Claimer;
  readonly exact: Claimer;
}

function historyOn(store: Store, bytes: Claimer["bytes"]): Claimer {
  const history = new SeenHistory({ store, window: "30d" });
  return { claim: (user, candidates, limit) => history.claim(user, candidates, { limit }), bytes };
}

const ADD_UNTIL_LIMIT = `
local claimed, limit = {}, tonumber(ARGV[1])
for i = 2, #ARGV do
  if redis.call('SADD', KEYS[1], ARGV[i]) == 1 then claimed[#claimed + 1] = ARGV[i] end
  if #claimed == limit then break end
end
return claimed`;

export async function rivalsOnRedis(redis: Redis): Promise<Rivals> {
  const digest = String(await redis.script("LOAD", ADD_UNTIL_LIMIT));
  async function bytesOf(pattern: string): Promise<number> {
    const sizes = await Promise.all((await redis.keys(pattern)).map((key) => redis.memory("USAGE", key)));
    return sizes.reduce((total: number, size) => total + Number(size), 0);
  }
  return {
    ours: historyOn(redisStore(redis), () => bytesOf("seen:*")),
    exact: {
      claim: (user, candidates, limit) =>
        redis.evalsha(digest, 1, `set:${user}`, limit, ...candidates) as Promise<unknown[]>,
      bytes: () => bytesOf("set:*"),
    },
  };
}

const INSERT_UNSEEN = `
  INSERT INTO exact SELECT $1, candidate FROM unnest($2::text[]) WITH ORDINALITY AS offered (candidate, place)
  WHERE (SELECT 1 FROM exact WHERE reader = $1 AND article = candidate) IS NULL ORDER BY place LIMIT $3
  ON CONFLICT DO NOTHING RETURNING article`;

export async function rivalsOnPostgres(pool: pg.Pool): Promise<Rivals> {
  await pool.query("CREATE TABLE exact (reader text, article text, PRIMARY KEY (reader, article))");
  async function bytesOf(table: string): Promise<number> {
    return Number((await pool.query("SELECT pg_total_relation_size($1) AS size", [table])).rows[0].size);
  }
  return {
    ours: historyOn(postgresStore(pool), () => bytesOf("pds")),
    exact: {
      claim: async (...values) => (await pool.query({ name: "claim", text: INSERT_UNSEEN, values })).rows,
      bytes: () => bytesOf("exact"),
    },
  };
}

/** Each has a file of its own, so that its size can be told. */
export function rivalsOnSqlite(ours: Database.Database, exact: Database.Database): Rivals {
  for (const database of [ours, exact]) database.exec("PRAGMA journal_mode = WAL");
  exact.exec("CREATE TABLE exact (reader TEXT, article TEXT, PRIMARY KEY (reader, article)) WITHOUT ROWID");
  const insertUnseen = exact.prepare(`
    INSERT INTO exact SELECT ?1, value FROM json_each(?2)
    WHERE NOT EXISTS (SELECT 1 FROM exact WHERE reader = ?1 AND article = value) LIMIT ?3 RETURNING article`);
  async function bytesOf(database: Database.Database): Promise<number> {
    const size = "SELECT page_count * page_size AS size FROM pragma_page_count, pragma_page_size";
    return (database.prepare(size).get() as { size: number }).size;
  }
  return {
    ours: historyOn(sqliteStore(ours), () => bytesOf(ours)),
    exact: {
      claim: async (user, candidates, limit) => insertUnseen.all(user, JSON.stringify(candidates), limit),
      bytes: () => bytesOf(exact),
    },
  };
}

/** With no server, the size is that of the stored values, and of the Sets' articles as text. */
export function rivalsInMemory(store: Store): Rivals {
  const sets = new Map<string, Set<string>>();
  async function storedBytes(): Promise<number> {
    let total = 0;
    for await (const key of store.keys("seen:")) total += (await store.read([key]))[0]?.length ?? 0;
    return total;
  }
  return {
    ours: historyOn(store, storedBytes),
    exact: {
      async claim(user, candidates, limit) {
        const seen = sets.get(user) ?? new Set();
        sets.set(user, seen);
        const claimed: string[] = [];
        for (const candidate of candidates) {
          if (claimed.length === limit) break;
          if (seen.size < seen.add(candidate).size) claimed.push(candidate);
        }
        return claimed;
      },
      bytes: async () => [...sets.values()].reduce((total, seen) => total + [...seen].join("").length, 0),
    },
  };
}
