// From --store and its neighbours to a store on a connection of the command's own.

import { UsageError } from "@pds/input";
import type { Store } from "@pds/storage";
import type { OpenStore } from "./drivers";
import { openPostgres } from "./postgres";
import { openRedis } from "./redis";
import { openSqlite } from "./sqlite";
import { postgresUrl, redisAddress } from "./urls";

export interface StoreOptions {
  store: string;
  table?: string;
  allowEviction?: boolean;
}

interface Use {
  mayCreate: boolean;
  /** A command that runs on outlasts an outage. Others stop at one, and can be run again. */
  reconnects?: boolean;
}

function open(
  { store, table, allowEviction }: StoreOptions,
  { mayCreate, reconnects = false }: Use,
): Promise<OpenStore> {
  if (/^sqlite:/i.test(store)) return openSqlite(store.replace(/^sqlite:(\/\/)?/i, ""), table, mayCreate);
  if (/^postgres(ql)?:\/\//i.test(store)) return openPostgres(postgresUrl(store), table);
  if (!/^rediss?:\/\//i.test(store)) {
    throw new UsageError("--store must be sqlite:FILE, redis://HOST or postgres://HOST/DATABASE");
  }
  if (table !== undefined) throw new UsageError("--table is for SQLite and PostgreSQL");
  return openRedis(redisAddress(store), allowEviction, reconnects);
}

/** Runs `work`, and closes the connection afterwards. */
export async function withStore<T>(options: StoreOptions, use: Use, work: (store: Store) => Promise<T>): Promise<T> {
  const { store, close } = await open(options, use);
  try {
    return await work(store);
  } finally {
    await close();
  }
}
