// For the other @pds packages only: these names may change in any release.
export { entriesIfAllowed } from "./catalog/catalog";
export type { StoredEntry } from "./catalog/entries";
export { Listing, type Recorded } from "./catalog/listing";
export { applyChange, timeoutOf, ttlOf } from "./changes";
export { Gatherer } from "./gatherer";
export { OnceATurn } from "./once-a-turn";
export { keysIn, keysWithRepeats, offerScan, type Scan, type Scanned, type ScanWishes, scanKeys } from "./scan";
export {
  borrows,
  discardListenerOf,
  markAsBorrowing,
  markAsMerge,
  mergedBy,
  offerRegisters,
  onDiscard,
  registersReaderOf,
} from "./shortcuts";
export { checkStore } from "./store";
