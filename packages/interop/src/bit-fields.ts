// Fields of up to 24 bits, packed from each byte's high end. Positions are in bits.

/** Bytes past the end read as zeros. */
export function readField(bytes: Uint8Array, position: number, width: number): number {
  const at = position >>> 3;
  const window = (bytes[at] << 24) | (bytes[at + 1] << 16) | (bytes[at + 2] << 8) | bytes[at + 3];
  return (window << (position & 7)) >>> (32 - width);
}

/** The field's bits must be zero beforehand. */
export function writeField(bytes: Uint8Array, position: number, width: number, value: number): void {
  let window = value << (32 - width - (position & 7));
  for (let at = position >>> 3; window !== 0; at++, window <<= 8) bytes[at] |= window >>> 24;
}
