import { xxhash64 } from "@pds/hash";
import { HyperLogLog } from "@pds/hyperloglog";
import { seeded } from "@pds/testing/random";
import { expect, test } from "vitest";

/** Holds trials of one true count to the theory, within four standard errors of each statistic. */
function expectTheory(results, truth, precision) {
  const m = 2 ** precision;
  const trials = results.length;
  // Flajolet et al. give 1.106 / sqrt(m) at m = 16, around an estimate that here runs 1.1 / m high.
  const bias = 1.1 / m;
  const spread = Math.hypot(((precision === 4 ? 1.106 : 1.04) / Math.sqrt(m)) * (1 + bias), bias);
  const rounding = 0.5 / truth;
  const errors = results.map(({ count }) => count / truth - 1);
  const mean = errors.reduce((sum, error) => sum + error, 0) / trials;
  const rms = Math.sqrt(errors.reduce((sum, error) => sum + error * error, 0) / trials);
  const covered = results.filter(({ lower, upper }) => lower <= truth && truth <= upper).length / trials;
  const where = `${truth} items`;

  const meanSlack = (4 * spread) / Math.sqrt(trials) + rounding;
  expect(mean, where).toBeLessThan(bias + meanSlack);
  expect(mean, where).toBeGreaterThan((truth >= 10 * m ? bias : 0) - meanSlack);
  const rmsSlack = 4 / Math.sqrt(2 * trials);
  expect(rms, where).toBeLessThan(spread * (1 + rmsSlack) + rounding);
  // Below about 10 m the estimator does better than its limit.
  if (truth >= 10 * m) expect(rms, where).toBeGreaterThan(spread * (1 - rmsSlack));
  expect(covered, where).toBeGreaterThan(0.95 - 4 * Math.sqrt((0.95 * 0.05) / trials));
}

const measure = (sketch) => ({ count: sketch.count(), ...sketch.bounds() });

/** Counts consecutive ids, of which no two trials share any. */
function runTrials({ precision, trials, counts, hasher }) {
  const ids = new Uint32Array(counts.at(-1));
  const results = counts.map(() => []);
  for (let trial = 0; trial < trials; trial++) {
    for (let i = 0; i < ids.length; i++) ids[i] = trial * ids.length + i;
    const sketch = new HyperLogLog({ precision, hasher });
    counts.forEach((count, i) => {
      sketch.addAll(ids.subarray(counts[i - 1] ?? 0, count));
      results[i].push(measure(sketch));
    });
  }
  for (const [i, count] of counts.entries()) expectTheory(results[i], count, precision);
}

test.each([
  [4, 2000, 200],
  [10, 600, 40],
  [14, 200, 10],
  [18, 50, 5],
])("bias, error and bounds follow theory at precision %i", (precision, trials, reach) => {
  const multiples = [0.05, 0.25, 1, 2, 2.5, 3, 5, reach].map((multiple) => Math.ceil(multiple * 2 ** precision));
  runTrials({ precision, trials, counts: [...new Set([1, 2, 10, 100, ...multiples])].sort((a, b) => a - b) });
});

test("xxhash64 counts as well", async () => {
  runTrials({ precision: 8, trials: 200, counts: [1, 50, 640, 3000], hasher: await xxhash64() });
});

test.each([
  [4, 2000],
  [10, 400],
  [14, 100],
  [18, 20],
])("simulated registers count up to 10^15 at precision %i", (precision, trials) => {
  const random = seeded(precision);
  const m = 2 ** precision;
  for (const truth of [1e8, 1e12, 1e15]) {
    // A register is at most k with probability exp(-(n / m) / 2^k); this inverts that.
    const rank = () =>
      Math.min(65 - precision, Math.max(0, Math.ceil(Math.log2(truth / m / -Math.log(random.fraction())))));
    const results = Array.from({ length: trials }, () =>
      measure(HyperLogLog.fromRegisters(new Uint8Array(m).map(rank))),
    );
    expectTheory(results, truth, precision);
  }
});

test.each([0.5, 0.8, 0.99])("bounds(%d) hold the truth that often, and no more often", (confidence) => {
  const [trials, truth, m] = [3000, 1e9, 256];
  const random = seeded(confidence);
  let covered = 0;
  for (let trial = 0; trial < trials; trial++) {
    const registers = new Uint8Array(m).map(() => Math.ceil(Math.log2(truth / m / -Math.log(random.fraction()))));
    const { lower, upper } = HyperLogLog.fromRegisters(registers).bounds(confidence);
    if (lower <= truth && truth <= upper) covered++;
  }
  expect(Math.abs(covered / trials - confidence)).toBeLessThan(4 * Math.sqrt((confidence * (1 - confidence)) / trials));
});
