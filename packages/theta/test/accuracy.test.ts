import { murmur3 } from "@pds/hash";
import { mostHits } from "@pds/testing/random";
import { expect, test } from "vitest";
import { ThetaSketch } from "../src";
import { range, sketchOf } from "./sketches";

const TRIALS = 600;
const PRECISION = 8;
const K = 2 ** PRECISION;
const { union, intersection, difference } = ThetaSketch;

/**
 * Each has the true count, the size of the set whose theta the answer takes, and how it is asked. Where two sets could
 * give theta, one is so much the larger that it always does.
 */
const QUESTIONS = [
  ["one item too many", K + 1, K + 1, (of) => of(0, K + 1)],
  ["a few too many", 300, 300, (of) => of(0, 300)],
  ["a single sketch", 5000, 5000, (of) => of(0, 5000)],
  ["a union", 5000, 5000, (of) => union([of(0, 3000), of(2000, 4900), of(4900, 5000)])],
  ["an intersection", 1000, 5000, (of) => intersection([of(0, 5000), of(4000, 6000)])],
  ["a difference", 4000, 5000, (of) => difference(of(0, 5000), of(4000, 6000))],
  [
    "(A or B) and C, not D",
    610,
    5000,
    (of) => difference(intersection([union([of(0, 3000), of(2500, 5000)]), of(4000, 6000)]), of(3500, 4390)),
  ],
  ["an answer of a few hashes", 60, 5000, (of) => intersection([of(0, 5000), of(4940, 6000)])],
  ["an answer that mostly has none", 10, 5000, (of) => intersection([of(0, 5000), of(4990, 6000)])],
];

test.each(QUESTIONS)("the error and bounds of %s follow theory", (_, truth, sampled, ask) => {
  const answers = Array.from({ length: TRIALS }, (_, trial) => {
    const options = { precision: PRECISION, hasher: murmur3(BigInt(100 + trial)) };
    return ask((start, end) => sketchOf(range(start, end), options));
  });
  // Cohen and Kaplan's variance for a subset of a bottom-k sample, and that of rounding.
  const variance = (truth * (sampled - K)) / (K - 1) + 1 / 12;
  const errors = answers.map((answer) => answer.count() - truth);
  const meanOf = (values) => values.reduce((sum, value) => sum + value, 0) / TRIALS;
  expect(Math.abs(meanOf(errors))).toBeLessThan(4 * Math.sqrt(variance / TRIALS));
  // The excess kurtosis is a Poisson count's, or at most an exponential's 6 when few items are left out.
  const kurtosis = sampled / (truth * K) + 6 / (sampled - K);
  const ratio = meanOf(errors.map((error) => error ** 2)) / variance;
  expect(Math.abs(ratio - 1)).toBeLessThan(4 * Math.sqrt((2 + kurtosis) / TRIALS));

  for (const confidence of [0.8, 0.95]) {
    const bounds = answers.map((answer) => answer.bounds(confidence));
    const most = mostHits(TRIALS, (1 - confidence) / 2);
    expect(bounds.filter(({ lower }) => lower > truth).length).toBeLessThan(most);
    expect(bounds.filter(({ upper }) => upper < truth).length).toBeLessThan(most);
  }
  // Nor are they idly wide: about two deviations each way, and the few hashes' worth that a count of none may hide.
  const widths = answers.map((answer) => answer.bounds()).map(({ lower, upper }) => upper - lower);
  expect(meanOf(widths)).toBeLessThan(2 * 1.96 * Math.sqrt(variance) + (4 * sampled) / K);
});

/** A sketch that has kept so many hashes at this rate. */
function sampleOf(kept, rate) {
  const hashes = BigUint64Array.from({ length: kept }, (_, i) => BigInt(i));
  return ThetaSketch.fromEntries({ hashes, theta: BigInt(rate * 2 ** 63), hasher: murmur3() });
}

test.each([0.001, 0.1, 0.5, 0.99])("at a rate of %d, bounds miss no more often than they say, at any size", (rate) => {
  const bounds = Array.from({ length: 401 }, (_, kept) => sampleOf(kept, rate).bounds(0.99));
  for (let total = 1; total * rate < 250; total = Math.ceil(total * 1.1)) {
    let missed = 0;
    let logChance = total * Math.log1p(-rate);
    for (let kept = 0; kept <= Math.min(total, 400); kept++) {
      if (total < bounds[kept].lower || total > bounds[kept].upper) missed += Math.exp(logChance);
      logChance += Math.log((((total - kept) / (kept + 1)) * rate) / (1 - rate));
    }
    expect(missed, `of ${total}`).toBeLessThanOrEqual(0.01);
  }
});

test("with no hashes, the upper bound is where none becomes unlikely, however low theta is", () => {
  for (const rate of [0.3, 2 ** -20, 2 ** -63]) {
    const { lower, upper } = sampleOf(0, rate).bounds();
    expect(lower).toBe(0);
    expect(upper / Math.ceil(Math.log(0.025) / Math.log1p(-rate))).toBeCloseTo(1, 9);
  }
});
