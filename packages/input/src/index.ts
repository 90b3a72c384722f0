export { peek, readBytes } from "./bytes/chunks";
export { doubled } from "./bytes/doubled";
export { inputsOf } from "./bytes/paths";
export { formatBytes } from "./bytes/sizes";
export { isSilent } from "./bytes/waiting";
export { explainSystemError, InputError, locate, nameOf, RowError, UsageError } from "./errors";
export {
  type Condition,
  type DateOrder,
  FORMATS,
  type InputOptions,
  isPlainLines,
  type Listener,
  type Needs,
  type UnendedFile,
  type Wanted,
} from "./options";
export { readRows } from "./read";
export { ByteList } from "./rows/byte-list";
export { splitValues } from "./rows/keys";
export type { Entries } from "./rows/row-batch";
export { RowBatch } from "./rows/row-batch";
export {
  type ByteText,
  decode,
  decoderWith,
  encodingAdvice,
  PASS_ENCODING,
  quoted,
  toByteText,
} from "./text/byte-text";
export { DECIMAL_MARKS } from "./text/numerals";
export { readLines } from "./text/passages";
export { type NumberOptions, NumberReader } from "./values/numbers/number-reader";
export { UTC_NAME } from "./values/times/zones";
