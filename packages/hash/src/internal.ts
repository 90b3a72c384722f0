// For the other @pds packages only: these names may change in any release.
export { checkSameHasher, describeHasher, type HashSink, sameHasher } from "./hasher";
export { normalizeItem } from "./item";
export { resolveHasher, sharedEngine } from "./murmur";
