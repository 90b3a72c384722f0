// The comparison on generated visits, at sizes that are measured and at those that are too large for that.
import type { Hasher } from "@pds/hash";
import {
  estimateBitmap,
  estimateBloom,
  estimateCuckoo,
  estimateRibbon,
  estimateSet,
  estimateSketch,
} from "../sizing/estimates";
import { DEFAULT_ERROR_RATE, type Size } from "../sizing/size";
import { bloomRatesFor, compare } from "./measure";
import { BITMAP, filterName, type Measurement, type Row, SET, SKETCH } from "./rows";
import { generatedVisits } from "./source";

export const DEFAULT_SIZES = [1e3, 1e4, 1e5, 1e6, 1e7];

const LARGEST_MEASURED = 10_000_000;

/** Filling a Set of ten million takes as long as all the other rows together, to give what its layout gives at once. */
const LARGEST_QUICK_SET = 1_000_000;

interface Options {
  errorRate?: number;
  /** The largest Set that is filled. */
  largestSet?: number;
}

function computedSet(size: Size): Measurement {
  return { structure: SET, computed: true, ...estimateSet(size), answer: size.items };
}

function computedRows(size: Size, bloomRates: readonly number[]): Row[] {
  const rows = [
    { ...computedSet(size), countError: 0 },
    { structure: BITMAP, ...estimateBitmap(size), answer: size.items, countError: 0 },
    { structure: SKETCH, ...estimateSketch(size) },
    ...bloomRates.map((errorRate) => ({
      structure: filterName("Bloom", errorRate),
      ...estimateBloom({ ...size, errorRate }),
    })),
    { structure: filterName("cuckoo", size.errorRate), ...estimateCuckoo(size) },
    { structure: filterName("ribbon", size.errorRate), ...estimateRibbon(size) },
  ];
  return rows.map((row) => ({ distinct: size.items, distinctIsExact: true, computed: true, ...row }));
}

export async function compareGenerated(visitors: number, hasher: Hasher, options: Options): Promise<Row[]> {
  const { errorRate, largestSet = LARGEST_QUICK_SET } = options;
  // The middle id stands for them all.
  const keyLength = `${Math.floor(visitors / 2)}`.length;
  const size = { items: visitors, errorRate: errorRate ?? DEFAULT_ERROR_RATE, keyLength };
  if (visitors > LARGEST_MEASURED) return computedRows(size, bloomRatesFor(errorRate));
  const set = visitors > largestSet ? computedSet(size) : undefined;
  return compare(generatedVisits(visitors), hasher, { errorRate, set });
}
