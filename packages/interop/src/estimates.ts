// Counts from HyperLogLog registers, given one a byte.

/** Every format here keeps a rank in six bits. */
const RANKS = 64;

/** How many registers hold each rank. */
export function histogramOf(registers: Uint8Array): Int32Array {
  const histogram = new Int32Array(RANKS);
  for (let i = 0; i < registers.length; i++) histogram[registers[i]]++;
  return histogram;
}

/** The sum of 2^-rank over the registers whose rank is at least `from` and below `to`. Over 32 ranks it is exact. */
export function inverseSum(histogram: Int32Array, from: number, to: number): number {
  let sum = 0;
  let weight = 1;
  for (let rank = 0; rank < to; rank++) {
    if (rank >= from) sum += histogram[rank] * weight;
    weight /= 2;
  }
  return sum;
}

/**
 * Ertl's improved estimator (arXiv:1702.01284). Its term for full registers is left out: the highest rank takes some
 * 2^62 items a register.
 */
export function registerEstimate(registers: Uint8Array): number {
  const { length } = registers;
  const histogram = histogramOf(registers);
  if (histogram[0] === length) return 0;
  // With x the share of empty registers, they weigh x + x^2 + 2 x^4 + 4 x^8 + ... in place of x.
  const emptyShare = histogram[0] / length;
  let emptyWeight = emptyShare;
  for (let power = emptyShare * emptyShare, factor = 1; power > 0; power *= power, factor *= 2) {
    emptyWeight += factor * power;
  }
  return (length * length) / (2 * Math.LN2 * (length * emptyWeight + inverseSum(histogram, 1, RANKS)));
}

/** The two estimates of Flajolet, Fusy, Gandouet and Meunier, between which BigQuery and ClickHouse choose. */
export interface ClassicEstimates {
  /** From the share of empty registers, for small counts. Infinity if there are none. */
  readonly linear: number;
  /** From the harmonic mean, for large ones. */
  readonly raw: number;
}

/** By the number of registers. The formula serves from 128 on. */
const SMALL_ALPHAS: Record<number, number | undefined> = { 16: 0.673101517, 32: 0.697121585, 64: 0.709209798 };

export function classicEstimates(registers: Uint8Array): ClassicEstimates {
  const { length } = registers;
  const histogram = histogramOf(registers);
  const alpha = SMALL_ALPHAS[length] ?? 0.7213 / (1 + 1.079 / length);
  return {
    linear: length * Math.log(length / histogram[0]),
    raw: (alpha * length * length) / inverseSum(histogram, 0, RANKS),
  };
}
