// What the servers say of themselves, and the set-ups in which data would be lost without an error.
import { hasCode, incompatible } from "@pds/core";
import type { Node } from "./clients";
import { type Connection, needsClusterClient, textOf } from "./connection";

/** Some of a cluster's slots, and the id of their primary. */
export interface SlotRange {
  readonly first: number;
  readonly last: number;
  readonly owner: string;
}

/** Undefined from a server that will not tell, since hosts and access rules may turn such commands off. */
function ask(connection: Connection, node: Node, command: Parameters<Node>[0]): Promise<unknown> {
  return connection
    .waitFor(node(command))
    .catch((error) => (hasCode(error, "PDS_UNAVAILABLE") ? Promise.reject(error) : undefined));
}

/** Gives each field of one section of INFO. */
async function infoOf(
  connection: Connection,
  node: Node,
  section: string,
): Promise<(field: string) => string | undefined> {
  const text = textOf((await ask(connection, node, ["INFO", section])) ?? "");
  return (field) => new RegExp(`^${field}:(\\S+)`, "m").exec(text)?.[1];
}

/** A cluster's slots, as one node sees them. */
export async function slotsSeenBy(connection: Connection, node: Node): Promise<SlotRange[]> {
  const reply = (await ask(connection, node, ["CLUSTER", "SLOTS"])) ?? [];
  return (reply as [unknown, unknown, unknown[]][]).map(([first, last, [, , id]]) => ({
    first: Number(first),
    last: Number(last),
    owner: textOf(id),
  }));
}

/** Refuses a client for one server that is connected to a cluster, unless that has only one primary. */
export async function checkReachesAllKeys(connection: Connection): Promise<void> {
  if (connection.driver.isCluster) return;
  const [node] = await connection.driver.nodes();
  if ((await infoOf(connection, node, "cluster"))("cluster_enabled") !== "1") return;
  const owners = new Set((await slotsSeenBy(connection, node)).map(({ owner }) => owner));
  if (owners.size !== 1) throw needsClusterClient();
}

/** Refuses servers that drop keys when they are full. */
export async function checkKeepsKeys(connection: Connection): Promise<void> {
  // A cluster client that has not connected yet knows of no node.
  if (connection.driver.isCluster) await ask(connection, (command) => connection.driver.send("", command), ["PING"]);
  const nodes = await connection.waitFor(connection.driver.nodes());
  for (const info of await Promise.all(nodes.map((node) => infoOf(connection, node, "memory")))) {
    const policy = info("maxmemory_policy") ?? "noeviction";
    // A server without a limit is never full.
    if (policy === "noeviction" || info("maxmemory") === "0") continue;
    throw incompatible(
      `Redis has maxmemory-policy ${policy}, so when it is full it drops counts and histories, which then read as ` +
        "empty. Set the policy to noeviction, or pass allowEviction: true to accept that.",
    );
  }
}
