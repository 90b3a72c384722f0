export type { Item } from "@pds/hash";
export type { RedisBloomChunk } from "./bloom-dump";
export { RedisBloomFilter, type RedisBloomInfo, type RedisBloomOptions } from "./bloom-filter";
export { decodeHyperLogLog, type EncodeOptions, encodeHyperLogLog, type SketchLike } from "./hyperloglog";
