// What each structure would take at a size, without filling one that large. The report's calculator runs this too.
import { errorRateAt, planBloomFilter } from "@pds/bloom";
import { CuckooFilter } from "@pds/cuckoo";
import { HyperLogLog } from "@pds/hyperloglog";
import { RibbonFilter } from "@pds/ribbon";
import { formatCount } from "../printing/units";
import type { Size } from "./size";

/** A structure's memory, or in `note` why it cannot hold the items. */
export interface Estimate {
  memoryBytes?: number;
  falsePositiveRate?: number;
  note?: string;
}

/** Past this many items a sketch has stopped growing, and a filter takes about the same for each. */
const LARGEST_SAMPLE = 100_000;

export const MOST_IN_A_SET = 2 ** 24;
export const MOST_IN_A_RIBBON = 100_000_000;

function sampleOf(items: number): Uint32Array {
  return new Uint32Array(Math.min(items, LARGEST_SAMPLE)).map((_, id) => id);
}

function unlessRefused(estimate: () => Estimate): Estimate {
  try {
    return estimate();
  } catch (error) {
    if (error instanceof RangeError) return { note: error.message };
    throw error;
  }
}

/** In Node, a Set's table doubles as it fills, and has two and a half words of 8 bytes for each entry that it has room for. */
function setTableBytes(entries: number): number {
  return entries === 0 ? 0 : 20 * Math.max(4, 2 ** Math.ceil(Math.log2(entries)));
}

/** More items than one Set holds are spread over several, each filled in turn. */
export function estimateSet({ items, keyLength }: Size): Estimate {
  const fullSets = Math.floor(items / MOST_IN_A_SET);
  const tableBytes = fullSets * setTableBytes(MOST_IN_A_SET) + setTableBytes(items % MOST_IN_A_SET);
  // A string is a header of two words, and its characters in whole words.
  const stringBytes = 16 + 8 * Math.ceil(keyLength / 8);
  return { memoryBytes: tableBytes + items * stringBytes };
}

export function estimateBitmap({ items }: Size): Estimate {
  return { memoryBytes: Math.ceil(items / 8) };
}

export function estimateSketch({ items }: Size): Estimate {
  const sketch = new HyperLogLog();
  sketch.addAll(sampleOf(items));
  return { memoryBytes: sketch.byteLength };
}

export function estimateBloom({ items, errorRate }: Size): Estimate {
  const options = { capacity: items, errorRate };
  return unlessRefused(() => ({
    memoryBytes: planBloomFilter(options).bytes,
    falsePositiveRate: errorRateAt(options, items),
  }));
}

/** An empty filter has all its slots, in pages that cost nothing until they are written. Only its side table grows. */
export function estimateCuckoo({ items, errorRate }: Size): Estimate {
  return unlessRefused(() => {
    const slotBytes = new CuckooFilter({ capacity: items, errorRate }).byteLength;
    const ids = sampleOf(items);
    const sample = new CuckooFilter({ capacity: ids.length, errorRate });
    const emptyBytes = sample.byteLength;
    sample.addAll(ids);
    const sideBytes = Math.round(((sample.byteLength - emptyBytes) * items) / ids.length);
    return { memoryBytes: slotBytes + sideBytes, falsePositiveRate: sample.stats().currentErrorRate };
  });
}

export function estimateRibbon({ items, errorRate }: Size): Estimate {
  if (items > MOST_IN_A_RIBBON) return { note: `A RibbonFilter holds up to ${formatCount(MOST_IN_A_RIBBON)} items.` };
  return unlessRefused(() => {
    const sample = RibbonFilter.from(sampleOf(items), { errorRate });
    // The library's own rule, which a sample is too small to meet: equal hashes may add a hundredth to the rate.
    if (items / 2 ** 64 > sample.errorRate / 100) {
      return { note: `For ${formatCount(items)} items, so low a rate is beyond a 64-bit hash.` };
    }
    return { memoryBytes: Math.round((sample.byteLength * items) / sample.size), falsePositiveRate: sample.errorRate };
  });
}

export const SET_METHOD = `A computed Set follows Node's layout of tables and one-byte strings. One Set holds ${formatCount(MOST_IN_A_SET)} items, so more take several.`;

export const FILTER_METHOD = `A computed Bloom filter is the library's own plan. The sketch and the other filters are real ones of up to ${formatCount(LARGEST_SAMPLE)} items, and the filters are scaled from there. These figures leave out a KB or two of objects.`;
