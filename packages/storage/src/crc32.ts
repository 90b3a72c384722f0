let tables: Int32Array | undefined;

/** Four tables of 256: table t holds the remainder of a byte followed by t zero bytes. */
function buildTables(): Int32Array {
  const built = new Int32Array(1024);
  for (let i = 0; i < 1024; i++) {
    let remainder = i < 256 ? i : built[i - 256];
    for (let bit = 0; bit < 8; bit++) remainder = (remainder >>> 1) ^ (remainder & 1 ? 0xedb88320 : 0);
    built[i] = remainder;
  }
  return built;
}

/** The CRC-32 of gzip and PNG over the first `length` bytes, four at a time since filters run to gigabytes. */
export function crc32(bytes: Uint8Array, length: number): number {
  tables ??= buildTables();
  const table = tables;
  let crc = -1;
  let at = 0;
  for (; at + 4 <= length; at += 4) {
    crc =
      table[768 + ((crc ^ bytes[at]) & 255)] ^
      table[512 + (((crc >>> 8) ^ bytes[at + 1]) & 255)] ^
      table[256 + (((crc >>> 16) ^ bytes[at + 2]) & 255)] ^
      table[(crc >>> 24) ^ bytes[at + 3]];
  }
  for (; at < length; at++) crc = (crc >>> 8) ^ table[(crc ^ bytes[at]) & 255];
  return ~crc;
}
