import { incompatible } from "@pds/core";
import { histogramOf, inverseSum } from "../estimates";
import { DATASKETCHES_HLL, Source } from "../source";
import { addressOf, type Coupon, MAX_LISTED, MAX_RANK, mostCoupons, rankOf } from "./coupon";
import {
  AT_BASE_AT,
  COMPACT,
  EMPTY,
  ESTIMATE_AT,
  EXCEPTIONS_AT,
  FAMILY,
  HEADER_SIZES,
  HIGH_RANK,
  HIGH_SUM_AT,
  HLL,
  HLL_4,
  HLL_6,
  HLL_8,
  LG_FIRST_SET_SLOTS,
  LG_LIST_SLOTS,
  LIST,
  LOW_SUM_AT,
  OUT_OF_ORDER,
  READ_ONLY,
  SET_COUNT_AT,
  UNFINISHED_OR_FULL_SIZE,
  VERSION,
} from "./format";
import { MAX_LG_K, MIN_LG_K, State } from "./state";

const KNOWN_FLAGS = READ_ONLY | EMPTY | COMPACT | OUT_OF_ORDER | UNFINISHED_OR_FULL_SIZE;
const EXCEPTION = 15;

/** More than a sum can lose to rounding for each 1 that is moved out of it. */
const ROUNDING = 1e-9;

interface Header {
  readonly mode: number;
  readonly type: number;
  readonly lgK: number;
  readonly lgSlots: number;
  readonly flags: number;
  readonly countOrBase: number;
}

function decodeHeader(source: Source): Header {
  source.expectHeader(HEADER_SIZES[LIST]);
  const [quarterSize, version, family, lgK, lgSlots, flags, countOrBase, modeAndType] = source.bytes;
  source.expect(family === FAMILY, `family (${family})`);
  if (version !== VERSION) throw source.unsupported(`serial version ${version}`);
  const mode = modeAndType & 3;
  const type = modeAndType >> 2;
  source.expect(4 * quarterSize === HEADER_SIZES[mode] && type <= HLL_8, "mode or type");
  source.expect(lgK >= MIN_LG_K && lgK <= MAX_LG_K, `lgK (${lgK})`);
  source.expect((flags & ~KNOWN_FLAGS) === 0 && (mode === HLL || !(flags & UNFINISHED_OR_FULL_SIZE)), "flags");
  source.expectHeader(HEADER_SIZES[mode]);
  return { mode, type, lgK, lgSlots, flags, countOrBase };
}

/** The `count` coupons of a table that ends the image. */
function decodeTable(source: Source, start: number, slots: number, count: number): Coupon[] {
  source.expectLength(start + 4 * slots);
  const coupons: Coupon[] = [];
  for (let at = start; at < source.bytes.length; at += 4) {
    const coupon = source.view.getInt32(at, true);
    if (coupon !== 0) coupons.push(coupon);
  }
  source.expect(coupons.length === count, "number of coupons");
  source.expect(
    coupons.every((coupon) => rankOf(coupon) > 0),
    "coupon",
  );
  return coupons;
}

function decodeCoupons(source: Source, { mode, lgK, lgSlots, flags, countOrBase }: Header): State {
  const isList = mode === LIST;
  const count = isList ? countOrBase : source.view.getUint32(SET_COUNT_AT, true);
  source.expect(count <= (isList ? MAX_LISTED : mostCoupons(lgK)), `number of coupons (${count})`);
  source.expect((count === 0) === Boolean(flags & EMPTY), "flag for an empty sketch");
  const isTableValid = isList ? lgSlots === LG_LIST_SLOTS : lgSlots >= LG_FIRST_SET_SLOTS && lgSlots <= lgK - 3;
  source.expect(isTableValid, "table size");
  const state = new State(lgK);
  const slots = flags & COMPACT ? count : 1 << lgSlots;
  for (const coupon of decodeTable(source, HEADER_SIZES[mode], slots, count)) state.add(coupon);
  source.expect(state.coupons.size === count, "coupons (one is repeated)");
  return state;
}

/** An updatable HLL_4 image without exceptions still has an empty table of this size, which its header leaves out. */
function lgFirstExceptionSlots(lgK: number): number {
  if (lgK <= 6) return 2;
  if (lgK <= 9) return 3;
  return lgK <= 11 ? 4 : Math.max(5, lgK - 8);
}

function unpackHll4(source: Source, { lgK, lgSlots, flags, countOrBase: base }: Header): Uint8Array {
  const count = source.view.getUint32(EXCEPTIONS_AT, true);
  source.expect(lgSlots <= lgK + 1, "table size");
  const slots = flags & COMPACT ? count : 1 << (count > 0 ? lgSlots : lgFirstExceptionSlots(lgK));
  const exceptions = decodeTable(source, HEADER_SIZES[HLL] + (1 << lgK) / 2, slots, count);
  source.expect(base <= MAX_RANK, "base");
  const registers = new Uint8Array(1 << lgK);
  const excepted = new Set<number>();
  for (let i = 0; i < registers.length; i++) {
    const nibble = (source.bytes[HEADER_SIZES[HLL] + (i >> 1)] >> (4 * (i & 1))) & 15;
    registers[i] = base + nibble;
    if (nibble === EXCEPTION && excepted.add(i).size > count) break;
  }
  // Off the heap, Java leaves the last exception in the table when the base has caught up with it.
  if (excepted.size === 0) return registers;
  source.expect(excepted.size === count, "number of exceptions");
  for (const coupon of exceptions) {
    const index = addressOf(coupon);
    source.expect(excepted.delete(index) && rankOf(coupon) >= base + EXCEPTION, "exception");
    registers[index] = rankOf(coupon);
  }
  return registers;
}

function unpackHll6(source: Source, { lgK }: Header): Uint8Array {
  source.expectLength(HEADER_SIZES[HLL] + 0.75 * (1 << lgK) + 1);
  const registers = new Uint8Array(1 << lgK);
  for (let i = 0, bit = 0; i < registers.length; i++, bit += 6) {
    registers[i] = (source.view.getUint16(HEADER_SIZES[HLL] + (bit >> 3), true) >> (bit & 7)) & 63;
  }
  return registers;
}

function unpackHll8(source: Source, { lgK }: Header): Uint8Array {
  source.expectLength(HEADER_SIZES[HLL] + (1 << lgK));
  return new Uint8Array(source.bytes.subarray(HEADER_SIZES[HLL]));
}

/** Both sums are exact, except that Java's unions move 1 from the second to the first for each register of a high rank. */
function hasStoredSums(view: DataView, histogram: Int32Array): boolean {
  const highRegisters = histogram.subarray(HIGH_RANK).reduce((total, registers) => total + registers);
  const moved = view.getFloat64(LOW_SUM_AT, true) - inverseSum(histogram, 0, HIGH_RANK);
  const gap = view.getFloat64(HIGH_SUM_AT, true) + moved - inverseSum(histogram, HIGH_RANK, MAX_RANK + 1);
  return Number.isInteger(moved) && moved >= 0 && moved <= highRegisters && Math.abs(gap) <= moved * ROUNDING;
}

/** The sums and counts that an image stores beside its registers are the nearest thing that it has to a checksum. */
function checkSummary(source: Source, { type, lgK, flags, countOrBase: base }: Header, histogram: Int32Array): void {
  const { view } = source;
  source.expect(histogram.reduce((total, registers) => total + registers) === 1 << lgK, `register (above ${MAX_RANK})`);
  const isSummed = hasStoredSums(view, histogram);
  if (!isSummed && flags & UNFINISHED_OR_FULL_SIZE) {
    throw incompatible("The data is an unfinished DataSketches union, not a sketch. Save the union's getResult().");
  }
  source.expect(isSummed, "registers (they do not add up to the stored sums)");
  source.expect(base <= histogram.findIndex((registers) => registers > 0), "base");
  // Java gives a wider union's result a base too, and does not keep its count up as more items arrive.
  if (type === HLL_4 || base === 0) {
    source.expect(view.getInt32(AT_BASE_AT, true) === histogram[base], "number of registers at the base");
  }
  source.expect(type === HLL_4 || view.getInt32(EXCEPTIONS_AT, true) === 0, "number of exceptions");
  source.expect(!(flags & EMPTY) || histogram[0] === 1 << lgK, "flag for an empty sketch");
}

/**
 * The estimate starts at the number of coupons, and each rise of a register adds from 1 to registers / sum of 2^-rank.
 * The most is doubled, because an estimate may have been carried over from a sketch of more registers.
 */
function isPossibleEstimate(estimate: number, lgK: number, histogram: Int32Array): boolean {
  const size = 1 << lgK;
  const mostRises = histogram.reduce((total, registers, rank) => total + registers * rank, 0);
  const most = size + (mostRises * size) / inverseSum(histogram, 0, MAX_RANK + 1);
  return estimate >= size - histogram[0] && estimate <= 2 * most;
}

function decodeRegisters(source: Source, header: Header): State {
  const { type, lgK, flags } = header;
  const unpack = type === HLL_4 ? unpackHll4 : type === HLL_6 ? unpackHll6 : unpackHll8;
  const registers = unpack(source, header);
  const histogram = histogramOf(registers);
  checkSummary(source, header, histogram);
  const state = new State(lgK);
  if (histogram[0] === registers.length) return state;
  state.registers = registers;
  if (!(flags & OUT_OF_ORDER)) {
    state.inOrderEstimate = source.view.getFloat64(ESTIMATE_AT, true);
    source.expect(isPossibleEstimate(state.inOrderEstimate, lgK, histogram), `estimate (${state.inOrderEstimate})`);
  }
  return state;
}

/** Reads any mode and type, compact or updatable. */
export function decodeState(bytes: unknown): State {
  const source = new Source(bytes, DATASKETCHES_HLL);
  const header = decodeHeader(source);
  return header.mode === HLL ? decodeRegisters(source, header) : decodeCoupons(source, header);
}
