import type { Word } from "../city/words";
import { classicEstimates, registerEstimate } from "../estimates";

export const MIN_PRECISION = 12;
export const MAX_PRECISION = 20;
/** Also the only one for which the server has a bias table. */
export const DEFAULT_PRECISION = 17;

/** At the default precision. */
const LINEAR_LIMIT = 80_000;

function trailingZeros(half: number): number {
  return 32 - Math.clz32(~half & (half - 1));
}

/** A state's keys while they are few, and then its registers. */
export class State {
  readonly precision: number;
  /** By their low halves, which is quick. A key whose low half is taken goes by both halves, as text. */
  readonly keys = new Map<number | string, Word>();
  registers: Uint8Array | undefined = undefined;

  constructor(precision: number) {
    this.precision = precision;
  }

  /** As on the server, any add to a full list turns it into registers, even that of a repeat. */
  add(key: Word): void {
    if (this.registers) this.raise(this.registers, key);
    else if (this.keys.size < 1 << (this.precision - 5)) this.list(key);
    else this.raise(this.makeRegisters(), key);
  }

  list(key: Word): void {
    const held = this.keys.get(key.low);
    if (!held) this.keys.set(key.low, key);
    else if (held.high !== key.high) this.keys.set(`${key.high} ${key.low}`, key);
  }

  /** Adds a state of the same precision. */
  merge({ keys, registers }: State): void {
    for (const key of keys.values()) this.add(key);
    if (!registers) return;
    const ours = this.registers ?? this.makeRegisters();
    for (let index = 0; index < ours.length; index++) ours[index] = Math.max(ours[index], registers[index]);
  }

  /** The server's estimate, but for Ertl's where that takes its bias table. */
  estimate(): number {
    const { registers } = this;
    if (!registers) return this.keys.size;
    const { linear, raw } = classicEstimates(registers);
    if (this.precision !== DEFAULT_PRECISION) return raw <= 2.5 * registers.length && linear < Infinity ? linear : raw;
    if (linear < LINEAR_LIMIT) return linear;
    return raw > 5 * registers.length ? raw : registerEstimate(registers);
  }

  /** A key's low bits choose the register, and its rank is one more than the trailing zeros of the rest. */
  private raise(registers: Uint8Array, { high, low }: Word): void {
    const { precision } = this;
    const rest = low >>> precision;
    const rank = 1 + (rest !== 0 ? trailingZeros(rest) : 32 - precision + trailingZeros(high));
    const index = low & (registers.length - 1);
    if (rank > registers[index]) registers[index] = rank;
  }

  private makeRegisters(): Uint8Array {
    const registers = new Uint8Array(2 ** this.precision);
    for (const key of this.keys.values()) this.raise(registers, key);
    this.keys.clear();
    this.registers = registers;
    return registers;
  }
}
