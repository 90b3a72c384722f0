// From --store and its neighbours to a store on a connection of the command's own.
import { UsageError } from "@pds/input";
import type { Store } from "@pds/storage";
import type { OpenStore } from "./drivers";
import { openPostgres } from "./postgres";
import { openRedis } from "./redis";
import { openSqlite } from "./sqlite";

export interface StoreOptions {
  store: string;
  table?: string;
  allowEviction?: boolean;
}

/** No message here repeats the text, which may hold a password. */
function parseUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  // A bare / ? or # in a password makes a host of what is before it, and a database of the rest. Drivers print those.
  const isSplit = `${url?.pathname}${url?.search}${url?.hash}`.includes("@");
  if (url && !isSplit && !/%(?![\da-f]{2})/i.test(text)) return url;
  throw new UsageError(
    "--store is not a valid URL. In a name or password, write / as %2F, ? as %3F, # as %23, @ as %40 and % as %25",
  );
}

function open({ store, table, allowEviction }: StoreOptions, mayCreate: boolean): Promise<OpenStore> {
  if (/^sqlite:/i.test(store)) return openSqlite(store.replace(/^sqlite:(\/\/)?/i, ""), table, mayCreate);
  if (/^postgres(ql)?:\/\//i.test(store)) return openPostgres(parseUrl(store), table);
  if (!/^rediss?:\/\//i.test(store)) {
    throw new UsageError("--store must be sqlite:FILE, redis://HOST or postgres://HOST/DATABASE");
  }
  if (table !== undefined) throw new UsageError("--table is for SQLite and PostgreSQL");
  return openRedis(parseUrl(store), allowEviction);
}

/** Runs `work`, and closes the connection afterwards. */
export async function withStore<T>(
  options: StoreOptions,
  { mayCreate }: { mayCreate: boolean },
  work: (store: Store) => Promise<T>,
): Promise<T> {
  const { store, close } = await open(options, mayCreate);
  try {
    return await work(store);
  } finally {
    await close();
  }
}
