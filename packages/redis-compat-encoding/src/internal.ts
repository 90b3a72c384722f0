// For the other @pds packages only: these names may change in any release.
export { decodeRegisters } from "./hyperloglog";
