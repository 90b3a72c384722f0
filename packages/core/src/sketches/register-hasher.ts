// Registers say nothing of their hash, and under another one every returning item counts twice. So they carry it.
import { incompatible } from "../errors/errors";
import { describeHasher, type HashIdentity } from "./hash-identity";

/** The property is hidden, so the bytes compare and print as plain ones. */
export function carryingHasher<Registers extends Uint8Array>(registers: Registers, hasher: HashIdentity): Registers {
  return Object.defineProperty(registers, "hasher", { value: hasher });
}

/** The hasher that was given, or else the one that the registers carry. Another system may know a seed that they do not. */
export function hasherOfRegisters<Hasher extends HashIdentity>(
  registers: Uint8Array,
  given?: Hasher,
): Hasher | undefined {
  const carried = (registers as { hasher?: Hasher }).hasher;
  if (given && carried && given.algorithm !== carried.algorithm) {
    throw incompatible(`The registers were made with ${carried.algorithm}, not ${describeHasher(given)}.`);
  }
  return given ?? carried;
}
