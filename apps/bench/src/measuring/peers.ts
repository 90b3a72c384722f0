// The other libraries behind two small interfaces, each used as its README advises.
import { createRequire } from "node:module";
import { BloomFilter } from "@pds/bloom";
import { HyperLogLog } from "@pds/hyperloglog";
import type { Key } from "./keys";

const require = createRequire(import.meta.url);

export interface AnyFilter {
  add(key: Key): unknown;
  has(key: Key): boolean;
}

export interface AnyCounter {
  add(key: Key): unknown;
  count(): number;
}

interface TestedFilter {
  add(key: Key): unknown;
  test(key: Key): boolean;
}

interface LiteSketch {
  add(hash: number[]): unknown;
  count(): number;
  output(): unknown;
  merge(output: unknown): void;
}

const { BloomFilter: DaviesFilter } = await import("bloomfilter");
const MnemonistFilter: new (options: {
  capacity: number;
  errorRate: number;
}) => TestedFilter = require("mnemonist/bloom-filter");
const bloomFilters: typeof import("bloom-filters") = require("bloom-filters");
export const lite: { (precision: number): LiteSketch; hash(key: string): number[] } = require("hyperloglog-lite");

export const FILTERS = {
  pds: (capacity: number, errorRate: number): AnyFilter => new BloomFilter({ capacity, errorRate }),
  bloomfilter(capacity: number, errorRate: number): AnyFilter {
    const filter = DaviesFilter.withTargetError(capacity, errorRate);
    return { add: (key) => filter.add(key), has: (key) => filter.test(key) };
  },
  mnemonist(capacity: number, errorRate: number): AnyFilter {
    const filter = new MnemonistFilter({ capacity, errorRate });
    return { add: (key) => filter.add(`${key}`), has: (key) => filter.test(`${key}`) };
  },
  "bloom-filters"(capacity: number, errorRate: number): AnyFilter {
    const filter = bloomFilters.BloomFilter.create(capacity, errorRate);
    return { add: (key) => filter.add(`${key}`), has: (key) => filter.has(`${key}`) };
  },
};

/** Each with 16,384 registers. */
export const COUNTERS = {
  pds: (): AnyCounter => new HyperLogLog(),
  "hyperloglog-lite"(): AnyCounter {
    const sketch = lite(14);
    return { add: (key) => sketch.add(lite.hash(`${key}`)), count: () => sketch.count() };
  },
  "bloom-filters"(): AnyCounter {
    const sketch = new bloomFilters.HyperLogLog(16384);
    return { add: (key) => sketch.update(`${key}`), count: () => sketch.count() };
  },
};
