export { allocateBytes, checkBytes, copyBytes, equalBytes, isBytes } from "./bytes";
export { type Clock, checkClock, checkTime } from "./clock";
export { type Duration, parseDuration } from "./duration";
export { corrupt, describe, type ErrorCode, incompatible, type PdsError, pdsError } from "./errors";
export {
  checkCollection,
  checkFunction,
  checkInteger,
  checkNumber,
  checkOptions,
  checkProbability,
  checkString,
} from "./options";
