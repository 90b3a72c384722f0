import { messageOf, within } from "@pds/core";
import { UsageError } from "@pds/input";
import { type RedisClient, redisStore } from "@pds/redis";
import { CONNECT_TIMEOUT, loadDriver, type OpenStore } from "./drivers";

type Client = RedisClient & {
  connect(): Promise<unknown>;
  on(event: "error", listener: (error: unknown) => void): unknown;
};

interface Ioredis {
  Redis: new (url: string, options: object) => Client & { disconnect(): void };
}

interface NodeRedis {
  createClient(options: object): Client & { isOpen: boolean; destroy(): void };
}

/** Neither reconnects: the command stops at an outage, and can be run again. */
async function clientFor({ href }: URL): Promise<{ client: Client; close(): void }> {
  const { name, driver } = await loadDriver("Redis", ["ioredis", "redis"]);
  if (name === "ioredis") {
    const client = new (driver as Ioredis).Redis(href, {
      lazyConnect: true,
      retryStrategy: null,
      disconnectTimeout: 0,
    });
    return { client, close: () => client.disconnect() };
  }
  const client = (driver as NodeRedis).createClient({ url: href, socket: { reconnectStrategy: false } });
  return { client, close: () => void (client.isOpen && client.destroy()) };
}

export async function openRedis(url: URL, allowEviction: boolean | undefined): Promise<OpenStore> {
  if (!/^(\/\d*)?$/.test(url.pathname)) throw new UsageError("--store: a Redis database is a number, as in /0");
  const { client, close } = await clientFor(url);
  // Only this event has the cause. After it ioredis may go on, in database 0 if the one asked for was refused.
  const failure = new Promise<never>((_, reject) => client.on("error", reject));
  try {
    await within(CONNECT_TIMEOUT, "it", Promise.race([failure, client.connect()]));
    return { store: redisStore(client, { allowEviction }), close };
  } catch (error) {
    close();
    throw new Error(`Redis at ${url.host}: ${messageOf(error)}`);
  }
}
