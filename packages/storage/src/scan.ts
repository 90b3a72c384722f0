// Listing keys for a counter, which reads hundreds of thousands. It is a shortcut of the kind that shortcuts.ts describes.
import { asyncBatchesOf } from "@pds/core";
import type { Store } from "./store";

const SCAN = Symbol.for("@pds/storage scan");
const KEYS_PER_BATCH = 1000;

/** A larger value costs more than looking it up does. */
export const LARGEST_SCANNED_VALUE = 500;

/** A store may ignore any of these. */
export interface ScanWishes {
  /** Keys that hold none of these texts after the prefix may be left out. */
  readonly containing?: readonly string[];
  /** Asked before each batch: whether small values should come with their keys. */
  wantsValues?(): boolean;
}

export interface Scanned {
  readonly keys: readonly string[];
  /** Those that came with their keys. */
  readonly values?: readonly (Uint8Array | undefined)[];
}

/** As `keys`, a batch at a time. A key may come twice, which spares remembering every key. */
export type Scan = (prefix: string, wishes: ScanWishes) => AsyncIterable<Scanned>;

type MarkedKeys = Store["keys"] & { [SCAN]?: { scan: Scan; read: Store["read"] } };

export function offerScan(store: Store, scan: Scan): Store {
  (store.keys as MarkedKeys)[SCAN] = { scan, read: store.read };
  return store;
}

export async function* scanKeys(store: Store, prefix: string, wishes: ScanWishes = {}): AsyncIterable<Scanned> {
  const offer = (store.keys as MarkedKeys)[SCAN];
  // A wrapper that has replaced only `read`, to decrypt perhaps, must still see every value.
  if (offer) yield* offer.scan(prefix, offer.read === store.read ? wishes : { containing: wishes.containing });
  else for await (const keys of asyncBatchesOf(store.keys(prefix), KEYS_PER_BATCH)) yield { keys };
}

export async function* keysIn(batches: AsyncIterable<Scanned>): AsyncIterable<string> {
  for await (const { keys } of batches) yield* keys;
}

/** As `store.keys`, for a caller that minds memory more than a key that comes twice. */
export function keysWithRepeats(store: Store, prefix: string): AsyncIterable<string> {
  return keysIn(scanKeys(store, prefix));
}
