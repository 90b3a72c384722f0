import { spawnSync } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import { describeUnless } from "./live";
import { hasRedis, program, startRedis } from "./redis-server";
import { freePort } from "./server-process";

export { freePort, startRedis };

export function describeLive(name, body) {
  const problem = !hasRedis() && `${program} was not found: put redis-server on PATH or set REDIS_SERVER`;
  return describeUnless(problem, name, body);
}

export async function until(isDone) {
  while (!(await isDone())) await setTimeout(50);
}

/** Runs redis-cli, the one beside the server, against a server of ours. */
export function redisCli({ port }, ...args) {
  const { stdout } = spawnSync(
    program.replace(/server$/, "cli"),
    ["-h", "127.0.0.1", "-p", `${port}`, ...args.map(String)],
    { encoding: "utf8" },
  );
  return stdout.trim();
}

async function startClusterNode(settings) {
  let busPort;
  const node = await startRedis(async () => {
    busPort = await freePort();
    return [
      "--cluster-enabled",
      "yes",
      "--cluster-port",
      `${busPort}`,
      "--cluster-announce-ip",
      "127.0.0.1",
      ...settings,
    ];
  });
  return { ...node, busPort };
}

/** Three primaries, each with a third of the slots. */
export async function startCluster(settings = []) {
  const nodes = [];
  for (const [first, last] of [
    [0, 5460],
    [5461, 10922],
    [10923, 16383],
  ]) {
    const node = await startClusterNode(settings);
    redisCli(node, "CLUSTER", "ADDSLOTSRANGE", first, last);
    for (const other of nodes) redisCli(other, "CLUSTER", "MEET", node.host, node.port, node.busPort);
    nodes.push(node);
  }
  await until(() => nodes.every((node) => redisCli(node, "CLUSTER", "INFO").includes("cluster_state:ok")));
  return nodes;
}

/** A further primary, with no slots yet, that all of the cluster's nodes know. */
export async function addShard(nodes) {
  const added = await startClusterNode([]);
  for (const node of nodes) redisCli(node, "CLUSTER", "MEET", added.host, added.port, added.busPort);
  const id = redisCli(added, "CLUSTER", "MYID");
  await until(() => nodes.every((node) => redisCli(node, "CLUSTER", "NODES").includes(id)));
  await until(() => redisCli(added, "CLUSTER", "INFO").includes("cluster_state:ok"));
  return added;
}

// A diskless sync waits for a timer that ticks once a second.
const SYNC_AT_ONCE = ["--repl-diskless-sync", "no"];

export const isInSync = (replica) => redisCli(replica, "INFO", "replication").includes("master_link_status:up");

/** A cluster of one primary, which has every slot, and its replica. */
export async function startReplicatedCluster() {
  const [primary, replica] = [await startClusterNode(SYNC_AT_ONCE), await startClusterNode(SYNC_AT_ONCE)];
  redisCli(primary, "CLUSTER", "ADDSLOTSRANGE", 0, 16383);
  redisCli(primary, "CLUSTER", "MEET", replica.host, replica.port, replica.busPort);
  await until(() => redisCli(replica, "CLUSTER", "REPLICATE", redisCli(primary, "CLUSTER", "MYID")) === "OK");
  // A replica is listed only once it has been sent something.
  await until(() => {
    redisCli(primary, "SET", "ready", 1);
    return [primary, replica].every((node) => redisCli(node, "CLUSTER", "SLOTS").includes(`${replica.port}`));
  });
  await until(() => isInSync(replica) && redisCli(replica, "CLUSTER", "INFO").includes("cluster_state:ok"));
  return { primary, replica };
}

export const SENTINEL_GROUP = "pds";

/** A primary, its replica, and a Sentinel that watches them. */
export async function startSentinelGroup(settings = []) {
  const primary = await startRedis(async () => [...SYNC_AT_ONCE, ...settings]);
  const replica = await startRedis(async () => [
    "--replicaof",
    primary.host,
    `${primary.port}`,
    ...SYNC_AT_ONCE,
    ...settings,
  ]);
  await until(() => isInSync(replica));
  const sentinel = await startRedis(
    async () => ["--sentinel"],
    `sentinel monitor ${SENTINEL_GROUP} ${primary.host} ${primary.port} 1\n`,
  );
  await until(() => redisCli(sentinel, "SENTINEL", "REPLICAS", SENTINEL_GROUP).includes("master-link-status\nok"));
  return { primary, replica, sentinel };
}
