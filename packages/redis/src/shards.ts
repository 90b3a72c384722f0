/*
 * A shared filter's keys. NAME holds its manifest as JSON, and NAME:shard:I holds one part of it:
 *
 *   the manifest's id, 16 hexadecimal digits | what that kind of filter keeps
 *
 * Every use of a shard checks the id, so one that was evicted, deleted or made anew is an error and never "not seen".
 * fixed/ adds what a rebuild needs.
 */

import { corrupt, describe, incompatible, normalizeKey, pdsError } from "@pds/core";
import { keysIn } from "@pds/storage/internal";
import { inBatches } from "./batches";
import type { Argument } from "./clients";
import { type Connection, textOf } from "./connection";
import { randomHex } from "./hex";
import { scan } from "./scan";

/** What `open` writes. */
export const VERSION = 1;
export const ID_BYTES = 16;

export type Manifest<Settings> = Settings & {
  readonly version: number;
  readonly id: string;
  /** False until every shard exists. Nobody has added to such a filter, so anyone may finish making it. */
  readonly isReady: boolean;
};

/** What differs between the kinds of shared filter. */
export interface FilterKind<Settings> {
  readonly className: string;
  /** The highest version of its manifest. */
  readonly latestVersion: number;
  /** True of another kind's manifest, whose version says nothing about this kind's. */
  isOtherKind?(stored: object): boolean;
  isValid(stored: Partial<Settings>): boolean;
  /** The settings that every worker must agree on, in words. */
  describe(settings: Settings): string;
  countShards(settings: Settings): number;
  /** A script that starts with KEEP_SHARD, and makes an empty shard. */
  readonly makeShard: string;
  /** That script's arguments after the id. `expiresAt` is the manifest's time of expiry, or "". */
  makeArguments(settings: Settings, shard: number, expiresAt: string): Argument[];
}

/** ARGV: a manifest, a ttl or "". Returns the manifest in force, the server's time and the key's PTTL. */
const CLAIM = `
local isNew = redis.call('EXISTS', KEYS[1]) == 0
if isNew then redis.call('SET', KEYS[1], ARGV[1]) end
if isNew and ARGV[2] ~= '' then redis.call('PEXPIRE', KEYS[1], ARGV[2]) end
local time, left = redis.call('TIME'), redis.call('PTTL', KEYS[1])
return { redis.call('GET', KEYS[1]), time[1] * 1000 + math.floor(time[2] / 1000), left }`;

const SWAP =
  "if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('SET', KEYS[1], ARGV[2], 'KEEPTTL') end return 1";

// ARGV: the id. Whatever has another belongs to a filter that replaced this one.
const DELETE_SHARD =
  "if redis.call('GETRANGE', KEYS[1], 0, 15) == ARGV[1] then redis.call('UNLINK', KEYS[1]) end return 1";
const IS_OWN_MANIFEST = `string.find(redis.call('GET', KEYS[1]) or '', '"id":"' .. ARGV[1], 1, true)`;
const DELETE_MANIFEST = `if ${IS_OWN_MANIFEST} then redis.call('UNLINK', KEYS[1]) end return 1`;
const IS_IN_FORCE = `return ${IS_OWN_MANIFEST} and 1 or 0`;

/** What a script on a shard starts with. ARGV[1] is the id. */
export const CHECK_SHARD = "if redis.call('GETRANGE', KEYS[1], 0, 15) ~= ARGV[1] then return -1 end";

/** What a script that makes a shard starts with. ARGV[1] is the id. Returns 0 for a shard of another filter. */
export const KEEP_SHARD =
  "if redis.call('EXISTS', KEYS[1]) == 1 then return redis.call('GETRANGE', KEYS[1], 0, 15) == ARGV[1] and 1 or 0 end";

export function parseManifest<Settings>(kind: FilterKind<Settings>, name: string, text: string): Manifest<Settings> {
  let manifest: Manifest<Settings> | undefined;
  try {
    manifest = JSON.parse(text);
  } catch {
    // Reported below, with every other value that is no manifest.
  }
  if (typeof manifest?.version === "number" && typeof manifest.id === "string") {
    if (manifest.version >= VERSION && manifest.version <= kind.latestVersion && kind.isValid(manifest))
      return manifest;
    if (manifest.version > kind.latestVersion && !kind.isOtherKind?.(manifest)) {
      throw pdsError(
        "PDS_UNSUPPORTED_VERSION",
        `The filter ${JSON.stringify(name)} has version ${manifest.version}. Upgrade pds.`,
      );
    }
  }
  throw corrupt(`Key ${JSON.stringify(name)} holds something other than a ${kind.className}.`);
}

export function checkSameSettings<Settings>(
  kind: FilterKind<Settings>,
  name: string,
  stored: Settings,
  wanted: Settings,
): void {
  if (kind.describe(stored) === kind.describe(wanted)) return;
  throw incompatible(`The filter ${JSON.stringify(name)} has ${kind.describe(stored)}, not ${kind.describe(wanted)}.`);
}

/** `given` is what a filter's `delete` was called with. */
export function checkNoItem(given: readonly unknown[]): void {
  if (given.length === 0) return;
  throw new TypeError(
    `delete() removes the whole filter and takes no item, got ${describe(given[0])}. A Bloom filter cannot remove one.`,
  );
}

export function damaged(className: string, name: string, what: string): Error {
  return corrupt(
    `The filter ${JSON.stringify(name)} ${what}: it expired, was evicted or was deleted. ${className}.delete() clears the rest.`,
  );
}

export function replaced(name: string): Error {
  return corrupt(`The filter ${JSON.stringify(name)} is gone or was replaced since it was opened. Open it again.`);
}

/** What a rebuild makes has its id in its keys, so that it can stand beside what it replaces. */
export function shardPrefix(name: string, rebuiltId?: string): string {
  return `${name}:shard:${rebuiltId ? `${rebuiltId}:` : ""}`;
}

/** Every shard under a name, whichever manifest it belonged to. This scans the server's keys. */
export async function findShards(connection: Connection, name: string): Promise<string[]> {
  const prefix = shardPrefix(name);
  const keys: string[] = [];
  for await (const key of keysIn(scan(connection, prefix)))
    if (/^([\da-f]{16}:)?\d+$/.test(key.slice(prefix.length))) keys.push(key);
  return keys;
}

/** Deletes whatever is left of a filter of any kind, without its manifest's help. */
export async function deleteByName(connection: Connection, name: string): Promise<void> {
  await connection.delete(await findShards(connection, normalizeKey(name, "name")));
  await connection.delete([name]);
}

export class Shards<Settings> {
  readonly name: string;
  readonly manifest: Manifest<Settings>;
  readonly count: number;
  private readonly connection: Connection;
  private readonly kind: FilterKind<Settings>;

  private constructor(connection: Connection, name: string, kind: FilterKind<Settings>, manifest: Manifest<Settings>) {
    this.connection = connection;
    this.name = name;
    this.kind = kind;
    this.manifest = manifest;
    this.count = kind.countShards(manifest);
  }

  /** Opens the filter, making it if it is missing. Racing openers agree on one manifest, and each sees the job through. */
  static async open<Settings>(
    connection: Connection,
    name: string,
    kind: FilterKind<Settings>,
    settings: Settings,
    ttl = Infinity,
  ): Promise<Shards<Settings>> {
    const wanted = { version: VERSION, id: randomHex(ID_BYTES / 2), ...settings, isReady: false };
    const reply = await connection.run(CLAIM, name, [JSON.stringify(wanted), ttl === Infinity ? "" : `${ttl}`]);
    const [stored, now, left] = reply as [Uint8Array, number, number];
    const manifest = parseManifest(kind, name, textOf(stored));
    checkSameSettings(kind, name, manifest, settings);
    const shards = new Shards(connection, name, kind, manifest);
    if (!manifest.isReady && manifest.version === VERSION) {
      await shards.make(left < 0 ? "" : `${now + left}`);
      await connection.run(SWAP, name, [stored, JSON.stringify({ ...manifest, isReady: true })]);
    }
    return shards;
  }

  /** Runs a script that starts with CHECK_SHARD. */
  async run(script: string, shard: number, args: Argument[] = [], onLoss?: () => void): Promise<unknown> {
    const reply = await this.connection.run(script, shardPrefix(this.name) + shard, [this.manifest.id, ...args]);
    if (reply !== -1) return reply;
    // Explaining it takes a round trip, in which the caller would go on with other shards.
    onLoss?.();
    throw await this.lostData(`has lost shard ${shard}`);
  }

  async delete(given: readonly unknown[]): Promise<void> {
    checkNoItem(given);
    const { id } = this.manifest;
    // The manifest goes last, so that an opener in between finds a damaged filter and does not mix a new one into it.
    await inBatches(this.keys(), (key) => this.connection.run(DELETE_SHARD, key, [id]));
    await this.connection.run(DELETE_MANIFEST, this.name, [id]);
  }

  private keys(): string[] {
    return Array.from({ length: this.count }, (_, shard) => shardPrefix(this.name) + shard);
  }

  /** One at a time: each may allocate megabytes, and a server that is out of memory should be asked only once. */
  private async make(expiresAt: string): Promise<void> {
    const { kind, manifest } = this;
    for (let shard = 0; shard < this.count; shard++) {
      if ((await this.run(kind.makeShard, shard, kind.makeArguments(manifest, shard, expiresAt))) === 0) {
        throw await this.lostData("has shards but had lost its manifest");
      }
    }
  }

  /** Advises clearing the name only while it is still this filter's. */
  private async lostData(what: string): Promise<Error> {
    const isInForce = (await this.connection.run(IS_IN_FORCE, this.name, [this.manifest.id])) === 1;
    return isInForce ? damaged(this.kind.className, this.name, what) : replaced(this.name);
  }
}
