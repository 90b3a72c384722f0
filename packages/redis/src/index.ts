/** @module @pds/redis */

export type { Duration } from "@pds/storage";
export type { RedisClient, RedisOptions } from "./connection";
export { mergeHyperLogLog, readHyperLogLog } from "./hyperloglog";
export { downloadRedisBloom, uploadRedisBloom } from "./redisbloom";
export {
  type ExistingBloomFilterOptions,
  type RebuildOptions,
  SharedBloomFilter,
  type SharedBloomFilterOptions,
} from "./shared-bloom-filter";
export { SharedScalableBloomFilter, type SharedScalableBloomFilterOptions } from "./shared-scalable-bloom-filter";
export { type RedisStoreOptions, redisStore } from "./store";
