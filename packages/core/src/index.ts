export {
  allocateBytes,
  type Bytes,
  copyBytes,
  equalBytes,
  isBytes,
  joinBytes,
  lengthOfParts,
  viewOf,
} from "./bytes/bytes";
export { fromUtf8, toUtf8 } from "./bytes/utf8";
export { instantiate } from "./bytes/web-assembly";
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
export { answersFor, knownSize } from "./collections/answers";
export { asyncBatchesOf, batchesOf } from "./collections/batches";
export { sharedStart } from "./collections/shared-start";
export { sum } from "./collections/sum";
export { describe } from "./errors/describe";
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
} from "./errors/errors";
export { checkFitsString, fromBase64, toBase64 } from "./saved/base64";
export { looksLike, type Payload, readEnvelope, reseal, seal, unseal } from "./saved/envelope";
export { FieldReader, float64, uint64, varint, varintLength, writeVarint } from "./saved/fields";
export { Pacer } from "./scheduling/pacer";
export { Turns } from "./scheduling/turns";
export { afterInput, LONGEST_TIMER, pause, within } from "./scheduling/waiting";
export { type Bounds, checkConfidence } from "./sketches/confidence";
export {
  ALGORITHMS,
  checkSameHasher,
  DATASKETCHES_SEED,
  describeHasher,
  sameHasher,
} from "./sketches/hash-identity";
export { adapterFor } from "./sketches/other-builds";
export {
  findImpossibleRank,
  MAX_REDIS_RANK,
  REDIS_PRECISION,
  REDIS_REGISTERS,
  redisRegistersOf,
} from "./sketches/redis-sketch";
export {
  entriesOf,
  entryOf,
  indexOfEntry,
  type RegisterEntry,
  rankOfEntry,
  registersOf,
} from "./sketches/register-entry";
export { carryingHasher, hasherOfRegisters } from "./sketches/register-hasher";
export { MAX_THETA, type ThetaHashes } from "./sketches/theta-entries";
