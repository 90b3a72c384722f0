import { describe } from "./errors";

/** True for a Uint8Array or Buffer of any realm: `instanceof` fails inside Jest and `node:vm`. */
export function isBytes(value: unknown): value is Uint8Array {
  return ArrayBuffer.isView(value) && (value as Uint8Array)[Symbol.toStringTag] === "Uint8Array";
}

export function checkBytes(name: string, value: unknown): asserts value is Uint8Array {
  if (isBytes(value)) return;
  const advice =
    typeof value === "string"
      ? " Ask Redis for a binary reply: getBuffer(key) in ioredis, withTypeMapping({ [RESP_TYPES.BLOB_STRING]: Buffer }) in node-redis."
      : value === null
        ? " Is the key missing?"
        : "";
  throw new TypeError(`${name} must be a Uint8Array or Buffer, got ${describe(value)}.${advice}`);
}

/** Zeroed bytes for a caller to keep. A Buffer where there is one: ioredis stores a plain Uint8Array as "72,89,...". */
export function allocateBytes(length: number): Uint8Array {
  const { Buffer } = globalThis as { Buffer?: { alloc(length: number): Uint8Array } };
  return Buffer ? Buffer.alloc(length) : new Uint8Array(length);
}

export function equalBytes(a: ArrayLike<number>, b: ArrayLike<number>): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

export function copyBytes(bytes: Uint8Array): Uint8Array {
  const copy = allocateBytes(bytes.length);
  copy.set(bytes);
  return copy;
}
