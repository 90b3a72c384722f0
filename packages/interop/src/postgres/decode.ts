import { type Bytes, carryingHasher, corrupt, incompatible } from "@pds/core";
import { murmur3 } from "@pds/hash";
import { readField } from "../bit-fields";
import { POSTGRES_HLL, Source } from "../source";
import {
  AUTOMATIC_THRESHOLD,
  EMPTY,
  EXPLICIT,
  FULL,
  HEADER_SIZE,
  MAX_LOG2M,
  MAX_REGWIDTH,
  MIN_LOG2M,
  rankOfNoBits,
  SPARSE,
  SPARSE_ON,
  UNDEFINED,
  VERSION,
} from "./format";

/** The server writes up to 14. Another writer may go higher, but not past what a 32-bit count holds. */
const MAX_THRESHOLD_CODE = 31;

interface Header {
  readonly mode: number;
  readonly log2m: number;
  readonly regwidth: number;
  readonly thresholdCode: number;
}

function bytesOfText(text: string): Uint8Array {
  if (!/^\\x[0-9a-fA-F]*$/.test(text) || text.length % 2 !== 0) {
    throw corrupt("Cannot read the text: it is not \\x and pairs of hexadecimal digits. Is bytea_output set to hex?");
  }
  return Uint8Array.from({ length: text.length / 2 - 1 }, (_, i) =>
    Number.parseInt(text.slice(2 * i + 2, 2 * i + 4), 16),
  );
}

function decodeHeader(source: Source): Header {
  source.expectHeader(HEADER_SIZE);
  const [versionAndMode, widths, options] = source.bytes;
  const version = versionAndMode >> 4;
  const mode = versionAndMode & 15;
  source.expect(version >= VERSION, `version (${version})`);
  if (version !== VERSION) throw source.unsupported(`schema version ${version}`);
  source.expect(mode <= FULL, `type (${mode})`);
  if (mode === UNDEFINED) {
    throw incompatible("The PostgreSQL hll value is UNDEFINED: it has no registers, and the server counts it as NULL.");
  }
  const log2m = widths & 31;
  const regwidth = (widths >> 5) + 1;
  const thresholdCode = options & ~SPARSE_ON;
  source.expect(log2m <= MAX_LOG2M && regwidth <= MAX_REGWIDTH, `log2m or regwidth (${log2m}, ${regwidth})`);
  source.expect(thresholdCode <= MAX_THRESHOLD_CODE || thresholdCode === AUTOMATIC_THRESHOLD, "expthresh");
  if (log2m < MIN_LOG2M)
    throw incompatible(`The value has log2m ${log2m}, and a HyperLogLog needs at least ${MIN_LOG2M}.`);
  return { mode, log2m, regwidth, thresholdCode };
}

function mostExplicit({ log2m, regwidth, thresholdCode }: Header): number {
  // The automatic threshold is as many hashes as take the room of all the registers.
  return Math.floor(thresholdCode === AUTOMATIC_THRESHOLD ? (regwidth << log2m) / 64 : 2 ** (thresholdCode - 1));
}

/** One more than the trailing zeros of the hash's bits above its index. */
function rankOf(high: number, low: number, log2m: number): number {
  const lowestSetBit = (half: number): number => 32 - Math.clz32(half & -half);
  if (low >>> log2m !== 0) return lowestSetBit(low >>> log2m);
  return high !== 0 ? 32 - log2m + lowestSetBit(high) : rankOfNoBits(log2m);
}

function decodeExplicit(source: Source, header: Header): Bytes {
  const { bytes, view } = source;
  const count = (bytes.length - HEADER_SIZE) / 8;
  source.expect(Number.isInteger(count) && count <= mostExplicit(header), `number of hashes (${count})`);
  const registers = new Uint8Array(1 << header.log2m);
  let [lastHigh, lastLow] = [-Infinity, 0];
  for (let at = HEADER_SIZE; at < bytes.length; at += 8) {
    const high = view.getInt32(at);
    const low = view.getUint32(at + 4);
    source.expect(high > lastHigh || (high === lastHigh && low > lastLow), "order of hashes");
    const index = low & (registers.length - 1);
    registers[index] = Math.max(registers[index], rankOf(high, low, header.log2m));
    [lastHigh, lastLow] = [high, low];
  }
  return registers;
}

function decodeSparse(source: Source, { log2m, regwidth }: Header): Bytes {
  const { bytes } = source;
  const width = log2m + regwidth;
  const end = 8 * bytes.length;
  const registers = new Uint8Array(1 << log2m);
  let lastIndex = -1;
  // An entry may be narrower than the padding, but is never all zeros.
  for (let at = 8 * HEADER_SIZE; end - at >= 8 || readField(bytes, at, 8) !== 0; at += width) {
    source.expect(at + width <= end, "length or padding");
    const index = readField(bytes, at, log2m);
    const rank = readField(bytes, at + log2m, regwidth);
    source.expect(index > lastIndex, "order of registers");
    source.expect(rank > 0 && rank < rankOfNoBits(log2m), "register");
    registers[index] = rank;
    lastIndex = index;
  }
  return registers;
}

function decodeFull(source: Source, { log2m, regwidth }: Header): Bytes {
  source.expectLength(HEADER_SIZE + (regwidth << log2m) / 8);
  const registers = new Uint8Array(1 << log2m);
  for (let i = 0; i < registers.length; i++) {
    registers[i] = readField(source.bytes, 8 * HEADER_SIZE + i * regwidth, regwidth);
    source.expect(registers[i] < rankOfNoBits(log2m), "register");
  }
  return registers;
}

function decodeRegisters(source: Source): Bytes {
  const header = decodeHeader(source);
  if (header.mode === EMPTY) source.expectLength(HEADER_SIZE);
  if (header.mode === EXPLICIT) return decodeExplicit(source, header);
  if (header.mode === SPARSE) return decodeSparse(source, header);
  return header.mode === FULL ? decodeFull(source, header) : new Uint8Array(1 << header.log2m);
}

/**
 * The registers of a PostgreSQL `hll` value. They carry the server's hasher, `murmur3()`, to `HyperLogLog.fromRegisters`.
 * It takes the value's bytes, or the `\x…` text that a driver returns.
 *
 * A value does not store its seed, so if yours is not the default, give `fromRegisters` its hasher. For a negative seed
 * `s` that is `murmur3(BigInt(s >>> 0))`.
 */
export function decodePostgresHll(value: Uint8Array | ArrayBuffer | string): Bytes {
  if (value === null) {
    throw new TypeError("value must be bytes or text, got null. For no rows, select coalesce(value, hll_empty()).");
  }
  const source = new Source(typeof value === "string" ? bytesOfText(value) : value, POSTGRES_HLL, "value");
  return carryingHasher(decodeRegisters(source), murmur3());
}
