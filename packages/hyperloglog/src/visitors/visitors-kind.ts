import { describeHasher, incompatible, type RegisterEntry, sameHasher } from "@pds/core";
import { type Hasher, murmur64a } from "@pds/hash";
import { markAsMerge, registersReaderOf } from "@pds/storage/internal";
import type { SketchKind } from "@pds/timeline";
import { decodeSketch, encodeSketch } from "../sketch/codec";
import { DEFAULT_PRECISION, Registers } from "../sketch/registers";

/** The heap that an empty sketch takes, and what the objects around a typed array add once it has outgrown a plain one. */
const EMPTY_BYTES = 110;
const TYPED_ARRAY_BYTES = 200;

function registersFrom(stored: Uint8Array | RegisterEntry[]): Registers {
  return Array.isArray(stored) ? Registers.fromEntries(stored, DEFAULT_PRECISION) : Registers.from(stored);
}

/** Redis merges such sketches itself, and holds them in its own form. */
const REDIS_SHORTCUTS: SketchKind<Registers>["shortcuts"] = {
  markAsMerge,
  readerOf(store) {
    const read = registersReaderOf(store);
    return (
      read &&
      (async (keys) =>
        (await read(keys)).map((value) => (typeof value === "function" ? () => registersFrom(value()) : value)))
    );
  },
};

export function visitorsKind(hasher: Hasher): SketchKind<Registers> {
  const hasRedisHasher = sameHasher(hasher, murmur64a());
  return {
    names: { counter: "UniqueCounter", event: "visit" },
    entry: { kind: "visitors", hasher: hasRedisHasher ? undefined : describeHasher(hasher) },
    isIdempotent: true,
    empty: () => new Registers(DEFAULT_PRECISION),
    merge: (into, other) => into.merge(other),
    encode: (registers) => encodeSketch(registers, hasher),
    decode(bytes) {
      const registers = decodeSketch(bytes, hasher);
      if (registers.precision === DEFAULT_PRECISION) return registers;
      throw incompatible(`The sketch has precision ${registers.precision}, not ${DEFAULT_PRECISION}.`);
    },
    sizeOf: ({ sparse, byteLength }) => EMPTY_BYTES + (Array.isArray(sparse) ? 0 : TYPED_ARRAY_BYTES) + byteLength,
    weightOf: (registers) => registers.count(),
    shortcuts: hasRedisHasher ? REDIS_SHORTCUTS : undefined,
  };
}
