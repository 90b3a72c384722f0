export type { Hasher, Item } from "@pds/hash";
export { BloomFilter, type BloomFilterOptions } from "./bloom-filter";
export type { LoadOptions } from "./filter";
export { type BloomFilterPlan, errorRateAt, type PlanOptions, planBloomFilter } from "./plan";
export type { BloomFilterStats } from "./stats";
