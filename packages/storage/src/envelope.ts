/*
 * The envelope around every saved structure. docs/formats.md specifies the payloads.
 *
 *   89 50 44 53 | version | kind | hash | seed (8 bytes, optional) | payload | CRC-32 of all before it
 *
 * An empty HyperLogLog starts 89 50 44 53 01 01 01: version 1, kind 1, murmur64a with its default seed.
 * The first byte is not valid UTF-8, so data that was read as text is recognisable.
 */
import { allocateBytes, checkBytes, corrupt, incompatible, pdsError } from "@pds/checks";
import { crc32 } from "./crc32";
import { FieldReader } from "./fields";

const MAGIC = [0x89, 0x50, 0x44, 0x53];
const VERSION = 1;
const HEADER_SIZE = 7;
const CHECKSUM_SIZE = 4;
const SEED_FOLLOWS = 0x80;

// A kind's or an algorithm's id is its position here plus one: append only.
const KINDS = ["HyperLogLog", "BloomFilter", "ScalableBloomFilter", "WindowedBloomFilter", "SeenHistory"] as const;
const ALGORITHMS = ["murmur64a", "xxhash64"] as const;
const DEFAULT_SEEDS = [0xadc83b19n, 0n];

export type Kind = (typeof KINDS)[number];

export interface HashIdentity {
  readonly algorithm: (typeof ALGORITHMS)[number];
  readonly seed: bigint;
}

export interface Envelope extends HashIdentity {
  readonly version: number;
  readonly kind: Kind;
  readonly payload: FieldReader;
}

/** Wraps a payload, given in parts so that a large one is copied only once. */
export function seal(kind: Kind, { algorithm, seed }: HashIdentity, payload: readonly ArrayLike<number>[]): Uint8Array {
  const algorithmIndex = ALGORITHMS.indexOf(algorithm);
  const header = [...MAGIC, VERSION, KINDS.indexOf(kind) + 1, algorithmIndex + 1];
  if (seed !== DEFAULT_SEEDS[algorithmIndex]) {
    header[HEADER_SIZE - 1] |= SEED_FOLLOWS;
    for (let shift = 0n; shift < 64n; shift += 8n) header.push(Number((seed >> shift) & 255n));
  }
  const parts = [header, ...payload];
  const bytes = allocateBytes(parts.reduce((size, part) => size + part.length, CHECKSUM_SIZE));
  let at = 0;
  for (const part of parts) {
    bytes.set(part, at);
    at += part.length;
  }
  const checksum = crc32(bytes, at);
  for (let i = 0; i < CHECKSUM_SIZE; i++) bytes[at + i] = checksum >>> (8 * i);
  return bytes;
}

function unsupported(what: string): Error {
  return pdsError("PDS_UNSUPPORTED_VERSION", `The data has ${what}, which this release cannot read. Upgrade pds.`);
}

function explainForeignBytes(bytes: Uint8Array): string {
  const start = String.fromCharCode(...bytes.subarray(0, 4));
  if (start === "\xef\xbf\xbdP") return "it was decoded as UTF-8 text on the way. Read it as binary";
  if (start === "HYLL") return "it is a Redis HyperLogLog, which @pds/redis-compat-encoding reads";
  return "it does not start with the pds signature";
}

/** Verifies an envelope of any kind. */
export function readEnvelope(bytes: Uint8Array): Envelope {
  checkBytes("bytes", bytes);
  if (MAGIC.some((byte, i) => bytes[i] !== byte)) throw corrupt(`Cannot read the data: ${explainForeignBytes(bytes)}.`);
  const end = bytes.length - CHECKSUM_SIZE;
  const payload = new FieldReader(bytes, MAGIC.length, end);
  // The version comes before the checksum, because a later format may compute that differently.
  const version = payload.byte();
  if (version !== VERSION) throw unsupported(`format version ${version}`);
  const checksum = bytes[end] | (bytes[end + 1] << 8) | (bytes[end + 2] << 16) | (bytes[end + 3] << 24);
  payload.expect(checksum === crc32(bytes, end), "checksum (it was cut short or altered)");
  const kind = KINDS[payload.byte() - 1];
  const hash = payload.byte();
  const algorithmIndex = (hash & ~SEED_FOLLOWS) - 1;
  const algorithm = ALGORITHMS[algorithmIndex];
  if (!kind || !algorithm) throw unsupported("an unknown structure or hash");
  const seed =
    hash & SEED_FOLLOWS
      ? payload.bytes(8).reduceRight((high, byte) => (high << 8n) | BigInt(byte), 0n)
      : DEFAULT_SEEDS[algorithmIndex];
  return { version, kind, algorithm, seed, payload };
}

/** Verifies that the bytes hold a `kind` saved with `hasher`, and returns its payload. */
export function unseal(bytes: Uint8Array, kind: Kind, hasher: HashIdentity): FieldReader {
  const saved = readEnvelope(bytes);
  if (saved.kind !== kind) throw incompatible(`The data holds a ${saved.kind}, not a ${kind}.`);
  if (saved.algorithm !== hasher.algorithm || saved.seed !== hasher.seed) {
    const [theirs, ours] = [saved, hasher].map(({ algorithm, seed }) => `${algorithm}(0x${seed.toString(16)}n)`);
    throw incompatible(`The data was saved with ${theirs}, not ${ours}. Pass that one as { hasher }.`);
  }
  return saved.payload;
}
