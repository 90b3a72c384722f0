/** @module @pds/ribbon */

export type { Hasher, Item, LoadOptions } from "@pds/hash";
export { RibbonFilter, type RibbonFilterOptions } from "./ribbon-filter";
