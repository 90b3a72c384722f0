// Of `total` items, each is kept with probability `rate`, so the number kept is binomial. The bounds are the totals at
// which that number would be too rare, on either side: Clopper and Pearson's interval, but for the number of trials.
// The normal approximation is quicker, but even at 140 hashes it misses more often than it says.
import { type Bounds, checkConfidence } from "@pds/core";

/** As a share of the likeliest outcome's chance. It is far below the least tail that a confidence can name. */
const NEGLIGIBLE = 1e-30;

/** The chances of keeping at most `kept`, and at least. Each term follows from its neighbour, outward from the largest. */
function tailsOf(kept: number, total: number, rate: number): { atMost: number; atLeast: number } {
  const odds = rate / (1 - rate);
  const likeliest = Math.min(total, Math.floor((total + 1) * rate));
  let all = 0;
  let atMost = 0;
  let atLeast = 0;
  function tally(outcome: number, weight: number): void {
    all += weight;
    if (outcome <= kept) atMost += weight;
    if (outcome >= kept) atLeast += weight;
  }
  tally(likeliest, 1);
  for (let outcome = likeliest + 1, weight = 1; weight > NEGLIGIBLE; outcome++) {
    weight *= ((total - outcome + 1) / outcome) * odds;
    tally(outcome, weight);
  }
  for (let outcome = likeliest - 1, weight = 1; weight > NEGLIGIBLE; outcome--) {
    weight *= (outcome + 1) / (total - outcome) / odds;
    tally(outcome, weight);
  }
  return { atMost: atMost / all, atLeast: atLeast / all };
}

/** The least whole number from `start` on that passes a test which all greater ones pass too. */
function leastPassing(start: number, passes: (total: number) => boolean): number {
  let failing = start - 1;
  let passing = start;
  while (!passes(passing)) [failing, passing] = [passing, 2 * passing + 1];
  for (;;) {
    const middle = Math.floor((failing + passing) / 2);
    if (middle === failing || middle === passing) return passing;
    if (passes(middle)) passing = middle;
    else failing = middle;
  }
}

export function estimateOf(kept: number, rate: number): number {
  return Math.round(kept / rate);
}

export function boundsOf(kept: number, rate: number, confidence: number): Bounds {
  checkConfidence(confidence);
  if (rate === 1) return { lower: kept, upper: kept };
  const tail = (1 - confidence) / 2;
  const lower = leastPassing(kept, (total) => tailsOf(kept, total, rate).atLeast > tail);
  const upper = leastPassing(kept, (total) => tailsOf(kept, total, rate).atMost <= tail);
  const estimate = estimateOf(kept, rate);
  return { lower: Math.min(estimate, lower), upper: Math.max(estimate, upper) };
}
