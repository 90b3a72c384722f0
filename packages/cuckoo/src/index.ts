/** @module @pds/cuckoo */

export type { Hasher, Item, LoadOptions } from "@pds/hash";
export { CuckooFilter, type CuckooFilterOptions, type CuckooFilterStats } from "./cuckoo-filter";
