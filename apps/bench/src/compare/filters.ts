import { BloomFilter } from "@pds/bloom";
import { CuckooFilter } from "@pds/cuckoo";
import type { Hasher } from "@pds/hash";
import { RibbonFilter } from "@pds/ribbon";
import { filterName, QUERIES } from "./rows";
import { CannotHold, type Structure } from "./structures";

/** Runs a step that a filter refuses when the input is over its limits. */
function withinLimits<T>(step: () => T): T {
  try {
    return step();
  } catch (error) {
    const isTooLarge = error instanceof RangeError || (error as { code?: string }).code === "PDS_FULL";
    throw isTooLarge ? new CannotHold((error as Error).message) : error;
  }
}

/** Kept as hashes, outside the heap: as many strings would slow every collection that measures memory. */
const absentHashes = new Map<Hasher, Int32Array>();

function hashAbsentItems(hasher: Hasher): Int32Array {
  const hashes = new Int32Array(2 * QUERIES);
  // No line holds a line feed, so none of these was added.
  for (let i = 0; i < QUERIES; i++) hashes.set(hasher.hashOne(`\n${i}`), 2 * i);
  return hashes;
}

function falsePositiveRate(filter: BloomFilter | CuckooFilter | RibbonFilter): number {
  const hashes = absentHashes.get(filter.hasher) ?? hashAbsentItems(filter.hasher);
  absentHashes.set(filter.hasher, hashes);
  const answers = new Uint8Array(QUERIES);
  filter.hasHashes(hashes, QUERIES, answers);
  return answers.reduce((hits, answer) => hits + answer, 0) / QUERIES;
}

export function bloomFilter(hasher: Hasher, capacity: number, errorRate: number): Structure<BloomFilter> {
  return {
    name: filterName("Bloom", errorRate),
    create: () => withinLimits(() => new BloomFilter({ capacity, errorRate, hasher })),
    addLines: (filter, chunk) => filter.addLines(chunk),
    finish: (filter) => filter,
    count: (filter) => filter.stats().approximateCount,
    savedBytes: (filter) => filter.toBytes().length,
    copy: (filter) => filter.clone(),
    falsePositiveRate,
  };
}

export function cuckooFilter(hasher: Hasher, capacity: number, errorRate: number): Structure<CuckooFilter> {
  return {
    name: filterName("cuckoo", errorRate),
    create: () => withinLimits(() => new CuckooFilter({ capacity, errorRate, hasher })),
    addLines: (filter, chunk) => withinLimits(() => filter.addLines(chunk)),
    finish: (filter) => filter,
    count: (filter) => filter.size,
    savedBytes: (filter) => filter.toBytes().length,
    copy: (filter) => filter.clone(),
    falsePositiveRate,
  };
}

type RibbonBuilder = ReturnType<typeof RibbonFilter.builder>;

export function ribbonFilter(
  hasher: Hasher,
  capacity: number,
  errorRate: number,
): Structure<RibbonFilter, RibbonBuilder> {
  return {
    name: filterName("ribbon", errorRate),
    // Room for as many repeats as distinct lines saves it sorting twice.
    create: () => withinLimits(() => RibbonFilter.builder({ errorRate, hasher }, 2 * capacity)),
    addLines: (builder, chunk) => withinLimits(() => hasher.hashLines(chunk, builder.addHashes)),
    finish: (builder) => withinLimits(() => builder.finish()),
    count: (filter) => filter.size,
    savedBytes: (filter) => filter.toBytes().length,
    copy: (filter) => RibbonFilter.fromBytes(filter.toBytes(), { hasher }),
    falsePositiveRate,
  };
}
