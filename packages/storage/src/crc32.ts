let table: Int32Array | undefined;

/** The CRC-32 of gzip and PNG, over the first `length` bytes. */
export function crc32(bytes: Uint8Array, length: number): number {
  table ??= new Int32Array(256).map((_, byte) => {
    let remainder = byte;
    for (let bit = 0; bit < 8; bit++) remainder = (remainder >>> 1) ^ (remainder & 1 ? 0xedb88320 : 0);
    return remainder;
  });
  const remainders = table;
  let crc = -1;
  for (let at = 0; at < length; at++) crc = (crc >>> 8) ^ remainders[(crc ^ bytes[at]) & 255];
  return ~crc;
}
