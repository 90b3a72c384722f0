/** @module @pds/analytics */

export type { TopK, TopKItem } from "@pds/frequency";
export type { Hasher, Item } from "@pds/hash";
export {
  type DateRange,
  type KeyCount,
  type Keys,
  type Per,
  type PeriodCount,
  type SeriesOptions,
  type TopOptions,
  UniqueCounter,
  type UniqueCounterOptions,
} from "@pds/hyperloglog";
export type { QuantileSketch } from "@pds/quantiles";
export type { Clock, Duration } from "@pds/storage";
export { ThetaSketch } from "@pds/theta";
export { AudienceCounter, type AudienceCounterOptions } from "./audience-counter";
export { type AnyCounter, loadOnce } from "./load-once";
export type { NamedCounterOptions } from "./options";
export type { PeriodSketch } from "./period-sketch";
export {
  type KeyQuantile,
  QuantileCounter,
  type QuantileCounterOptions,
  type QuantileTopOptions,
} from "./quantile-counter";
export { type KeySum, type PeriodSum, SumCounter } from "./sum-counter";
export { TopCounter, type TopCounterOptions } from "./top-counter";
