// For the other @pds packages only: these names may change in any release.
export { fromBase64, toBase64 } from "./base64";
export { readEnvelope, seal, unseal } from "./envelope";
export { expectEnd, type FieldReader, float64, readFloat64, readVarint, varint } from "./fields";
export {
  applyChange,
  checkList,
  checkStore,
  decodeStored,
  normalizeKey,
  normalizeKeys,
  oneOrMoreKeys,
  type SketchStore,
  settle,
  ttlOf,
} from "./store";
