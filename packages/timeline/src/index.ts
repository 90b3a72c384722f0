export { Counter, type TopOptions } from "./counter";
export { type LoadOptions, type LoadResult, loadBatches, type Overseer } from "./load/load";
export { type CounterOptions, OPTION_NAMES } from "./options";
export { RollingUnion } from "./read/rolling-union";
export type { Keys } from "./read/selection";
export type { SeriesOptions } from "./read/series";
export type { Add, SketchKind } from "./sketch-kind";
export { Timeline } from "./timeline";
