// Finds the cells of rows that have no quotes, 16 bytes at a time. src/formats/table/plain-rows.ts explains the export.
import { CELL_ENDS } from "../src/formats/table/plain-rows-layout";

const LINE_FEED: u8 = 10;

export function find(from: u32, to: u32, width: u32, delimiter: u8, quote: u8): u32 {
  const lineFeeds = i8x16.splat(LINE_FEED);
  const delimiters = i8x16.splat(delimiter);
  const quotes = i8x16.splat(quote);
  let rows: u32 = 0;
  let cells: u32 = 0;
  let next: u32 = CELL_ENDS;
  for (let block = from; block < to; block += 16) {
    const bytes = v128.load(block);
    const marks = v128.or(v128.or(i8x16.eq(bytes, lineFeeds), i8x16.eq(bytes, delimiters)), i8x16.eq(bytes, quotes));
    for (let found = i8x16.bitmask(marks); found !== 0; found &= found - 1) {
      const at = block + u32(ctz(found));
      if (at >= to) return rows;
      store<u32>(next, at);
      next += 4;
      cells++;
      const byte = load<u8>(at);
      if (byte === delimiter) continue;
      if (byte !== LINE_FEED || cells !== width) return rows;
      rows++;
      cells = 0;
    }
  }
  return rows;
}
