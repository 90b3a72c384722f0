/** @module @pds/frequency */

export type { Hasher, Item, LoadOptions } from "@pds/hash";
export { CountMinSketch, type CountMinSketchOptions } from "./count-min/count-min-sketch";
export type { TopKItem } from "./top-k/keys";
export { type FrequencyBounds, TopK, type TopKEntry, type TopKOptions } from "./top-k/top-k";
