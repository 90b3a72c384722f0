export type { Hasher, Item } from "@pds/hash";
export { BloomFilter, type BloomFilterOptions } from "./bloom-filter";
export type { GrowingFilterStats } from "./chain-stats";
export type { FilterLoadOptions } from "./filter";
export { type BloomFilterPlan, errorRateAt, type PlanOptions, planBloomFilter } from "./plan";
export { ScalableBloomFilter, type ScalableBloomFilterOptions } from "./scalable-bloom-filter";
export {
  type CandidateOptions,
  type ClaimOptions,
  SeenHistory,
  type SeenHistoryOptions,
  type User,
} from "./seen-history";
export type { BloomFilterStats } from "./stats";
export {
  WindowedBloomFilter,
  type WindowedBloomFilterOptions,
  type WindowedLoadOptions,
} from "./windowed-bloom-filter";
