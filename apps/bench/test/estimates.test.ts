import { BloomFilter } from "@pds/bloom";
import { CuckooFilter } from "@pds/cuckoo";
import { RibbonFilter } from "@pds/ribbon";
import { expect, test } from "vitest";
import { bitsFor, checkRateIsKept, MAX_SIZE } from "../../../packages/ribbon/src/limits";
import { offersFor } from "../src/calculator/structures";
import { estimateBloom, estimateCuckoo, estimateRibbon, estimateSet, MOST_IN_A_SET } from "../src/sizing/estimates";

// Three times the sample, so that the scaling is what is tested.
const items = 300_000;
const ids = new Uint32Array(items).map((_, i) => 3 * i + 1);

test.each([0.1, 0.01, 1e-6])("at a rate of %d, the estimates are near real filters", (errorRate) => {
  const size = { items, errorRate, keyLength: 8 };
  const cuckoo = new CuckooFilter({ capacity: items, errorRate });
  const slotBytes = cuckoo.byteLength;
  cuckoo.addAll(ids);
  const ribbon = RibbonFilter.from(ids, { errorRate });

  expect(estimateBloom(size).memoryBytes).toBe(new BloomFilter({ capacity: items, errorRate }).byteLength);
  // The side table doubles as it grows, so the sample's share may be half or twice the real one.
  const sideBytes = cuckoo.byteLength - slotBytes;
  expect(estimateCuckoo(size).memoryBytes - slotBytes).toBeGreaterThanOrEqual(sideBytes / 2);
  expect(estimateCuckoo(size).memoryBytes - slotBytes).toBeLessThanOrEqual(Math.max(2 * sideBytes, 1000));
  // A ribbon may waste one slot in 200.
  expect(Math.abs(estimateRibbon(size).memoryBytes / ribbon.byteLength - 1)).toBeLessThan(1 / 200);
  expect(estimateRibbon(size).falsePositiveRate).toBe(ribbon.errorRate);
});

test("a filter that the library would refuse gets a reason, and no size", () => {
  const at = (count, errorRate = 0.01) => ({ items: count, errorRate, keyLength: 8 });
  expect(estimateRibbon(at(MAX_SIZE)).memoryBytes).toBeGreaterThan(0);
  expect(estimateRibbon(at(MAX_SIZE + 1))).toEqual({ note: expect.stringContaining("holds up to") });
  expect(estimateCuckoo(at(1000, 1e-10))).toEqual({ note: expect.stringContaining("between 1e-9") });
  expect(estimateCuckoo(at(1e9))).toEqual({ note: expect.stringContaining("the limit is") });
  expect(estimateBloom(at(1e10))).toEqual({ note: expect.stringContaining("the limit is") });
});

test.each([
  [42_949_672, 2.4e-10],
  [85_899_345, 5e-10],
])("a ribbon filter has a size up to %d items at %d, as in the library", (most, errorRate) => {
  expect(() => checkRateIsKept(bitsFor(errorRate), most)).not.toThrow();
  expect(() => checkRateIsKept(bitsFor(errorRate), most + 1)).toThrow(/64-bit hash/);
  expect(estimateRibbon({ items: most, errorRate }).memoryBytes).toBeGreaterThan(0);
  expect(estimateRibbon({ items: most + 1, errorRate })).toEqual({ note: expect.stringContaining("64-bit hash") });
});

test("more items than a Set holds take several", () => {
  const bytesOf = (count) => estimateSet({ items: count, errorRate: 0.01, keyLength: 36 }).memoryBytes;
  expect(bytesOf(2 * MOST_IN_A_SET + 1000)).toBe(2 * bytesOf(MOST_IN_A_SET) + bytesOf(1000));
});

test.each([
  [MOST_IN_A_SET, "Set", "new Set()"],
  [MOST_IN_A_SET + 1, "Set", "Array.from({ length: 2 }, () => new Set())"],
  [2 ** 35, "Bitmap", "new Uint8Array(4_294_967_296)"],
  [2 ** 35 + 1, "Bitmap", "Array.from({ length: 2 }, () => new Uint8Array(2_147_483_649))"],
])("the calculator's line of code holds %d items in a %s", (count, structure, code) => {
  const offers = offersFor({ items: count, errorRate: 0.01, keyLength: 8 });
  expect(offers.find(({ name }) => name === structure).code).toBe(code);
});
