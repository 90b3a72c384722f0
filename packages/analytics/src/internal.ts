// For the other @pds packages only: these names may change in any release.
export { type LoadOptions, type LoadResult, loadBatches, type Overseer } from "@pds/timeline";
export { isCounterKind, type OpenedCounter, openCounter, storedRange } from "./any-kind";
export { FIGURES, type Figures, figuresOf, topOf } from "./figures";
