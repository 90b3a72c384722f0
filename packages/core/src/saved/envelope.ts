/*
 * The envelope around every saved structure. docs/formats.md specifies the payloads.
 *
 *   89 50 44 53 | version | kind | hash | seed (8 bytes, optional) | payload | CRC-32 of all before it
 *
 * An empty HyperLogLog starts 89 50 44 53 01 01 01: version 1, kind 1, murmur64a with its default seed.
 * The first byte is not valid UTF-8, so data that was read as text is recognisable.
 */
import { type Bytes, joinBytes } from "../bytes/bytes";
import { checkStoredBytes } from "../checks/bytes";
import { corrupt, incompatible, pdsError } from "../errors/errors";
import {
  ALGORITHMS,
  type Algorithm,
  DATASKETCHES_SEED,
  describeHasher,
  type HashIdentity,
  sameHasher,
} from "../sketches/hash-identity";
import { crc32 } from "./crc32";
import { FieldReader, uint64 } from "./fields";
import { KIND_IDS, type Kind } from "./kinds";

const MAGIC = [0x89, 0x50, 0x44, 0x53];
const VERSION = 1;
const CHECKSUM_SIZE = 4;
const KINDS = /* @__PURE__ */ Object.keys(KIND_IDS) as Kind[];
const ALGORITHM_NAMES = /* @__PURE__ */ Object.keys(ALGORITHMS) as Algorithm[];

// The hash byte is NO_HASH or an algorithm's id, with SEED_FOLLOWS set unless the seed is its default.
const NO_HASH = 0;
const SEED_FOLLOWS = 0x80;

/** A payload in parts, so that a large one is copied only once. */
export type Payload = readonly ArrayLike<number>[];

export interface Envelope {
  readonly version: number;
  readonly kind: Kind;
  /** Undefined for a structure that hashes nothing. */
  readonly hasher: HashIdentity | undefined;
  readonly payload: FieldReader;
}

/** The seed that is not saved. A ThetaSketch's usual one would take a third of a small sketch's bytes. */
function impliedSeed(kind: Kind, algorithm: Algorithm): bigint {
  return kind === "ThetaSketch" && algorithm === "murmur3" ? DATASKETCHES_SEED : ALGORITHMS[algorithm].defaultSeed;
}

function encodeHasher(kind: Kind, hasher: HashIdentity | undefined): number[] {
  if (!hasher) return [NO_HASH];
  const { id } = ALGORITHMS[hasher.algorithm];
  return hasher.seed === impliedSeed(kind, hasher.algorithm) ? [id] : [id | SEED_FOLLOWS, ...uint64(hasher.seed)];
}

export function seal(kind: Kind, hasher: HashIdentity | undefined, payload: Payload): Bytes {
  const parts = [[...MAGIC, VERSION, KIND_IDS[kind], ...encodeHasher(kind, hasher)], ...payload];
  return reseal(joinBytes(parts, CHECKSUM_SIZE));
}

/** Makes the checksum of a whole envelope right, after its payload has been changed in place. */
export function reseal(bytes: Bytes): Bytes {
  const end = bytes.length - CHECKSUM_SIZE;
  const checksum = crc32(bytes, end);
  for (let i = 0; i < CHECKSUM_SIZE; i++) bytes[end + i] = checksum >>> (8 * i);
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

function decodeKind(reader: FieldReader): Kind {
  const id = reader.byte();
  const kind = KINDS.find((name) => KIND_IDS[name] === id);
  if (!kind) throw unsupported(`an unknown structure (kind ${id})`);
  return kind;
}

function decodeHasher(reader: FieldReader, kind: Kind): HashIdentity | undefined {
  const byte = reader.byte();
  if (byte === NO_HASH) return undefined;
  const id = byte & ~SEED_FOLLOWS;
  const algorithm = ALGORITHM_NAMES.find((name) => ALGORITHMS[name].id === id);
  if (!algorithm) throw unsupported(`an unknown hash (id ${id})`);
  return { algorithm, seed: byte & SEED_FOLLOWS ? reader.uint64() : impliedSeed(kind, algorithm) };
}

function hasSignature(bytes: Uint8Array): boolean {
  return MAGIC.every((byte, i) => bytes[i] === byte);
}

/** True if the bytes start as a saved `kind` does. Nothing is verified. */
export function looksLike(bytes: Uint8Array, kind: Kind): boolean {
  return hasSignature(bytes) && bytes[MAGIC.length + 1] === KIND_IDS[kind];
}

/** Verifies an envelope of any kind. */
export function readEnvelope(saved: Uint8Array | ArrayBuffer): Envelope {
  const bytes = checkStoredBytes("bytes", saved);
  if (!hasSignature(bytes)) throw corrupt(`Cannot read the data: ${explainForeignBytes(bytes)}.`);
  const end = bytes.length - CHECKSUM_SIZE;
  const reader = new FieldReader(bytes, MAGIC.length, end);
  // The version comes before the checksum, because a later format may compute that differently.
  const version = reader.byte();
  if (version !== VERSION) throw unsupported(`format version ${version}`);
  const checksum = bytes[end] | (bytes[end + 1] << 8) | (bytes[end + 2] << 16) | (bytes[end + 3] << 24);
  reader.expect(checksum === crc32(bytes, end), "checksum (it was cut short or altered)");
  const kind = decodeKind(reader);
  const hasher = decodeHasher(reader, kind);
  return { version, kind, hasher, payload: reader };
}

/** Verifies that the bytes hold a `kind` saved with `hasher`, and returns its payload. */
export function unseal(bytes: Uint8Array | ArrayBuffer, kind: Kind, hasher: HashIdentity | undefined): FieldReader {
  const saved = readEnvelope(bytes);
  if (saved.kind !== kind) throw incompatible(`The data holds a ${saved.kind}, not a ${kind}.`);
  if (hasher && !saved.hasher) throw unsupported(`a ${kind} without a hash`);
  if (!hasher && saved.hasher) throw unsupported(`a ${kind} with a hash`);
  if (hasher && saved.hasher && !sameHasher(hasher, saved.hasher)) {
    const theirs = describeHasher(saved.hasher);
    throw incompatible(
      `The data was saved with ${theirs}, not ${describeHasher(hasher)}. Pass that one as { hasher }.`,
    );
  }
  return saved.payload;
}
