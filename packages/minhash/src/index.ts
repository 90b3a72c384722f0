/** @module @pds/minhash */

export type { Hasher, Item, LoadOptions } from "@pds/hash";
export { SimilarityIndex, type SimilarityIndexOptions, type SimilarityMatch } from "./search/similarity-index";
export { MinHash, type MinHashOptions } from "./signature/minhash";
export { StoryIndex, type StoryIndexOptions } from "./stories/story-index";
