// For the other @pds packages only: these names may change in any release.
export { answerEach, countYes, type HashSource } from "./batch-answers";
export { hasherFrom, murmurWithSeed, resolveHasher } from "./default-hasher";
export type { HashSink } from "./hasher";
export { normalizeItem } from "./item";
export { type Message, messageFor, murmurOfMessage } from "./message";
export { murmur128 } from "./murmur3/both-halves";
export { hashPacked, type PackedItems } from "./packed";
