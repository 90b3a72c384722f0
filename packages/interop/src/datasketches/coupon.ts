/** What DataSketches keeps of an item: a rank in the top 6 of 32 bits, and below it 26 bits that choose the register. */
export type Coupon = number;

const ADDRESS_BITS = 26;
const ADDRESS_MASK = 0x3ffffff;

export const MAX_RANK = 63;

/** From the four halves of MurmurHash3: the address is the first word's low bits, the rank the second's leading zeros. */
export function couponOf(hash: Int32Array): Coupon {
  const leadingZeros = hash[3] !== 0 ? Math.clz32(hash[3]) : 32 + Math.clz32(hash[2]);
  return (Math.min(MAX_RANK, leadingZeros + 1) << ADDRESS_BITS) | (hash[0] & ADDRESS_MASK);
}

export function rankOf(coupon: Coupon): number {
  return coupon >>> ADDRESS_BITS;
}

export function addressOf(coupon: Coupon): number {
  return coupon & ADDRESS_MASK;
}

/** The library lists this many. */
export const MAX_LISTED = 7;

/** With one more, the library turns to registers: its set of coupons may fill three quarters of 2^(lgK - 3) slots. */
export function mostCoupons(lgK: number): number {
  return lgK < 8 ? MAX_LISTED : 3 << (lgK - 5);
}

/** Two items share a coupon once in 3 x 2^26 pairs. This is within 3 parts in 10^7 of the library's table. */
export function couponEstimate(coupons: number): number {
  return coupons + (coupons * (coupons - 1)) / (6 * 2 ** 26);
}
