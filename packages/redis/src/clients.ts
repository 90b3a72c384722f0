// What differs between ioredis and node-redis. Neither is imported: a client is recognised by its methods.
import { describe } from "@pds/core";

export type Argument = string | Uint8Array;

/** Sends a keyless command to one server. */
export type Node = (command: [name: string, ...args: Argument[]]) => Promise<unknown>;

/** A client that gives binary replies. `get`, `unlink` and `evaluate` apply its keyPrefix; `send` and `nodes` do not. */
export interface Driver {
  readonly isCluster: boolean;
  /** This alone may be answered by a replica or a cache, if the client has been told to use them. */
  get(key: string): Promise<Uint8Array | null>;
  /** A pipeline of GETs, where the client makes none by itself and one server has every key. */
  getEach?(keys: readonly string[]): Promise<[Error | null, unknown][]>;
  /** Things of which one is replaced whenever the client may have sent a command again by itself. */
  sockets(): unknown[];
  unlink(key: string): Promise<unknown>;
  /** Runs a script on the primary, given its text for "eval" and its SHA-1 for "evalSha". */
  evaluate(command: "eval" | "evalSha", script: string, keys: string[], args: Argument[]): Promise<unknown>;
  /** A module's command, which is sent to the node that holds `key`. */
  send(key: string, command: [name: string, ...args: Argument[]]): Promise<unknown>;
  /** The primaries that the client knows of. */
  nodes(): Promise<Node[]>;
}

interface Pipeline {
  callBuffer(name: string, args: Argument[]): Pipeline;
  exec(): Promise<[Error | null, unknown][]>;
}

interface IoRedis {
  callBuffer(name: string, args: Argument[]): Promise<unknown>;
  pipeline(): Pipeline;
  stream?: unknown;
  options?: { enableAutoPipelining?: boolean };
  /** Only on a cluster. */
  nodes?(role: "master"): IoRedis[];
}

interface NodeRedis {
  withTypeMapping(mapping: object): NodeRedis;
  get(key: string): Promise<Uint8Array | null>;
  unlink(key: string): Promise<unknown>;
  eval(script: string, options: { keys: string[]; arguments: Argument[] }): Promise<unknown>;
  evalSha(sha1: string, options: { keys: string[]; arguments: Argument[] }): Promise<unknown>;
  sendCommand(...args: unknown[]): Promise<unknown>;
  /** These two only on a cluster. */
  masters?: unknown[];
  nodeClient(node: unknown): NodeRedis | Promise<NodeRedis>;
  /** Only on what createSentinel gives, and on a client leased from that. */
  getSentinelNode?: unknown;
  release?: unknown;
}

/** With `stringNumbers`, ioredis gives integer replies as text. Real strings come as bytes here, so the two cannot be confused. */
function withNumbers(reply: unknown): unknown {
  return Array.isArray(reply) ? reply.map(withNumbers) : typeof reply === "string" ? Number(reply) : reply;
}

/** ioredis 5's auto-pipelining crashes on callBuffer. A pipeline of our own goes round it. */
async function call(client: IoRedis, name: string, args: Argument[]): Promise<unknown> {
  if (!client.options?.enableAutoPipelining) return client.callBuffer(name, args);
  const [[error, reply]] = await client.pipeline().callBuffer(name, args).exec();
  if (error) throw error;
  return reply;
}

function ioRedisDriver(client: IoRedis): Driver {
  const isCluster = typeof client.nodes === "function";
  function getEach(keys: readonly string[]): Promise<[Error | null, unknown][]> {
    const pipeline = client.pipeline();
    for (const key of keys) pipeline.callBuffer("get", [key]);
    return pipeline.exec();
  }
  return {
    isCluster,
    getEach: isCluster ? undefined : getEach,
    // A client that shows no socket is never taken to have kept it.
    sockets: () => (client.nodes?.("master") ?? [client]).map(({ stream }) => stream ?? {}),
    get: (key) => call(client, "get", [key]) as Promise<Uint8Array | null>,
    unlink: (key) => call(client, "unlink", [key]),
    evaluate: (command, script, keys, args) =>
      call(client, command.toLowerCase(), [script, `${keys.length}`, ...keys, ...args]).then(withNumbers),
    send: (_key, [name, ...args]) => call(client, name, args),
    async nodes() {
      const primaries = client.nodes?.("master") ?? [client];
      return primaries.map(
        (node) =>
          ([name, ...args]) =>
            call(node, name, args),
      );
    },
  };
}

/** RESP's marker for a binary-safe string, "$". */
const BLOB_STRING = 36;

function nodeRedisDriver(client: NodeRedis): Driver {
  const typeMapping = { [BLOB_STRING]: (globalThis as { Buffer?: unknown }).Buffer };
  const binary = client.withTypeMapping(typeMapping);
  const isCluster = typeof client.nodeClient === "function";
  const isSentinel = typeof client.getSentinelNode === "function" || typeof client.release === "function";

  /** Each kind of client has a sendCommand of its own. False is for isReadonly, and means the primary. */
  function send(key: string | undefined, command: Argument[]): Promise<unknown> {
    if (isCluster) return client.sendCommand(key, false, command, { typeMapping });
    if (isSentinel) return client.sendCommand(false, command, { typeMapping });
    return client.sendCommand(command, { typeMapping });
  }

  return {
    isCluster,
    get: (key) => binary.get(key),
    // Only its Sentinel client resends, and it does not show when.
    sockets: () => (isSentinel ? [{}] : []),
    unlink: (key) => binary.unlink(key),
    evaluate: (command, script, keys, args) => binary[command](script, { keys, arguments: args }),
    send,
    async nodes() {
      if (!client.masters) return [(command) => send(undefined, command)];
      const nodes = await Promise.all(client.masters.map((node) => client.nodeClient(node)));
      return nodes.map((node) => (command) => node.sendCommand(command, { typeMapping }));
    },
  };
}

export function driverFor(client: object): Driver {
  if (typeof (client as IoRedis)?.callBuffer === "function") return ioRedisDriver(client as IoRedis);
  if (typeof (client as NodeRedis)?.withTypeMapping === "function") return nodeRedisDriver(client as NodeRedis);
  throw new TypeError(
    `client must be an ioredis or node-redis client, cluster or sentinel, version 5 or later, got ${describe(client)}.`,
  );
}
