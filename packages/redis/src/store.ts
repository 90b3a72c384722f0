import { batchesOf, checkArray, checkBoolean, normalizeKey, normalizeKeys, Pacer, Turns } from "@pds/core";
import type { Change, Store } from "@pds/storage";
import {
  applyChange,
  borrows,
  discardListenerOf,
  keysIn,
  mergedBy,
  offerRegisters,
  offerScan,
  type Scan,
  ttlOf,
} from "@pds/storage/internal";
import { IN_FLIGHT, inBatches, settleInBatches } from "./batches";
import { Connection, type RedisClient, type RedisOptions } from "./connection";
import { timeLeft } from "./expiry";
import { GroupedValues } from "./grouped-values";
import { mergeNatively } from "./hyperloglog";
import { scan } from "./scan";
import { checkKeepsKeys, checkReachesAllKeys } from "./server";
import { isNative, nativeContents, toValue } from "./stored-forms";

/** Options for `redisStore`. */
export interface RedisStoreOptions extends RedisOptions {
  /** Write to a server that evicts keys when it is full. An evicted count or history reads as empty. Default: false. */
  allowEviction?: boolean;
}

async function* onceEach(keys: AsyncIterable<string>): AsyncIterable<string> {
  const found = new Set<string>();
  for await (const key of keys) {
    if (!found.has(key)) yield key;
    found.add(key);
  }
}

/**
 * A store on Redis, Valkey or Redis Cluster, with no module. Visitor counts in it are ordinary HyperLogLog keys.
 *
 * `read` gives such a key in pds's saved form, and `update` writes a saved sketch as one. A sketch of another hasher or
 * precision stays in pds's form.
 *
 * If a claim's reply is lost, and four or more writes for that user land before it is resent, its items may stay
 * recorded without being returned. None is returned twice.
 */
export function redisStore(client: RedisClient, options: RedisStoreOptions = {}): Store {
  const connection = new Connection(client, options, ["allowEviction"]);
  const { allowEviction = false } = options;
  checkBoolean("allowEviction", allowEviction);
  // Changes to one key wait their turn here: racing them on the server would take a retry for each pair.
  const turns = new Turns();
  const values = new GroupedValues(connection);
  let isServerFit = false;
  let checking: Promise<void> | undefined;

  /** A server that was refused is asked again at the next write, since it may have been put right. */
  function checkServer(): Promise<void> {
    checking ??= Promise.all([checkReachesAllKeys(connection), allowEviction || checkKeepsKeys(connection)])
      .then(() => {
        isServerFit = true;
      })
      .finally(() => {
        checking = undefined;
      });
    return checking;
  }

  async function write(key: string, change: Change, pacer: Pacer): Promise<void> {
    const ttl = ttlOf(change);
    if (!isServerFit) await checkServer();
    const registers = mergedBy(change);
    if (registers) {
      const entries = await pacer.run(() => [...registers.entries()]);
      if (await mergeNatively(connection, key, entries, ttl, pacer)) return;
    }
    await values.update(
      key,
      (stored) => applyChange(change, stored && toValue(key, stored, borrows(change))),
      ttl,
      pacer,
      discardListenerOf(change),
    );
  }

  async function writeInTurn(change: Change, pacer: Pacer): Promise<void> {
    const key = normalizeKey(change.key);
    await turns.change([key], () => write(key, change, pacer));
  }

  async function readEach<T>(
    keys: readonly string[],
    open: (key: string, stored: Uint8Array) => T,
  ): Promise<(T | undefined)[]> {
    const pacer = new Pacer();
    const found: (T | undefined)[] = [];
    for (const batch of batchesOf(normalizeKeys(keys), IN_FLIGHT)) {
      found.push(
        ...(await pacer.map(await connection.getEach(batch), (stored, i) => stored && open(batch[i], stored))),
      );
    }
    return found;
  }

  const scanning: Scan = (prefix, wishes) => scan(connection, normalizeKey(prefix, "prefix"), wishes);
  const store: Store = {
    read: async (keys) => readEach(keys, toValue),
    async update(changes) {
      const pacer = new Pacer();
      return settleInBatches(checkArray("changes", changes), (change) => writeInTurn(change, pacer));
    },
    async delete(keys) {
      await inBatches(normalizeKeys(keys), (key) => turns.change([key], () => connection.delete([key])));
    },
    keys: (prefix) => onceEach(keysIn(scanning(prefix, {}))),
    expiries: async (keys) => inBatches(normalizeKeys(keys), (key) => timeLeft(connection, key)),
  };
  offerScan(store, scanning);
  // Dense registers take 16 KB, so they are unpacked only when the reader is ready for them.
  offerRegisters(store.read, (keys) =>
    readEach(keys, (key, stored) => (isNative(stored) ? () => nativeContents(key, stored) : toValue(key, stored))),
  );
  return store;
}
