const SLOTS = 16384;

/** CRC-16/XMODEM, continued from `crc`. */
function crc16(text: string, crc = 0): number {
  let remainder = crc;
  for (const byte of new TextEncoder().encode(text)) {
    remainder ^= byte << 8;
    for (let bit = 0; bit < 8; bit++) remainder = ((remainder << 1) ^ (remainder & 0x8000 ? 0x1021 : 0)) & 0xffff;
  }
  return remainder;
}

/** True if whatever is appended to the key leaves it in its slot. */
export function hasHashTag(key: string): boolean {
  const open = key.indexOf("{");
  return open >= 0 && key.indexOf("}", open) > open + 1;
}

/** An ending that puts `key`, which has no hash tag, in one of the slots from `first` to `last`. */
export function endingInSlots(key: string, first: number, last: number): string {
  const start = crc16(key);
  for (let attempt = 0; ; attempt++) {
    const ending = attempt.toString(36);
    const slot = crc16(ending, start) % SLOTS;
    if (slot >= first && slot <= last) return ending;
  }
}

/** An ending that starts with `label`, which has no braces, and leaves `key` in its cluster slot. */
export function endingInSameSlot(key: string, label: string): string {
  if (hasHashTag(key)) return label;
  const slot = crc16(key) % SLOTS;
  return label + endingInSlots(key + label, slot, slot);
}
