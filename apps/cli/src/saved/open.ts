import { BloomFilter, ScalableBloomFilter, WindowedBloomFilter } from "@pds/bloom";
import { fromBase64, readEnvelope } from "@pds/core";
import { CuckooFilter } from "@pds/cuckoo";
import { CountMinSketch, TopK } from "@pds/frequency";
import { type Hasher, murmur3, murmur64a, xxhash64 } from "@pds/hash";
import { HyperLogLog } from "@pds/hyperloglog";
import { explainSystemError, InputError, nameOf, peek, readBytes } from "@pds/input";
import { MinHash } from "@pds/minhash";
import { QuantileSketch } from "@pds/quantiles";
import { decodeHyperLogLog } from "@pds/redis-compat-encoding";
import { RibbonFilter } from "@pds/ribbon";
import { ThetaSketch } from "@pds/theta";
import { StoredHistory } from "./stored-history";

const CLASSES = {
  HyperLogLog,
  BloomFilter,
  ScalableBloomFilter,
  WindowedBloomFilter,
  SeenHistory: StoredHistory,
  CuckooFilter,
  RibbonFilter,
  CountMinSketch,
  TopK,
  QuantileSketch,
  MinHash,
  ThetaSketch,
};

const HASHERS = { murmur64a, murmur3, xxhash64 };

export type Structure = ReturnType<(typeof CLASSES)[keyof typeof CLASSES]["fromBytes"]>;

export interface Saved {
  kind: keyof typeof CLASSES;
  /** "redis", or "pds" and its format version. */
  format: string;
  bytes: number;
  /** Undefined for a structure that hashes nothing. */
  hasher: Hasher | undefined;
  structure: Structure;
}

/** `redis-cli --raw GET` appends a newline. It is dropped only if need be, since a value may end in that byte. */
function withoutAppendedNewline<T>(bytes: Uint8Array, read: (bytes: Uint8Array) => T): [T, Uint8Array] {
  const endings = [0, ...(bytes.at(-1) === 10 ? [1] : []), ...(bytes.at(-1) === 10 && bytes.at(-2) === 13 ? [2] : [])];
  let firstError: unknown;
  for (const ending of endings) {
    try {
      const value = bytes.subarray(0, bytes.length - ending);
      return [read(value), value];
    } catch (error) {
      firstError ??= error;
    }
  }
  throw firstError;
}

/** On Redis a store puts F7 01, a byte n and n write tokens of 6 bytes before each value. */
function withoutWriteTokens(contents: Buffer): Buffer {
  return contents[0] === 0xf7 && contents[1] === 1 ? contents.subarray(3 + 6 * contents[2]) : contents;
}

/** How the forms start, as one-byte text: Redis's, ours, ours in base64, and ours behind write tokens. */
const SIGNATURE = /^(HYLL|\x89PDS|"?iVBEU|\xf7)/;
const SIGNATURE_BYTES = 6;

/** A file of another kind may be huge, so no more than its start is read. */
async function readIfSaved(path: string): Promise<Buffer> {
  const parts: Buffer[] = [];
  try {
    const [head, chunks] = await peek(readBytes(path), ({ length }) => length >= SIGNATURE_BYTES);
    const isSaved = SIGNATURE.test(head.toString("latin1", 0, SIGNATURE_BYTES));
    for await (const chunk of chunks) {
      parts.push(Buffer.from(chunk));
      if (!isSaved) break;
    }
  } catch (error) {
    throw explainSystemError(error, path);
  }
  return Buffer.concat(parts);
}

/** Opens any of our saved forms, as bytes, base64 or a store's value on Redis, or a Redis HyperLogLog value. */
export async function openSaved(path: string): Promise<Saved> {
  const contents = await readIfSaved(path);
  const start = contents.toString("latin1", 0, SIGNATURE_BYTES);
  if (contents.length <= 1) throw new InputError(`${nameOf(path)}: it is empty, so it holds no saved sketch or filter`);
  if (start.startsWith("HYLL")) {
    const [registers, value] = inFile(path, () => withoutAppendedNewline(contents, decodeHyperLogLog));
    return {
      kind: "HyperLogLog",
      format: "redis",
      bytes: value.length,
      hasher: murmur64a(),
      structure: HyperLogLog.fromRegisters(registers),
    };
  }
  const [{ kind: savedKind, version, hasher: saved }, value] = inFile(path, () =>
    withoutAppendedNewline(
      /^"?iVBEU/.test(start) ? fromBase64(contents.toString()) : withoutWriteTokens(contents),
      readEnvelope,
    ),
  );
  if (savedKind === "CounterValue" || savedKind === "StoryRecord") {
    const owner = savedKind === "CounterValue" ? "counter" : "StoryIndex";
    throw new InputError(`${nameOf(path)}: it is one value of a ${owner}, not a saved sketch`);
  }
  // A kind that ends in 2 is another form of the same class.
  const kind = savedKind.replace(/2$/, "") as Exclude<typeof savedKind, `${string}2`>;
  const hasher = saved && (await HASHERS[saved.algorithm](saved.seed));
  const structure = inFile(path, () => CLASSES[kind].fromBytes(value, { hasher }));
  return { kind, format: `pds ${version}`, bytes: value.length, hasher, structure };
}

/** Runs `work` on a file's contents, and puts the file's name before a coded error. */
export function inFile<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const { code, message } = error as Error & { code?: string };
    throw code?.startsWith("PDS_") ? new InputError(`${nameOf(path)}: ${message}`) : error;
  }
}
