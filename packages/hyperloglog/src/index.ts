/** @module @pds/hyperloglog */

export type { DateRange, Per } from "@pds/calendar";
export type { Bounds } from "@pds/core";
export type { Hasher, Item } from "@pds/hash";
export type { Clock, Duration } from "@pds/storage";
export type { Overlap } from "./sketch/bounds";
export { HyperLogLog } from "./sketch/hyperloglog";
export type { HyperLogLogOptions, SketchLoadOptions } from "./sketch/options";
export type { UniqueCounterOptions } from "./visitors/options";
export type { PeriodCount, SeriesOptions } from "./visitors/series";
export type { KeyCount, TopOptions } from "./visitors/top-pages";
export { UniqueCounter } from "./visitors/unique-counter";
