import { redisStore } from "@pds/redis";
import { Cluster, Redis } from "ioredis";
import { createClient, createCluster } from "redis";

/** Connects to one server, or to a cluster if given several. Returns the client and a way to close it. */
export async function connect({ library, nodes, protocol = 2, keyPrefix }) {
  const addresses = nodes.map(({ host, port }) => ({ host, port }));
  // Tests cut connections on purpose; what matters is what the commands then do.
  const ignore = () => {};
  if (library === "ioredis") {
    const options = {
      protocol,
      stringNumbers: protocol === 3,
      enableAutoPipelining: protocol === 3,
      maxRetriesPerRequest: null,
    };
    const client =
      nodes.length > 1
        ? new Cluster(addresses, { keyPrefix, enableAutoPipelining: protocol === 3, redisOptions: options })
        : new Redis({ ...addresses[0], keyPrefix, ...options });
    await client.on("error", ignore).ping();
    return { client, close: () => client.disconnect() };
  }
  const options = { RESP: protocol, keyPrefix };
  const client =
    nodes.length > 1
      ? createCluster({ rootNodes: addresses.map((socket) => ({ socket })), ...options })
      : createClient({ socket: addresses[0], ...options });
  await client.on("error", ignore).connect();
  return { client, close: () => client.destroy() };
}

export async function openStore(target) {
  return redisStore((await connect(target)).client);
}
