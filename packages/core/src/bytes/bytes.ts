/**
 * A Uint8Array over an ordinary ArrayBuffer, which `Response`, `Blob` and Web Crypto ask for.
 * Written `Uint8Array<ArrayBuffer>`, it would not compile before TypeScript 5.7.
 */
export type Bytes = ReturnType<typeof Uint8Array.of>;

/** True for a Uint8Array or Buffer of any realm: `instanceof` fails inside Jest and `node:vm`. */
export function isBytes(value: unknown): value is Uint8Array {
  return ArrayBuffer.isView(value) && (value as Uint8Array)[Symbol.toStringTag] === "Uint8Array";
}

/** True for an ArrayBuffer of any realm. */
export function isArrayBuffer(value: unknown): value is ArrayBuffer {
  return (value as ArrayBuffer | undefined)?.[Symbol.toStringTag] === "ArrayBuffer";
}

/** Zeroed bytes for a caller to keep. A Buffer where there is one: ioredis stores a plain Uint8Array as "72,89,...". */
export function allocateBytes(length: number): Bytes {
  const { Buffer } = globalThis as { Buffer?: { alloc(length: number): Bytes } };
  return Buffer ? Buffer.alloc(length) : new Uint8Array(length);
}

export function copyBytes(bytes: Uint8Array): Bytes {
  const copy = allocateBytes(bytes.length);
  copy.set(bytes);
  return copy;
}

export function lengthOfParts(parts: readonly ArrayLike<number>[]): number {
  return parts.reduce((length, part) => length + part.length, 0);
}

/** The parts end to end, and then `spare` zeros. */
export function joinBytes(parts: readonly ArrayLike<number>[], spare = 0): Bytes {
  const bytes = allocateBytes(lengthOfParts(parts) + spare);
  let end = 0;
  for (const part of parts) {
    bytes.set(part, end);
    end += part.length;
  }
  return bytes;
}

export function equalBytes(a: ArrayLike<number>, b: ArrayLike<number>): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) {
    if (a[i] !== b[i]) return false;
  }
  return true;
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}
