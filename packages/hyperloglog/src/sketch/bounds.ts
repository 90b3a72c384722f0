import { type Bounds, checkConfidence } from "@pds/core";
import { standardErrorOf } from "./estimator";
import type { Registers } from "./registers";

/** How many items some sketches share, or one has that another lacks, with bounds. */
export interface Overlap extends Bounds {
  estimate: number;
}

/** How many standard deviations either side of a normal mean hold `confidence`: Abramowitz and Stegun 26.2.23, good to 4.5e-4. */
export function deviationsFor(confidence: number): number {
  checkConfidence(confidence);
  const t = Math.sqrt(-2 * Math.log((1 - confidence) / 2));
  const correction = (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)));
  return Math.max(0, t - correction);
}

/**
 * The truth divided by the estimate is a mean of m positive terms, close to gamma-distributed around 1.
 * Wilson and Hilferty's cube gives its quantiles, which allows for both skew and bias at low precisions.
 */
export function countBounds(registers: Registers, confidence: number): Bounds {
  const deviations = deviationsFor(confidence);
  const count = registers.count();
  const third = standardErrorOf(registers.precision) / 3;
  const quantile = (z: number): number => count * (1 - third * third + z * third) ** 3;
  // Each register in use is certain proof of one item.
  const proven = (1 << registers.precision) - registers.histogram()[0];
  return {
    lower: Math.min(count, Math.max(proven, Math.floor(quantile(-deviations)))),
    upper: Math.max(count, Math.ceil(quantile(deviations))),
  };
}
