/** A scrambled number for each byte. */
const WEIGHTS = /* @__PURE__ */ Int32Array.from({ length: 256 }, (_, byte) => {
  const mixed = Math.imul(byte + 1, 0x9e3779b1);
  return Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b);
});

/** A hash that ignores the order of the bytes, so a field's can be taken from its row's without knowing where it stands. */
export function weightOf(bytes: Uint8Array, start: number, end: number): number {
  const weights = WEIGHTS;
  let weight = 0;
  let at = start;
  for (; at + 4 <= end; at += 4) {
    weight =
      (weight + weights[bytes[at]] + weights[bytes[at + 1]] + weights[bytes[at + 2]] + weights[bytes[at + 3]]) | 0;
  }
  for (; at < end; at++) weight = (weight + weights[bytes[at]]) | 0;
  return weight;
}
