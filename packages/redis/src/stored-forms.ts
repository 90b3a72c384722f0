/*
 * How a Store's value is kept in a Redis string. A sketch of Redis's hasher and precision is Redis's own HyperLogLog,
 * so that PFCOUNT and PFADD work on it. Any other value is wrapped:
 *
 *   F7 01 | n | n write tokens of 6 random bytes, newest first | the value
 *
 * A write whose reply was lost is resent and then fails its comparison, though it was stored. Equal bytes would
 * not prove that the write was ours; its token does, even after a few other writers have come since.
 */
import {
  allocateBytes,
  copyBytes,
  decodeStored,
  equalBytes,
  looksLike,
  REDIS_PRECISION,
  type RegisterEntry,
  settle,
} from "@pds/core";
import { HyperLogLog } from "@pds/hyperloglog";
import { decodeHyperLogLog, encodeHyperLogLog } from "@pds/redis-compat-encoding";
import { decodeRegisters } from "@pds/redis-compat-encoding/internal";

const MARK = [0xf7, 1];
const TOKENS_AT = 3;
const TOKEN_SIZE = 6;
const HYLL = [0x48, 0x59, 0x4c, 0x4c];

export function isNative(stored: Uint8Array): boolean {
  return HYLL.every((byte, i) => stored[i] === byte);
}

/** 0 for a string that is not wrapped. */
export function headerSize(stored: Uint8Array): number {
  const size = TOKENS_AT + TOKEN_SIZE * stored[MARK.length];
  return MARK.every((byte, i) => stored[i] === byte) && size > TOKENS_AT && size <= stored.length ? size : 0;
}

let randomBytes: Uint8Array = new Uint8Array(0);
let usedBytes = 0;

/** They are drawn a thousand at a time: one draw costs a tenth of a claim. */
export function newToken(): Uint8Array {
  if (usedBytes === randomBytes.length) {
    randomBytes = crypto.getRandomValues(new Uint8Array(1000 * TOKEN_SIZE));
    usedBytes = 0;
  }
  usedBytes += TOKEN_SIZE;
  return randomBytes.subarray(usedBytes - TOKEN_SIZE, usedBytes);
}

export function hasToken(stored: Uint8Array, token: Uint8Array): boolean {
  for (let at = TOKENS_AT; at < headerSize(stored); at += TOKEN_SIZE) {
    if (equalBytes(stored.subarray(at, at + TOKEN_SIZE), token)) return true;
  }
  return false;
}

export function nativeRegisters(key: string, stored: Uint8Array): Uint8Array {
  return decodeStored(key, () => decodeHyperLogLog(stored));
}

/** As `nativeRegisters`, but a sparse sketch comes as its entries. */
export function nativeContents(key: string, stored: Uint8Array): Uint8Array | RegisterEntry[] {
  return decodeStored(key, () => decodeRegisters(stored));
}

/**
 * The value that a string stands for. One that is neither native nor wrapped is a value as it stands.
 * One that is only borrowed may be a view of `stored`.
 */
export function toValue(key: string, stored: Uint8Array, isBorrowed = false): Uint8Array {
  if (isNative(stored)) return HyperLogLog.fromRegisters(nativeRegisters(key, stored)).toBytes();
  const value = stored.subarray(headerSize(stored));
  return isBorrowed ? value : copyBytes(value);
}

/** The sketch in a value, if Redis could have built it and `toValue` would give these very bytes back. */
function nativeSketchIn(value: Uint8Array): HyperLogLog | undefined {
  if (!looksLike(value, "HyperLogLog")) return undefined;
  const opened = settle(() => HyperLogLog.fromBytes(value));
  if (opened.status === "rejected" || opened.value.precision !== REDIS_PRECISION) return undefined;
  return equalBytes(opened.value.toBytes(), value) ? opened.value : undefined;
}

/** Keeps 4 tokens for the smallest values and up to 32 for larger ones, so that they stay a small part of it. */
function wrap(value: Uint8Array, token: Uint8Array, replaced: Uint8Array | undefined): Uint8Array {
  const earlier = replaced ? Math.max(0, headerSize(replaced) - TOKENS_AT) / TOKEN_SIZE : 0;
  const count = Math.min(1 + earlier, 32, 4 + Math.floor(value.length / 160));
  const valueAt = TOKENS_AT + TOKEN_SIZE * count;
  const stored = allocateBytes(valueAt + value.length);
  stored.set([...MARK, count]);
  stored.set(token, TOKENS_AT);
  if (replaced) stored.set(replaced.subarray(TOKENS_AT, valueAt - TOKEN_SIZE), TOKENS_AT + TOKEN_SIZE);
  stored.set(value, valueAt);
  return stored;
}

/** The string for a value that a write with this token puts in place of `replaced`. */
export function toStored(value: Uint8Array, token: Uint8Array, replaced: Uint8Array | undefined): Uint8Array {
  const sketch = nativeSketchIn(value);
  return sketch ? encodeHyperLogLog(sketch) : wrap(value, token, replaced);
}
