import {
  checkOptions,
  corrupt,
  fromUtf8,
  incompatible,
  isCoded,
  messageOf,
  toUtf8,
  unavailable,
  within,
} from "@pds/core";
import type { Duration } from "@pds/storage";
import { timeoutOf } from "@pds/storage/internal";
import { inBatches } from "./batches";
import { type Argument, type Driver, driverFor } from "./clients";
import { toHex } from "./hex";

/** A connected ioredis or node-redis client: single, cluster or Sentinel. */
export type RedisClient = { callBuffer: unknown } | { withTypeMapping: unknown };

/** Options for whatever talks to a server. */
export interface RedisOptions {
  /** How long to wait for an answer before rejecting with `PDS_UNAVAILABLE`. Default: `"60s"`. */
  timeout?: Duration;
}

const RESENDS = 3;
const WAS_CUT = /socket closed unexpectedly|ECONNRESET|EPIPE/i;

/** How the clients give up on a server, and how a server says that it cannot serve yet. */
const OUTAGE =
  /max retries per request|timed out|timeout|isn't writeable|client is (offline|closed)|connection is closed|ECONNREFUSED|refresh slots cache|sentinels are (unreachable|available)|\b(LOADING|BUSY|CLUSTERDOWN|MASTERDOWN)\b/i;

const GET_FROM_PRIMARY = "return redis.call('GET', KEYS[1])";
const FULL_KEY = "return KEYS[1]";

/** Each script's SHA-1. The scripts are constants, so this stays small. */
const digests = new Map<string, Promise<string>>();

function digestOf(script: string): Promise<string> {
  const digest =
    digests.get(script) ?? crypto.subtle.digest("SHA-1", toUtf8(script)).then((sum) => toHex(new Uint8Array(sum)));
  digests.set(script, digest);
  return digest;
}

export function textOf(reply: unknown): string {
  return typeof reply === "string" ? reply : fromUtf8(reply as Uint8Array);
}

/** The error to throw for a command on `key`: `PDS_CORRUPT` if the key is of another type. */
export function explainWrongType(key: string, error: unknown): unknown {
  const message = messageOf(error);
  return /WRONGTYPE|INVALIDOBJ/.test(message)
    ? corrupt(`Key ${JSON.stringify(key)} holds something else: ${message}`)
    : error;
}

export function needsClusterClient(): Error {
  return incompatible(
    "The server is one node of a Redis Cluster, and has only some of the keys. Use ioredis's Cluster or node-redis's createCluster.",
  );
}

/** The error to throw for a command that failed. */
function explain(error: unknown, { isCluster }: Driver): unknown {
  if (isCoded(error)) return error;
  const description = messageOf(error);
  if (!isCluster && /^(MOVED|ASK) \d/.test(description)) return needsClusterClient();
  const isOutage = OUTAGE.test(description) || WAS_CUT.test(description);
  return isOutage ? unavailable(`Redis is unavailable: ${description}`, error) : error;
}

/** The few operations that everything here is built from. Keys and data only ever travel as arguments. */
export class Connection {
  readonly driver: Driver;
  readonly timeout: number;
  private mayUseDigests = true;
  private resends = 0;

  /** `otherOptions` names those that the caller takes besides `timeout`. */
  constructor(client: RedisClient, options: RedisOptions, otherOptions: readonly string[] = []) {
    checkOptions(options, [...otherOptions, "timeout"]);
    this.driver = driverFor(client);
    this.timeout = timeoutOf(options.timeout);
  }

  /** The answer may come from a replica, so it must not decide a write. */
  async get(key: string): Promise<Uint8Array | undefined> {
    return (await this.waitFor(this.resending(key, () => this.driver.get(key)))) ?? undefined;
  }

  /** As `get` of each key, in one write to the socket. A write for each is most of what reading a small value costs. */
  async getEach(keys: readonly string[]): Promise<(Uint8Array | undefined)[]> {
    const replies = keys.length > 1 && this.driver.getEach && (await this.waitFor(this.driver.getEach(keys)));
    if (!replies) return Promise.all(keys.map((key) => this.get(key)));
    return replies.map(([error, value], i) => {
      if (error) throw explain(explainWrongType(keys[i], error), this.driver);
      return (value as Uint8Array | null) ?? undefined;
    });
  }

  /** Gives a way to ask whether every command since has certainly been sent only once. */
  watchForResends(): () => boolean {
    const { resends, driver } = this;
    const sockets = driver.sockets();
    return () => {
      const present = driver.sockets();
      return (
        resends === this.resends &&
        present.length === sockets.length &&
        present.every((socket) => sockets.includes(socket))
      );
    };
  }

  /** Clients send a script to the primary, and never answer it from a cache. */
  async getFromPrimary(key: string): Promise<Uint8Array | undefined> {
    return ((await this.run(GET_FROM_PRIMARY, key)) as Uint8Array | null) ?? undefined;
  }

  run(script: string, key: string, args: Argument[] = []): Promise<unknown> {
    return this.runOnKeys(script, [key], args);
  }

  async runOnKeys(script: string, keys: string[], args: Argument[]): Promise<unknown> {
    const call = { isOver: false };
    try {
      return await this.waitFor(this.resending(keys[0], () => this.evaluate(script, keys, args, call)));
    } finally {
      call.isOver = true;
    }
  }

  /** Sends a script's digest, and its text only to a server that lacks it: a new one, or after SCRIPT FLUSH. */
  async evaluate(script: string, keys: string[], args: Argument[], call = { isOver: false }): Promise<unknown> {
    if (this.mayUseDigests) {
      try {
        return await this.driver.evaluate("evalSha", await digestOf(script), keys, args);
      } catch (error) {
        // Sent after its caller gave up, a write could land behind a later deletion.
        if (call.isOver) throw error;
        const message = messageOf(error);
        // A user who may run only EVAL is served too.
        if (/(NOPERM|unknown command).*['`]evalsha['`]/i.test(message)) this.mayUseDigests = false;
        else if (!message.includes("NOSCRIPT")) throw error;
      }
    }
    return this.driver.evaluate("eval", script, keys, args);
  }

  async delete(keys: readonly string[]): Promise<void> {
    await inBatches(keys, (key) => this.waitFor(this.resending(key, () => this.driver.unlink(key))));
  }

  /** A key as the server knows it, with the client's keyPrefix. */
  async fullKey(key: string): Promise<string> {
    return textOf(await this.run(FULL_KEY, key));
  }

  /** Every reply is awaited through this. */
  waitFor<T>(reply: Promise<T>): Promise<T> {
    return within(this.timeout, "Redis", reply).catch((error) => Promise.reject(explain(error, this.driver)));
  }

  /** ioredis resends a command whose connection was cut, and node-redis does not. All that come here are safe to resend. */
  private async resending<T>(key: string, command: () => Promise<T>): Promise<T> {
    for (let resent = 0; ; resent++) {
      try {
        return await command();
      } catch (error) {
        if (resent === RESENDS || !WAS_CUT.test(messageOf(error))) throw explainWrongType(key, error);
        this.resends++;
      }
    }
  }
}
