/** @module @pds/hyperloglog */

export type { DateRange, Per } from "@pds/calendar";
export type { Bounds } from "@pds/core";
export type { Hasher, Item, LoadOptions } from "@pds/hash";
export type { Clock, Duration } from "@pds/storage";
export type { Keys, SeriesOptions, TopOptions } from "@pds/timeline";
export type { Overlap } from "./sketch/bounds";
export { HyperLogLog } from "./sketch/hyperloglog";
export type { HyperLogLogOptions } from "./sketch/options";
export { type KeyCount, type PeriodCount, UniqueCounter, type UniqueCounterOptions } from "./visitors/unique-counter";
