import type { KeyKind } from "../measuring/keys";
import { FILTER_TYPED_ARRAY, SKETCH_TYPED_ARRAY, UNION } from "./contestants";
import { spreadOf, type Timing } from "./race";

/** How many times faster one of our operations is than another library's. It is the median over the rounds; below 1, the other wins. */
export interface Ratio {
  operation: string;
  against: string;
  byKeys: Partial<Record<KeyKind, number>>;
  /** The geometric mean over short, UUID and URL keys. */
  mean?: number;
}

const PAIRS: [operation: string, library: string, theirOperation?: string][] = [
  ["sketch.add", "hyperloglog-lite"],
  ["sketch.addAll", "hyperloglog-lite", "sketch.add"],
  [SKETCH_TYPED_ARRAY, "hyperloglog-lite", "sketch.add"],
  ["sketch.addLines", "hyperloglog-lite", "sketch.add"],
  ["sketch.add", "Set"],
  ["sketch.add", "bloom-filters"],
  ["sketch.add", "pds", "sketch.add, count"],
  [UNION, "hyperloglog-lite"],
  ["filter.add", "bloomfilter"],
  ["filter.has members", "bloomfilter"],
  ["filter.has others", "bloomfilter"],
  ["filter.addAll", "bloomfilter", "filter.add"],
  [FILTER_TYPED_ARRAY, "bloomfilter", "filter.add"],
  ["filter.hasEach", "bloomfilter", "filter.has members"],
  ["filter.add", "mnemonist"],
  ["filter.add", "bloom-filters"],
];

export function ratiosOf(timings: readonly Timing[]): Ratio[] {
  return PAIRS.map(([operation, library, theirOperation = operation]) => {
    const byKeys: Ratio["byKeys"] = {};
    for (const ours of timings.filter((timing) => timing.library === "pds" && timing.operation === operation)) {
      const theirs = timings.find(
        (t) => t.library === library && t.operation === theirOperation && t.keys === ours.keys,
      );
      if (theirs)
        byKeys[ours.keys] = spreadOf(ours.samples.map((sample, round) => theirs.samples[round] / sample)).median;
    }
    const { short, uuid, url } = byKeys;
    const against = theirOperation === operation ? library : `${library} ${theirOperation}`;
    return { operation, against, byKeys, mean: short && uuid && url ? Math.cbrt(short * uuid * url) : undefined };
  }).filter(({ byKeys }) => Object.keys(byKeys).length > 0);
}
