import type { Change, Store } from "@pds/storage";
import type { StoredEntry } from "@pds/storage/internal";

/** As `Store.read`, but a value may come as a way to open its sketch. */
export type ReadSketches<Sketch> = (keys: readonly string[]) => Promise<(Uint8Array | (() => Sketch) | undefined)[]>;

/** Puts a value, which has been checked, into a sketch. It returns true if the sketch's size is worth measuring again. */
export type Add<Sketch, Value> = (sketch: Sketch, value: Value) => boolean;

/** All that the engine knows of what it keeps for each key and period. */
export interface SketchKind<Sketch> {
  /** For messages: the counter's class, and what one `add` is called. */
  readonly names: { readonly counter: string; readonly event: string };
  /** What the catalogue records, besides the counter's options. */
  readonly entry: Pick<StoredEntry, "kind" | "hasher" | "settings">;
  /** True if merging a sketch a second time changes nothing. The others are stored with a ledger. */
  readonly isIdempotent: boolean;
  empty(): Sketch;
  /** It leaves `other` as it is, and shares no memory with it. */
  merge(into: Sketch, other: Sketch): void;
  encode(sketch: Sketch): Uint8Array;
  /** It refuses a sketch that `merge` could not take. */
  decode(bytes: Uint8Array): Sketch;
  /** The heap that it takes. */
  sizeOf(sketch: Sketch): number;
  /** How much it has counted, which is 0 only if it is empty. */
  weightOf(sketch: Sketch): number;
  /** For an idempotent sketch that some stores hold in a form of their own. */
  readonly shortcuts?: {
    markAsMerge(apply: Change["apply"], sketch: Sketch): void;
    readerOf(store: Store): ReadSketches<Sketch> | undefined;
  };
}
