// A SharedBloomFilter's manifest, which alone says which shards are the filter. docs/formats.md specifies it.
import { type Design, segmentBytesOf } from "@pds/bloom/internal";
import { pdsError } from "@pds/core";
import { type Connection, textOf } from "../connection";
import { type FilterKind, ID_BYTES, KEEP_SHARD, type Manifest, parseManifest, VERSION } from "../shards";

/** While a rebuild is under way, and after one. The release that knows nothing of them refuses it. */
export const REBUILD_VERSION = 2;

export const MAX_BYTES = 2 ** 38;

export interface Settings extends Design {
  readonly hasher: string;
}

/** One set of shards. */
export interface Generation extends Settings {
  readonly id: string;
  readonly isRebuilt?: boolean;
  /** False until every shard exists. */
  readonly isReady: boolean;
}

/** What a rebuild is filling. */
export interface Successor extends Generation {
  /** The server's time by which the rebuild has to show that it is alive. */
  readonly until: number;
}

/** Its own fields are the generation in force. While a missing filter is rebuilt, they only hold the name, and are not ready. */
export interface FixedManifest extends Manifest<Settings>, Generation {
  /** How many rebuilds of this generation have begun. */
  readonly attempts?: number;
  readonly next?: Successor;
  /** Generations whose shards may not all have been deleted yet. */
  readonly retired?: readonly Generation[];
}

/** The manifest at one moment, with the server's time and the key's remaining life, which is negative if it has no end. */
export interface Reading {
  readonly manifest: FixedManifest | undefined;
  readonly text: string;
  readonly now: number;
  readonly left: number;
}

/** A time, or none for ever. */
export type ExpiresAt = number | undefined;

/** ARGV: the id, the offset of the last byte, the time of expiry or "". */
const MAKE_SHARD = `${KEEP_SHARD}
redis.call('SETRANGE', KEYS[1], ARGV[2], '\\0')
redis.call('SETRANGE', KEYS[1], 0, ARGV[1])
if ARGV[3] ~= '' then redis.call('PEXPIREAT', KEYS[1], ARGV[3]) end
return 1`;

function isSettings({ shape }: Partial<Settings>): boolean {
  return [shape?.hashes, shape?.slice, shape?.segments].every((size = 0) => Number.isInteger(size) && size >= 1);
}

function isManifest(stored: Partial<FixedManifest>): boolean {
  const { next, retired = [] } = stored;
  if (!Array.isArray(retired)) return false;
  return [stored, ...(next ? [next] : []), ...retired].every(
    (each) => typeof each?.id === "string" && isSettings(each),
  );
}

/** After its id, shard I holds segment I, with the bits numbered as Redis numbers them. */
export const FIXED: FilterKind<Settings> = {
  className: "SharedBloomFilter",
  latestVersion: REBUILD_VERSION,
  isValid: isManifest,
  describe: ({ capacity, errorRate, hasher }) => `capacity ${capacity}, errorRate ${errorRate} and ${hasher}`,
  countShards: ({ shape }) => shape.segments,
  makeShard: MAKE_SHARD,
  makeArguments: ({ shape }, _shard, expiresAt) => [`${ID_BYTES + segmentBytesOf(shape) - 1}`, expiresAt],
};

const READ = `
local time = redis.call('TIME')
return { time[1] * 1000 + math.floor(time[2] / 1000), redis.call('PTTL', KEYS[1]), redis.call('GET', KEYS[1]) or '' }`;

const KEEP_EXPIRY = "keep";

/** ARGV: the expected text, the new one or "" to delete it, and a time of expiry, "" for none, or KEEP_EXPIRY. */
const SWAP = `
if (redis.call('GET', KEYS[1]) or '') ~= ARGV[1] then return 0 end
if ARGV[2] == '' then redis.call('UNLINK', KEYS[1])
elseif ARGV[3] == '${KEEP_EXPIRY}' then redis.call('SET', KEYS[1], ARGV[2], 'KEEPTTL')
else
  redis.call('SET', KEYS[1], ARGV[2])
  if ARGV[3] ~= '' then redis.call('PEXPIREAT', KEYS[1], ARGV[3]) end
end
return 1`;

/** ARGV: an id, a time. A filter that has replaced that one has shards with an expiry of their own. */
const EXPIRE_AT = `
local text = redis.call('GET', KEYS[1])
if text and cjson.decode(text).id == ARGV[1] then redis.call('PEXPIREAT', KEYS[1], ARGV[2]) end
return 1`;

export function missing(name: string, manifest: FixedManifest | undefined): Error {
  const state = manifest ? "is still being made" : "is missing. SharedBloomFilter.rebuild makes it";
  return pdsError("PDS_MISSING", `The filter ${JSON.stringify(name)} ${state}.`);
}

export class ManifestKey {
  readonly connection: Connection;
  readonly name: string;

  constructor(connection: Connection, name: string) {
    this.connection = connection;
    this.name = name;
  }

  /** From the primary. */
  async read(): Promise<Reading> {
    const [now, left, stored] = (await this.connection.run(READ, this.name)) as [number, number, Uint8Array];
    const text = textOf(stored);
    const isMissing = left === -2;
    return { manifest: isMissing ? undefined : parseManifest(FIXED, this.name, text), text, now, left };
  }

  async expireAt(id: string, time: number): Promise<void> {
    await this.connection.run(EXPIRE_AT, this.name, [id, `${time}`]);
  }

  /**
   * Replaces or deletes the manifest, if it is still as it was read. False may also mean that it was done and resent,
   * so the caller reads it again. Without `expiry` the key keeps its own.
   */
  async swap({ text }: Reading, manifest: FixedManifest | undefined, expiry?: { at: ExpiresAt }): Promise<boolean> {
    const version = manifest?.isRebuilt || manifest?.next ? REBUILD_VERSION : VERSION;
    const next = manifest ? JSON.stringify({ ...manifest, version }) : "";
    return (
      (await this.connection.run(SWAP, this.name, [text, next, expiry ? `${expiry.at ?? ""}` : KEEP_EXPIRY])) === 1
    );
  }
}
