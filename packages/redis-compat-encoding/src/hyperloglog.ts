/*
 * A HyperLogLog as Redis keeps it in a string.
 *
 *   "HYLL" | 0 dense or 1 sparse | 3 zeros | cached count (8 bytes, top bit set if stale) | registers
 *
 * Dense: register i is bits 6i to 6i + 5, counted from each byte's low bit. Sparse: runs that cover every register.
 *
 *   00nnnnnn            n + 1 empty registers
 *   01nnnnnn nnnnnnnn   n + 1 empty registers, high bits first
 *   1rrrrrnn            n + 1 registers of rank r + 1
 *
 * The one item "bar" gives 67 16 80 58 e7: 10,007 empty registers, one of rank 1, then 6,376 empty.
 */
import {
  allocateBytes,
  type Bytes,
  checkInteger,
  checkOptions,
  checkStoredBytes,
  corrupt,
  entryOf,
  findImpossibleRank,
  MAX_REDIS_RANK,
  REDIS_REGISTERS,
  type RegisterEntry,
  redisRegistersOf,
  registersOf,
} from "@pds/core";
import type { Hasher } from "@pds/hash";

const MAGIC = [0x48, 0x59, 0x4c, 0x4c];
const DENSE = 0;
const SPARSE = 1;
const STALE_COUNT = 0x80;
const HEADER_SIZE = 16;
const DENSE_SIZE = 12304;
const MAX_SPARSE_RANK = 32;

/** What `encodeHyperLogLog` needs of a sketch. A `HyperLogLog` of @pds/hyperloglog is one. */
export interface SketchLike {
  readonly precision: number;
  readonly hasher: Pick<Hasher, "algorithm" | "seed">;
  registers(): Uint8Array;
}

/** Options for `encodeHyperLogLog`. */
export interface EncodeOptions {
  /** As Redis's `hll-sparse-max-bytes`: a longer value is written dense, and 0 forces that. Default: 3,000. */
  sparseMaxBytes?: number;
}

/** The longest runs first, or undefined if a rank is too high or they take over `maxBytes`. */
function encodeSparse(registers: Uint8Array, maxBytes: number): number[] | undefined {
  const runs: number[] = [];
  let index = 0;
  while (index < REDIS_REGISTERS) {
    const rank = registers[index];
    const longest = Math.min(rank === 0 ? REDIS_REGISTERS : 4, REDIS_REGISTERS - index);
    let run = 1;
    while (run < longest && registers[index + run] === rank) run++;
    if (rank > 0) runs.push(0x80 | ((rank - 1) << 2) | (run - 1));
    else if (run <= 64) runs.push(run - 1);
    else runs.push(0x40 | ((run - 1) >> 8), (run - 1) & 255);
    if (rank > MAX_SPARSE_RANK || runs.length > maxBytes) return undefined;
    index += run;
  }
  return runs;
}

/** The value to SET, after which PFCOUNT, PFADD and PFMERGE work on the key. Only Redis's hasher and precision are accepted. */
export function encodeHyperLogLog(sketch: SketchLike, options: EncodeOptions = {}): Bytes {
  checkOptions(options, ["sparseMaxBytes"]);
  const { sparseMaxBytes = 3000 } = options;
  checkInteger("sparseMaxBytes", sparseMaxBytes, 0);
  const registers = redisRegistersOf(sketch);
  const runs = encodeSparse(registers, sparseMaxBytes - HEADER_SIZE);
  const value = allocateBytes(runs ? HEADER_SIZE + runs.length : DENSE_SIZE);
  value.set([...MAGIC, runs ? SPARSE : DENSE]);
  value[HEADER_SIZE - 1] = STALE_COUNT;
  if (runs) {
    value.set(runs, HEADER_SIZE);
    return value;
  }
  for (let i = 0, at = HEADER_SIZE; i < REDIS_REGISTERS; i += 4, at += 3) {
    value[at] = registers[i] | (registers[i + 1] << 6);
    value[at + 1] = (registers[i + 1] >> 2) | (registers[i + 2] << 4);
    value[at + 2] = (registers[i + 2] >> 4) | (registers[i + 3] << 2);
  }
  return value;
}

function notHyperLogLog(reason: string): Error {
  return corrupt(`The value is not a Redis HyperLogLog: ${reason}.`);
}

/** Decoding as text leaves valid UTF-8 with U+FFFD in it. Such a value might parse by chance, so it is looked for first. */
function wasDecodedAsText(value: Uint8Array): boolean {
  for (let at = value.indexOf(0xef); at >= 0; at = value.indexOf(0xef, at + 1)) {
    if (value[at + 1] === 0xbf && value[at + 2] === 0xbd) {
      return new TextEncoder().encode(new TextDecoder().decode(value)).length === value.length;
    }
  }
  return false;
}

function decodeDense(value: Uint8Array): Bytes {
  if (value.length !== DENSE_SIZE) throw notHyperLogLog(`a dense one has ${DENSE_SIZE} bytes, not ${value.length}`);
  const registers = new Uint8Array(REDIS_REGISTERS);
  for (let i = 0, at = HEADER_SIZE; i < REDIS_REGISTERS; at += 3) {
    const group = value[at] | (value[at + 1] << 8) | (value[at + 2] << 16);
    for (let shift = 0; shift < 24; shift += 6) registers[i++] = (group >> shift) & 63;
  }
  const bad = findImpossibleRank(registers);
  if (bad >= 0)
    throw notHyperLogLog(`register ${bad} holds ${registers[bad]}, and the highest rank is ${MAX_REDIS_RANK}`);
  return registers;
}

function decodeSparse(value: Uint8Array): RegisterEntry[] {
  const entries: RegisterEntry[] = [];
  let index = 0;
  let at = HEADER_SIZE;
  while (at < value.length) {
    const first = value[at++];
    if (first >= 0x80) {
      for (let left = first & 3; left >= 0; left--) entries.push(entryOf(index++, ((first >> 2) & 31) + 1));
    } else if (first >= 0x40) {
      if (at === value.length) throw notHyperLogLog("it ends inside a run");
      index += (((first & 63) << 8) | value[at++]) + 1;
    } else {
      index += first + 1;
    }
    if (index > REDIS_REGISTERS) throw notHyperLogLog(`its runs cover more than ${REDIS_REGISTERS} registers`);
  }
  if (index < REDIS_REGISTERS) throw notHyperLogLog(`its runs cover only ${index} of ${REDIS_REGISTERS} registers`);
  return entries;
}

/** A dense value's registers, one a byte, or a sparse value's entries, which spare a small sketch 16 KB. */
export function decodeRegisters(bytes: Uint8Array): Bytes | RegisterEntry[] {
  if (bytes.length < HEADER_SIZE || MAGIC.some((byte, i) => bytes[i] !== byte)) {
    throw notHyperLogLog('it does not start with a 16-byte "HYLL" header');
  }
  if (wasDecodedAsText(bytes)) {
    throw notHyperLogLog("it holds EF BF BD, so it passed through a UTF-8 string. Ask the client for a binary reply");
  }
  if (bytes[4] !== DENSE && bytes[4] !== SPARSE) throw notHyperLogLog(`its encoding is ${bytes[4]}, which is unknown`);
  return bytes[4] === DENSE ? decodeDense(bytes) : decodeSparse(bytes);
}

/** The 16,384 registers of a value read with GET, for `HyperLogLog.fromRegisters`. The cached count is ignored. */
export function decodeHyperLogLog(value: Uint8Array | ArrayBuffer): Bytes {
  const decoded = decodeRegisters(checkStoredBytes("bytes", value));
  return Array.isArray(decoded) ? registersOf(decoded, REDIS_REGISTERS) : decoded;
}
