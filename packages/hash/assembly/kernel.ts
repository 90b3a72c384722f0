// MurmurHash64A in AssemblyScript. src/kernel.ts explains the exports; src/script-kernel.ts is its JavaScript twin.
import { BATCH_SIZE, HASHES, INPUT, INPUT_SIZE, RESULT, RESUME, SPANS } from "../src/layout";

// biome-ignore lint/correctness/noPrecisionLoss: AssemblyScript keeps all 64 bits of a u64 literal
const M: u64 = 0xc6a4a7935bd1e995;

function fold(x: u64): u64 {
  return x ^ (x >> 47);
}

function firstState(length: u64, seedLow: u32, seedHigh: u32): u64 {
  return ((u64(seedHigh) << 32) | u64(seedLow)) ^ (length * M);
}

function absorbWords(state: u64, start: u32, end: u32): u64 {
  let h = state;
  for (let at = start; at < end; at += 8) h = (h ^ (inline.always(fold(load<u64>(INPUT + at) * M)) * M)) * M;
  return h;
}

export function hash(start: u32, length: u32, destination: u32, seedLow: u32, seedHigh: u32): void {
  const end = start + (length & ~7);
  let h = inline.always(absorbWords(firstState(length, seedLow, seedHigh), start, end));
  const tailBits = u64(length & 7) << 3;
  // Reading a whole word and masking it needs no loop; the layout leaves room after the input for that.
  if (tailBits !== 0) h = (h ^ (load<u64>(INPUT + end) & ((u64(1) << tailBits) - 1))) * M;
  store<u64>(destination, inline.always(fold(fold(h) * M)));
}

export function advance(length: f64, seedLow: u32, seedHigh: u32): void {
  const state = inline.always(absorbWords(firstState(u64(length), seedLow, seedHigh), 0, INPUT_SIZE));
  store<u64>(RESULT, state ^ ((u64(length) - INPUT_SIZE) * M));
}

export function texts(count: u32, isAscii: bool, seedLow: u32, seedHigh: u32): bool {
  let start: u32 = 0;
  for (let i: u32 = 0; i < count; i++) {
    let units = load<i32>(SPANS + i * 4);
    let end = start + units;
    if (!isAscii) {
      for (end = start; units > 0; ) {
        const lead = load<u8>(INPUT + end);
        end += lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
        units -= lead < 0xf0 ? 1 : 2;
      }
      if (units < 0) return false;
    }
    hash(start, end - start, HASHES + i * 8, seedLow, seedHigh);
    start = end;
  }
  return true;
}

export function lines(from: u32, to: u32, seedLow: u32, seedHigh: u32): u32 {
  const lineFeeds = i8x16.splat(10);
  let start = from;
  let count: u32 = 0;
  // A block holds up to 16 line ends, so the search stops while that many still fit.
  for (let block = from; block < to && count <= u32(BATCH_SIZE - 16); block += 16) {
    for (let found = i8x16.bitmask(i8x16.eq(v128.load(INPUT + block), lineFeeds)); found !== 0; found &= found - 1) {
      const stop = block + u32(ctz(found));
      if (stop >= to) break;
      const end = stop > start && load<u8>(INPUT + stop - 1) === 13 ? stop - 1 : stop;
      if (end > start) {
        inline.always(hash(start, end - start, HASHES + count * 8, seedLow, seedHigh));
        store<u32>(SPANS + count * 8, start);
        store<u32>(SPANS + count * 8 + 4, end);
        count++;
      }
      start = stop + 1;
    }
  }
  store<u32>(RESUME, start);
  return count;
}
