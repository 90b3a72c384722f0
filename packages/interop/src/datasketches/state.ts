import { registerEstimate } from "../estimates";
import { addressOf, type Coupon, couponEstimate, mostCoupons, rankOf } from "./coupon";

export const MIN_LG_K = 4;
export const MAX_LG_K = 21;

/** A sketch's contents: coupons while they are few, as in the library, and then 2^lgK registers. */
export class State {
  readonly lgK: number;
  /** Empty once there are registers. */
  readonly coupons = new Set<Coupon>();
  registers: Uint8Array | undefined = undefined;
  /** The estimate that the library kept as items arrived (its "HIP"), for as long as no register changes. */
  inOrderEstimate: number | undefined = undefined;

  constructor(lgK: number) {
    this.lgK = lgK;
  }

  /** True if anything changed. */
  add(coupon: Coupon): boolean {
    if (this.registers) return this.raise(this.registers, addressOf(coupon), rankOf(coupon));
    if (this.coupons.has(coupon)) return false;
    this.coupons.add(coupon);
    if (this.coupons.size > mostCoupons(this.lgK)) this.toRegisters();
    return true;
  }

  /** Adds everything `other` holds. If that is registers, there are at least as many as here. */
  absorb(other: State): this {
    for (const coupon of other.coupons) this.add(coupon);
    if (other.registers) {
      const registers = this.toRegisters();
      for (let i = 0; i < other.registers.length; i++) this.raise(registers, i, other.registers[i]);
    }
    return this;
  }

  /** A copy with this lgK or a lower one. */
  copyAt(lgK: number): State {
    const copy = new State(lgK).absorb(this);
    if (lgK === this.lgK) copy.inOrderEstimate = this.inOrderEstimate;
    return copy;
  }

  estimate(): number {
    if (!this.registers) return couponEstimate(this.coupons.size);
    return this.inOrderEstimate ?? registerEstimate(this.registers);
  }

  private raise(registers: Uint8Array, address: number, rank: number): boolean {
    const index = address & (registers.length - 1);
    if (registers[index] >= rank) return false;
    registers[index] = rank;
    this.inOrderEstimate = undefined;
    return true;
  }

  private toRegisters(): Uint8Array {
    this.registers ??= new Uint8Array(1 << this.lgK);
    for (const coupon of this.coupons) this.add(coupon);
    this.coupons.clear();
    return this.registers;
  }
}

function united(union: State | undefined, state: State): State {
  if (!union) return state.copyAt(state.lgK);
  return (state.lgK < union.lgK ? union.copyAt(state.lgK) : union).absorb(state);
}

/** At the lowest lgK among them. Coupons and registers are gathered apart, so that the order makes no difference. */
export function unionOf(states: Iterable<State>): State | undefined {
  let ofCoupons: State | undefined;
  let ofRegisters: State | undefined;
  for (const state of states) {
    if (state.registers) {
      // As in the library, an in-order estimate does not survive meeting other registers.
      if (ofRegisters) ofRegisters.inOrderEstimate = undefined;
      ofRegisters = united(ofRegisters, state);
    } else {
      ofCoupons = united(ofCoupons, state);
    }
  }
  return ofCoupons && ofRegisters ? united(ofRegisters, ofCoupons) : (ofRegisters ?? ofCoupons);
}
