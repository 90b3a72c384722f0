/** @module @pds/hash */

export type { Hasher, LoadOptions } from "./hasher";
export type { Item } from "./item";
export { murmur64a } from "./murmur";
export { murmur3 } from "./murmur3/hasher";
export { xxhash64 } from "./xxhash";
