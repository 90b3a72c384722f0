import { equalBytes, incompatible, varint, viewOf } from "@pds/core";
import { wordAt } from "../city/words";
import { Source } from "../source";
import { COMPACT_FAMILY, PLAIN_VERSION } from "../theta/format";
import { encodeRegisters } from "./encode";
import { keyCountOf, listFormFor, precisionOf } from "./format";
import { State } from "./state";

class StateSource extends Source {
  protected override readonly advice = " Only uniqCombined64, and uniqCombined of strings, are supported.";

  /** `what` is a sentence. */
  misfit(what: string): Error {
    return incompatible(`${what}${this.advice}`);
  }
}

function listedCountOf(bytes: Uint8Array): number | undefined {
  const count = keyCountOf(bytes, 64);
  return count !== undefined && bytes[0] === listFormFor(count) ? count : undefined;
}

function isState(bytes: Uint8Array): boolean {
  return listedCountOf(bytes) !== undefined || precisionOf(bytes, 64) !== undefined;
}

function isNull(bytes: Uint8Array): boolean {
  return bytes.length === 1 && bytes[0] === 0;
}

/** What follows a Nullable column's flag. Nothing, if there is no such flag. */
function afterFlag(bytes: Uint8Array): Uint8Array {
  return bytes.subarray(bytes[0] === 1 ? 1 : bytes.length);
}

/** What to pass, if the bytes are a state under other options. */
function adviseOptions(whole: Uint8Array, bytes: Uint8Array, nullable: boolean): string | undefined {
  const precision = precisionOf(bytes, 64);
  if (precision) return `The state has precision ${precision}. Pass { precision: ${precision} }.`;
  if (nullable && isState(whole)) return "The state is not of a Nullable column. Leave out nullable.";
  if (isNull(bytes) || isState(afterFlag(bytes))) return "The state is of a Nullable column. Pass { nullable: true }.";
  return undefined;
}

/** A varint length, and then a compact Theta sketch of that length. */
function isUniqTheta(bytes: Uint8Array): boolean {
  const start = 1 + bytes.findIndex((byte) => byte < 128);
  const hasLength = equalBytes(varint(bytes.length - start), bytes.subarray(0, start));
  return hasLength && bytes[start + 1] === PLAIN_VERSION && bytes[start + 2] === COMPACT_FAMILY;
}

/** Says why bytes are no state under these options, if their form and length tell. */
function explain(source: StateSource, bytes: Uint8Array, nullable: boolean): Error | undefined {
  const advice = adviseOptions(source.bytes, bytes, nullable);
  if (advice) return incompatible(advice);
  if (isUniqTheta(bytes)) return source.misfit("The state is of uniqTheta.");
  if (!precisionOf(bytes, 32) && keyCountOf(bytes, 32) === undefined) return undefined;
  return (
    source.otherFormat() ?? source.misfit("The state has 32-bit hashes, as with uniq, or uniqCombined of integers.")
  );
}

function decodeRegisters(source: Source, bytes: Uint8Array, precision: number): Uint8Array {
  const registers = new Uint8Array(2 ** precision);
  for (let index = 0, at = 1; index < registers.length; at += 3) {
    const four = bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16);
    for (let shift = 0; shift < 24; shift += 6) registers[index++] = (four >> shift) & 63;
  }
  const highestRank = 65 - precision;
  const isPossible = !registers.some((rank) => rank > highestRank);
  source.expect(isPossible && equalBytes(encodeRegisters(registers, precision), bytes), "histogram");
  return registers;
}

export function decodeState(saved: Uint8Array | ArrayBuffer, precision: number, nullable: boolean): State {
  const source = new StateSource(saved, "a ClickHouse state");
  const state = new State(precision);
  if (nullable && isNull(source.bytes)) return state;
  const bytes = nullable ? afterFlag(source.bytes) : source.bytes;
  // A list may be longer than this precision's: ClickHouse 18 kept longer ones.
  const count = listedCountOf(bytes);
  if (count !== undefined) {
    const view = viewOf(bytes.subarray(bytes.length - 8 * count));
    for (let i = 0; i < count; i++) state.list(wordAt(view, 8 * i));
    source.expect(state.keys.size === count, "list, which repeats a hash");
  } else if (precisionOf(bytes, 64) === precision) {
    state.registers = decodeRegisters(source, bytes, precision);
  } else {
    const explanation = explain(source, bytes, nullable);
    if (explanation) throw explanation;
    source.expect(false, "form or length");
  }
  return state;
}
