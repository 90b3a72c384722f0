/** @module @pds/bloom */

export type { Hasher, Item, LoadOptions } from "@pds/hash";
export type { Clock, Duration } from "@pds/storage";
export { type BloomFilterPlan, errorRateAt, type PlanOptions, planBloomFilter } from "./bits/plan";
export type { BloomFilterStats } from "./bits/stats";
export { BloomFilter, type BloomFilterOptions } from "./filters/bloom-filter";
export type { GrowingFilterStats } from "./filters/chain-stats";
export { ScalableBloomFilter, type ScalableBloomFilterOptions } from "./filters/scalable-bloom-filter";
export {
  WindowedBloomFilter,
  type WindowedBloomFilterOptions,
  type WindowedLoadOptions,
} from "./filters/windowed-bloom-filter";
export type { ClaimForError } from "./history/claim-batches";
export {
  type CandidateOptions,
  type ClaimBatchesOptions,
  type ClaimOptions,
  type RecordOptions,
  SeenHistory,
  type SeenHistoryOptions,
  type SeenHistoryStats,
} from "./history/seen-history";
export type { User } from "./history/user";
