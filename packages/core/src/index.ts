export { answersFor, knownSize } from "./answers";
export { asyncBatchesOf, batchesOf } from "./batches";
export { allocateBytes, type Bytes, copyBytes, equalBytes, isBytes, joinBytes, lengthOfParts, viewOf } from "./bytes";
export { checkBytes, checkLines, checkStoredBytes } from "./checks/bytes";
export { type Clock, checkClock, checkTime, instantOf } from "./checks/clock";
export { type Duration, formatDuration, parseDuration } from "./checks/duration";
export { normalizeKey, normalizeKeys, oneOrMoreKeys } from "./checks/keys";
export {
  checkArray,
  checkBoolean,
  checkCollection,
  checkFunction,
  checkInteger,
  checkLimit,
  checkNumber,
  checkOptions,
  checkProbability,
  checkString,
  isAsyncIterable,
  refusal,
} from "./checks/options";
export { type Bounds, checkConfidence } from "./confidence";
export { describe } from "./describe";
export {
  corrupt,
  decodeStored,
  type ErrorCode,
  hasCode,
  incompatible,
  isCoded,
  messageOf,
  type PdsError,
  pdsError,
  settle,
  unavailable,
} from "./errors";
export {
  ALGORITHMS,
  checkSameHasher,
  DATASKETCHES_SEED,
  describeHasher,
  type HashIdentity,
  sameHasher,
} from "./hash-identity";
export { Pacer } from "./pacer";
export { findImpossibleRank, MAX_REDIS_RANK, REDIS_PRECISION, REDIS_REGISTERS, redisRegistersOf } from "./redis-sketch";
export { entriesOf, entryOf, indexOfEntry, type RegisterEntry, rankOfEntry, registersOf } from "./register-entry";
export { carryingHasher, hasherOfRegisters } from "./register-hasher";
export { fromBase64, toBase64 } from "./saved/base64";
export { looksLike, type Payload, readEnvelope, reseal, seal, unseal } from "./saved/envelope";
export { FieldReader, float64, uint64, varint, varintLength, writeVarint } from "./saved/fields";
export { sharedStart } from "./shared-start";
export { sum } from "./sum";
export { MAX_THETA, type ThetaHashes } from "./theta-entries";
export { Turns } from "./turns";
export { fromUtf8, toUtf8 } from "./utf8";
export { afterInput, LONGEST_TIMER, pause, within } from "./waiting";
export { instantiate } from "./web-assembly";
