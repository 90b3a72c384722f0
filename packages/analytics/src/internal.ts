// For the other @pds packages only: these names may change in any release.
export { type LoadOptions, type LoadResult, loadBatches } from "@pds/timeline";
export { type KeyWeight, type OpenedCounter, openCounter, storedRange, topKeys } from "./any-kind";
