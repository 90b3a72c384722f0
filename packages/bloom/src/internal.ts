// For the other @pds packages only: these names may change in any release.
export { type Design, designFor } from "./plan";
export { locate, segmentBytesOf } from "./probes";
export { statsFor } from "./stats";
