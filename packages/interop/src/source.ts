// None of these formats has a signature or a checksum, so a refusal first asks whether the bytes are another one.
import { checkBytes, checkStoredBytes, corrupt, incompatible, pdsError, viewOf } from "@pds/core";

export const GUAVA = "a Guava BloomFilter";
export const SPARK = "a Spark BloomFilter";
export const DATASKETCHES_HLL = "a DataSketches HLL sketch";
export const POSTGRES_HLL = "a PostgreSQL hll value";
export const THETA = "a DataSketches Theta sketch";
export const BIGQUERY_HLL = "a BigQuery HLL++ sketch";

/** By the family id in byte 2. Theta has one for each of its stored forms and set operations. */
const DATASKETCHES_FAMILIES: Record<number, string | undefined> = {
  1: THETA,
  2: THETA,
  3: THETA,
  4: THETA,
  5: THETA,
  7: DATASKETCHES_HLL,
  9: "a DataSketches Tuple sketch",
  15: "a DataSketches KLL sketch",
  16: "a DataSketches CPC sketch",
  21: "a DataSketches Bloom filter",
};

/** True if a header of this size ends in the count of the 64-bit words that fill the rest. */
export function hasWordsAfter(bytes: Uint8Array, headerSize: number): boolean {
  return bytes.length > headerSize && bytes.length === headerSize + 8 * viewOf(bytes).getInt32(headerSize - 4);
}

function recognise(bytes: Uint8Array): string | undefined {
  const start = String.fromCharCode(...bytes.subarray(0, 4));
  if (start === "\x89PDS") return "a pds structure's saved form";
  if (start === "HYLL") return "a Redis HyperLogLog";
  if (start === "\xac\xed\x00\x05") return "a serialized Java object";
  if (start.startsWith("\\x")) return "PostgreSQL's hexadecimal text";
  if (start.startsWith("\x08\x70")) return BIGQUERY_HLL;
  if (start === "\0\0\0\x01" && hasWordsAfter(bytes, 12)) return SPARK;
  if (start === "\0\0\0\x02" && hasWordsAfter(bytes, 16)) return SPARK;
  if (bytes[0] <= 1 && bytes[1] > 0 && hasWordsAfter(bytes, 6)) return GUAVA;
  if (bytes.length >= 3 && bytes[0] >= 0x10 && bytes[0] <= 0x14) return POSTGRES_HLL;
  const preambleLength = bytes[0] & 63;
  const hasPreamble =
    bytes.length >= 8 && preambleLength >= 1 && preambleLength <= 10 && bytes[1] >= 1 && bytes[1] <= 4;
  return hasPreamble ? DATASKETCHES_FAMILIES[bytes[2]] : undefined;
}

/** Every format here starts with a control character, so a damaged value is not taken for text. */
function startsAsText(bytes: Uint8Array): boolean {
  return /^[ -~][ -~\t\r\n]{3,}$/.test(String.fromCharCode(...bytes.subarray(0, 8)));
}

/** Bytes that should be in one system's format, and the errors for when they are not. */
export class Source {
  readonly bytes: Uint8Array;
  readonly view: DataView;
  private readonly format: string;
  /** It ends each refusal. */
  protected readonly advice: string = "";

  constructor(value: unknown, format: string, name = "bytes") {
    // Without the advice on Redis clients that checkStoredBytes gives for these two.
    if (typeof value === "string" || value === null) checkBytes(name, value);
    this.bytes = checkStoredBytes(name, value);
    this.view = viewOf(this.bytes);
    this.format = format;
  }

  /** `what` names the part that is wrong. */
  expect(isValid: boolean, what: string): void {
    if (!isValid)
      throw this.otherFormat() ?? corrupt(`Cannot read the data as ${this.format}: bad ${what}.${this.advice}`);
  }

  expectHeader(size: number): void {
    this.expect(this.bytes.length >= size, "header (it was cut short)");
  }

  expectLength(length: number): void {
    this.expect(this.bytes.length === length, `length (${this.bytes.length} bytes, where its header needs ${length})`);
  }

  /** For a version or strategy that is not known here. */
  unsupported(what: string): Error {
    const message = `Cannot read the data as ${this.format}: it has ${what}, which this release does not know.`;
    return this.otherFormat() ?? pdsError("PDS_UNSUPPORTED_VERSION", message);
  }

  otherFormat(): Error | undefined {
    const actual = recognise(this.bytes);
    if (actual === this.format) return undefined;
    if (actual !== undefined) return incompatible(`The data looks like ${actual}, not ${this.format}.${this.advice}`);
    if (!startsAsText(this.bytes)) return undefined;
    return corrupt(`The data looks like text, not ${this.format}. If it is base64 or hexadecimal, decode it first.`);
  }
}
