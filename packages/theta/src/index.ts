/** @module @pds/theta */

export type { Bounds } from "@pds/core";
export type { Hasher, Item, LoadOptions } from "@pds/hash";
export type { ThetaEntries } from "./entries";
export type { ThetaSketchOptions } from "./options";
export { ThetaSketch } from "./theta-sketch";
