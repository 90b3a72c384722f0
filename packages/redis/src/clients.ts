// What differs between ioredis and node-redis. Neither is imported: a client is recognised by its methods.
import { describe } from "@pds/checks";

export type Argument = string | Uint8Array;

/** A client that gives binary replies. `get` and `evaluate` apply its keyPrefix; `send` and `nodes` do not. */
export interface Driver {
  get(key: string): Promise<Uint8Array | null>;
  evaluate(script: string, keys: string[], args: Argument[]): Promise<unknown>;
  /** A module's command, which is sent to the node that holds `key`. */
  send(key: string, command: [name: string, ...args: Argument[]]): Promise<unknown>;
  /** A way to send a keyless command to each primary. */
  nodes(): Promise<((command: [name: string, ...args: Argument[]]) => Promise<unknown>)[]>;
}

interface IoRedis {
  getBuffer(key: string): Promise<Uint8Array | null>;
  callBuffer(name: string, args: Argument[]): Promise<unknown>;
  /** Only on a cluster. */
  nodes?(role: "master"): IoRedis[];
}

interface NodeRedis {
  withTypeMapping(mapping: object): NodeRedis;
  get(key: string): Promise<Uint8Array | null>;
  eval(script: string, options: { keys: string[]; arguments: Argument[] }): Promise<unknown>;
  sendCommand(...args: unknown[]): Promise<unknown>;
  /** These two only on a cluster. */
  masters?: unknown[];
  nodeClient(node: unknown): NodeRedis | Promise<NodeRedis>;
}

/** With `stringNumbers`, ioredis gives integer replies as text. Real strings come as bytes here, so the two cannot be confused. */
function withNumbers(reply: unknown): unknown {
  return Array.isArray(reply) ? reply.map(withNumbers) : typeof reply === "string" ? Number(reply) : reply;
}

function ioRedisDriver(client: IoRedis): Driver {
  return {
    get: (key) => client.getBuffer(key),
    evaluate: (script, keys, args) =>
      client.callBuffer("eval", [script, `${keys.length}`, ...keys, ...args]).then(withNumbers),
    send: (_key, [name, ...args]) => client.callBuffer(name, args),
    nodes: async () =>
      (client.nodes?.("master") ?? [client]).map(
        (node) =>
          ([name, ...args]) =>
            node.callBuffer(name, args),
      ),
  };
}

/** RESP's marker for a binary-safe string, "$". */
const BLOB_STRING = 36;

function nodeRedisDriver(client: NodeRedis): Driver {
  const typeMapping = { [BLOB_STRING]: (globalThis as { Buffer?: unknown }).Buffer };
  const binary = client.withTypeMapping(typeMapping);
  const isCluster = typeof client.nodeClient === "function";
  return {
    get: (key) => binary.get(key),
    evaluate: (script, keys, args) => binary.eval(script, { keys, arguments: args }),
    send: (key, command) =>
      isCluster
        ? client.sendCommand(key, false, command, { typeMapping })
        : client.sendCommand(command, { typeMapping }),
    async nodes() {
      const nodes = await Promise.all(client.masters?.map((node) => client.nodeClient(node)) ?? [client]);
      return nodes.map((node) => (command) => node.sendCommand(command, { typeMapping }));
    },
  };
}

export function driverFor(client: object): Driver {
  if (typeof (client as IoRedis)?.callBuffer === "function") return ioRedisDriver(client as IoRedis);
  if (typeof (client as NodeRedis)?.withTypeMapping === "function") return nodeRedisDriver(client as NodeRedis);
  throw new TypeError(
    `client must be an ioredis or node-redis client or cluster, version 5 or later, got ${describe(client)}.`,
  );
}
