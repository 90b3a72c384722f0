/*
 * Faster ways for our own counters, histories and stores to reach the result that the four methods would give.
 *
 * Each is a mark on the very function that it stands in for. A wrapper that replaces the function, to rename keys or to
 * encrypt values, drops the mark with it, so no wrapper is ever gone round. The symbols are registered because each
 * build of each package has its own copy of this file.
 */
import type { RegisterEntry } from "@pds/core";
import type { Change, Store } from "./store";

const BORROWS = Symbol.for("@pds/storage borrows");
const MERGED_ENTRIES = Symbol.for("@pds/storage merged entries");
const READ_REGISTERS = Symbol.for("@pds/storage read registers");
const ON_DISCARD = Symbol.for("@pds/storage on discard");

/** As `read`, but a HyperLogLog of Redis's hasher and precision may come as a way to get its registers: one a byte, or as entries. */
export type ReadRegisters = (
  keys: readonly string[],
) => Promise<(Uint8Array | (() => Uint8Array | RegisterEntry[]) | undefined)[]>;

type MarkedApply = Change["apply"] & {
  [BORROWS]?: true;
  [ON_DISCARD]?: () => void;
  [MERGED_ENTRIES]?: { entries(): readonly RegisterEntry[] };
};
type MarkedRead = Store["read"] & { [READ_REGISTERS]?: ReadRegisters };

/** Says that `apply` changes nothing of its argument, and keeps neither that nor its result, so neither needs copying. */
export function markAsBorrowing(apply: MarkedApply): void {
  apply[BORROWS] = true;
}

export function borrows({ apply }: Change): boolean {
  return (apply as MarkedApply | undefined)?.[BORROWS] === true;
}

/** Says that `apply` does nothing but merge `registers` into a sketch of Redis's hasher and precision. */
export function markAsMerge(apply: MarkedApply, registers: { entries(): readonly RegisterEntry[] }): void {
  apply[MERGED_ENTRIES] = registers;
}

export function mergedBy({ apply }: Change): MarkedApply[typeof MERGED_ENTRIES] {
  return (apply as MarkedApply | undefined)?.[MERGED_ENTRIES];
}

export function offerRegisters(read: MarkedRead, readRegisters: ReadRegisters): void {
  read[READ_REGISTERS] = readRegisters;
}

export function registersReaderOf({ read }: Store): ReadRegisters | undefined {
  return (read as MarkedRead)[READ_REGISTERS];
}

/**
 * Asks to be told when the value that `apply` last gave is certain never to be stored. Without that, a second run may
 * mean that the first landed unheard.
 */
export function onDiscard(apply: MarkedApply, listener: () => void): void {
  apply[ON_DISCARD] = listener;
}

export function discardListenerOf(change: Change): (() => void) | undefined {
  return (change?.apply as MarkedApply | undefined)?.[ON_DISCARD];
}
