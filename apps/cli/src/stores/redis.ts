import { messageOf, within } from "@pds/core";
import { type RedisClient, redisStore } from "@pds/redis";
import { CONNECT_TIMEOUT, loadDriver, type OpenStore } from "./drivers";
import type { RedisAddress } from "./urls";

type Client = RedisClient & {
  connect(): Promise<unknown>;
  on(event: "error", listener: (error: unknown) => void): unknown;
};

interface Ioredis {
  /** Version 5.0 has no export by name. */
  default: new (
    url: string,
    options: object,
  ) => Client & { disconnect(): void };
}

interface NodeRedis {
  createClient(options: object): Client & { isOpen: boolean; destroy(): void };
}

const RECONNECT_DELAY = 1000;

/** While one that reconnects is offline, its commands fail at once and do not wait. */
async function clientFor(address: RedisAddress, reconnects: boolean): Promise<{ client: Client; close(): void }> {
  const { origin, username, password, database, family } = address;
  const { name, driver } = await loadDriver("Redis", ["ioredis", "redis"]);
  if (name === "ioredis") {
    const settings = { username, password, db: database, family };
    const client = new (driver as Ioredis).default(origin, {
      ...settings,
      lazyConnect: true,
      retryStrategy: reconnects ? () => RECONNECT_DELAY : null,
      enableOfflineQueue: !reconnects,
      maxRetriesPerRequest: 0,
      disconnectTimeout: 0,
    });
    return { client, close: () => client.disconnect() };
  }
  const socket = { family, reconnectStrategy: reconnects && RECONNECT_DELAY };
  const client = (driver as NodeRedis).createClient({
    url: origin,
    username,
    password,
    database,
    socket,
    disableOfflineQueue: reconnects,
  });
  return { client, close: () => void (client.isOpen && client.destroy()) };
}

export async function openRedis(
  address: RedisAddress,
  allowEviction: boolean | undefined,
  reconnects: boolean,
): Promise<OpenStore> {
  const { client, close } = await clientFor(address, reconnects);
  // Only this event has the cause. After it ioredis may go on, in database 0 if the one asked for was refused.
  const failure = new Promise<never>((_, reject) => client.on("error", reject));
  try {
    await within(CONNECT_TIMEOUT, "it", Promise.race([failure, client.connect()]));
    return { store: redisStore(client, { allowEviction }), close };
  } catch (error) {
    close();
    throw new Error(`Redis at ${address.host}: ${messageOf(error)}`);
  }
}
