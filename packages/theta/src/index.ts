/** @module @pds/theta */

export type { Bounds } from "@pds/core";
export type { Hasher, Item } from "@pds/hash";
export type { ThetaEntries } from "./entries";
export type { ThetaLoadOptions, ThetaSketchOptions } from "./options";
export { ThetaSketch } from "./theta-sketch";
