export type { Hasher, Item } from "@pds/hash";
export type { Bounds, Overlap } from "./bounds";
export { HyperLogLog, type HyperLogLogOptions, type LoadOptions } from "./hyperloglog";
