import { allocateBytes, type Bytes, viewOf } from "@pds/core";
import { histogramOf, inverseSum } from "../estimates";
import { MAX_LISTED, MAX_RANK } from "./coupon";
import {
  AT_BASE_AT,
  COMPACT,
  EMPTY,
  ESTIMATE_AT,
  FAMILY,
  HEADER_SIZES,
  HIGH_RANK,
  HIGH_SUM_AT,
  HLL,
  HLL_8,
  LG_FIRST_SET_SLOTS,
  LG_LIST_SLOTS,
  LIST,
  LOW_SUM_AT,
  OUT_OF_ORDER,
  SET,
  SET_COUNT_AT,
  VERSION,
} from "./format";
import type { State } from "./state";

interface Header {
  readonly mode: number;
  readonly lgK: number;
  readonly lgSlots?: number;
  readonly flags?: number;
  readonly listed?: number;
}

function startImage({ mode, lgK, lgSlots = 0, flags = 0, listed = 0 }: Header, bodySize: number): Bytes {
  const bytes = allocateBytes(HEADER_SIZES[mode] + bodySize);
  bytes.set([HEADER_SIZES[mode] / 4, VERSION, FAMILY, lgK, lgSlots, flags | COMPACT, listed, mode + 4 * HLL_8]);
  return bytes;
}

function couponHeader(lgK: number, count: number): Header {
  if (count <= MAX_LISTED) return { mode: LIST, lgK, lgSlots: LG_LIST_SLOTS, flags: count ? 0 : EMPTY, listed: count };
  let lgSlots = LG_FIRST_SET_SLOTS;
  while (count > 0.75 * (1 << lgSlots)) lgSlots++;
  return { mode: SET, lgK, lgSlots };
}

function encodeCoupons({ lgK, coupons }: State): Bytes {
  const header = couponHeader(lgK, coupons.size);
  const bytes = startImage(header, 4 * coupons.size);
  const view = viewOf(bytes);
  if (header.mode === SET) view.setInt32(SET_COUNT_AT, coupons.size, true);
  // Sorted, so that the same items give the same bytes in any order.
  for (const [i, coupon] of Uint32Array.from(coupons).sort().entries()) {
    view.setUint32(HEADER_SIZES[header.mode] + 4 * i, coupon, true);
  }
  return bytes;
}

function encodeRegisters({ lgK, inOrderEstimate }: State, registers: Uint8Array): Bytes {
  // Unless told that the estimate is out of order, the library answers whatever that field holds.
  const flags = inOrderEstimate === undefined ? OUT_OF_ORDER : 0;
  const bytes = startImage({ mode: HLL, lgK, flags }, registers.length);
  const view = viewOf(bytes);
  const histogram = histogramOf(registers);
  view.setFloat64(ESTIMATE_AT, inOrderEstimate ?? 0, true);
  view.setFloat64(LOW_SUM_AT, inverseSum(histogram, 0, HIGH_RANK), true);
  view.setFloat64(HIGH_SUM_AT, inverseSum(histogram, HIGH_RANK, MAX_RANK + 1), true);
  view.setInt32(AT_BASE_AT, histogram[0], true);
  bytes.set(registers, HEADER_SIZES[HLL]);
  return bytes;
}

/** A compact HLL_8 image. */
export function encodeState(state: State): Bytes {
  return state.registers ? encodeRegisters(state, state.registers) : encodeCoupons(state);
}
