// Fills a filter of over 2^32 bits to capacity and measures it. It takes minutes and 1.7 GB, so CI leaves it out.
import assert from "node:assert/strict";
import { BloomFilter } from "@pds/bloom";

const capacity = 470_000_000;
const errorRate = 0.01;
const step = 1_000_000;
const keys = (prefix, first) => Array.from({ length: step }, (_, i) => `${prefix}${first + i}`);

let filter = new BloomFilter({ capacity, errorRate });
for (let first = 0; first < capacity; first += step) filter.addAll(keys("user", first));
filter = BloomFilter.fromBytes(filter.toBytes());

let missed = 0;
let mistaken = 0;
const trials = 10 * step;
for (let round = 0; round < 10; round++) {
  missed += filter.hasEach(keys("user", round * 50 * step)).filter((found) => !found).length;
  mistaken += filter.hasEach(keys("stranger", round * step)).filter(Boolean).length;
}
console.log({ ...filter.stats(), missed, measuredErrorRate: mistaken / trials });
assert(filter.stats().bits > 2 ** 32);
assert.equal(missed, 0);
assert(mistaken <= trials * errorRate + 4 * Math.sqrt(trials * errorRate));
