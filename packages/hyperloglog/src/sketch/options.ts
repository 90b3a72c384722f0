import { checkInteger, checkProbability } from "@pds/core";
import type { LoadOptions } from "@pds/hash";
import { standardErrorOf } from "./estimator";
import { DEFAULT_PRECISION, MAX_PRECISION, MIN_PRECISION } from "./registers";

/** Options for a new sketch. Give `precision` or `standardError`, not both. */
export interface HyperLogLogOptions extends LoadOptions {
  /** From 4 to 18: the sketch has 2^precision registers. Default: 14, for 0.81% error in 12 KB. */
  precision?: number;
  /** The largest relative standard error you accept, such as 0.01. */
  standardError?: number;
}

function precisionFor(standardError: number): number {
  const finest = standardErrorOf(MAX_PRECISION);
  const isReachable = (error: number): boolean => error >= finest && error < 1;
  checkProbability("standardError", standardError, `from ${finest} to below 1`, isReachable);
  let precision = MIN_PRECISION;
  while (standardErrorOf(precision) > standardError) precision++;
  return precision;
}

export function choosePrecision({ precision, standardError }: HyperLogLogOptions): number {
  if (precision !== undefined && standardError !== undefined) {
    throw new TypeError("Give precision or standardError, not both.");
  }
  if (standardError !== undefined) return precisionFor(standardError);
  if (precision !== undefined) return checkInteger("precision", precision, MIN_PRECISION, MAX_PRECISION);
  return DEFAULT_PRECISION;
}
