import { describeLive, redisCli, startCluster, startRedis, startSentinelGroup } from "@pds/testing/redis";
import { CATALOG } from "@pds/testing/stores";
import { afterAll, beforeAll, describe, onTestFinished } from "vitest";
import { connect, LIBRARIES } from "./clients.mjs";

export { LIBRARIES };

/** A client that closes when the test ends. */
export async function clientFor(target) {
  const { client, close } = await connect(target);
  onTestFinished(close);
  return client;
}

const TOPOLOGIES = {
  "one server": async (settings) => ({ nodes: [await startRedis(async () => settings)] }),
  "a cluster": async (settings) => ({ nodes: await startCluster(settings) }),
  async Sentinel(settings) {
    const { primary, ...others } = await startSentinelGroup(settings);
    return { nodes: [primary], ...others };
  },
};

/** The RESP3 clients have a keyPrefix and other unusual options. */
const CLIENTS = LIBRARIES.flatMap((library) => [
  { library, protocol: 2 },
  { library, protocol: 3, keyPrefix: "app*:" },
]);

function toolsFor(target) {
  const { nodes, keyPrefix = "" } = target;
  function flush() {
    for (const node of nodes) redisCli(node, "FLUSHALL");
  }
  return {
    target,
    flush,
    /** Empties the servers, and connects. */
    async open() {
      flush();
      return clientFor(target);
    },
    /** Runs a command on one key through redis-cli. */
    cli: (command, key, ...args) => redisCli(nodes[0], "-c", command, `${keyPrefix}${key}`, ...args),
    allKeys: () =>
      nodes
        .flatMap((node) => redisCli(node, "KEYS", "*").split("\n"))
        .filter(Boolean)
        .map((key) => key.slice(keyPrefix.length))
        .filter((key) => key !== CATALOG)
        .sort(),
  };
}

function describeOn(topologies, clients, name, body, settings = []) {
  describeLive(name, () => {
    // A cluster takes two seconds to accept writes, so all start at once, and the first tests run meanwhile.
    let starting;
    beforeAll(() => {
      starting = topologies.map((topology) => TOPOLOGIES[topology](settings));
    });

    describe.each(topologies)("on %s", (topology) => {
      const place = topologies.indexOf(topology);
      /** The primaries. */
      const nodes = [];
      let started;
      beforeAll(async () => {
        started = await starting[place];
        nodes.push(...started.nodes);
      });

      describe.each(clients)("with $library, RESP$protocol", (client) => {
        const target = {
          ...client,
          nodes,
          get sentinel() {
            return started.sentinel;
          },
        };
        const isInSample = (place + LIBRARIES.indexOf(client.library) + client.protocol) % 2 === 0;
        body({ ...toolsFor(target), topology, isInSample, isFirstClient: client === clients[0] });
      });
    });

    afterAll(async () => {
      const servers = (await Promise.all(starting)).flatMap((started) => Object.values(started).flat());
      await Promise.all(servers.map((server) => server.stop()));
    });
  });
}

/**
 * For what depends on how commands reach their server: each client on one server, on a cluster and through Sentinel.
 * `isInSample` picks half of these for slow tests, among which any two of library, protocol and topology still meet.
 */
export const describeEverywhere = (...rest) => describeOn(Object.keys(TOPOLOGIES), CLIENTS, ...rest);

/** For what depends on how replies are decoded: both libraries and both protocols, on one server. */
export const describeWithEachClient = (...rest) => describeOn(["one server"], CLIENTS, ...rest);

/** For what depends on neither. */
export const describeOnce = (...rest) => describeOn(["one server"], CLIENTS.slice(0, 1), ...rest);
