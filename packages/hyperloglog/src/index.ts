export type { Hasher, Item } from "@pds/hash";
export type { Bounds, Overlap } from "./bounds";
export { HyperLogLog, type HyperLogLogOptions, type SketchLoadOptions } from "./hyperloglog";
export type { Per } from "./periods";
export type { DateRange } from "./range";
export { type PeriodCount, UniqueCounter, type UniqueCounterOptions } from "./unique-counter";
