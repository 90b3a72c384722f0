import { formatCount } from "../printing/units";
import {
  type Estimate,
  estimateBitmap,
  estimateBloom,
  estimateCuckoo,
  estimateRibbon,
  estimateSet,
  estimateSketch,
  MOST_IN_A_SET,
} from "../sizing/estimates";
import type { Size } from "../sizing/size";

/** One structure, as the calculator lists it. */
export interface Offer extends Estimate {
  name: string;
  purpose: string;
  /** The line that makes it. */
  code: string;
}

const literal = (count: number): string => formatCount(count).replaceAll(",", "_");

/** Node 20's longest Uint8Array. */
const MOST_BYTES_IN_AN_ARRAY = 2 ** 32;

/** One Set or array holds only so much, and more takes several. */
function several(count: number, code: string): string {
  return count === 1 ? code : `Array.from({ length: ${literal(count)} }, () => ${code})`;
}

function bitmapCode(items: number): string {
  const arrays = Math.ceil(items / 8 / MOST_BYTES_IN_AN_ARRAY);
  return several(arrays, `new Uint8Array(${literal(Math.ceil(items / 8 / arrays))})`);
}

export function offersFor(size: Size): Offer[] {
  const { items, errorRate } = size;
  const options = `{ capacity: ${literal(items)}, errorRate: ${errorRate} }`;
  return [
    { name: "HyperLogLog", purpose: "only counts", code: "new HyperLogLog()", ...estimateSketch(size) },
    {
      name: "Bloom filter",
      purpose: "tells what it has seen",
      code: `new BloomFilter(${options})`,
      ...estimateBloom(size),
    },
    {
      name: "Cuckoo filter",
      purpose: "can also delete",
      code: `new CuckooFilter(${options})`,
      ...estimateCuckoo(size),
    },
    {
      name: "Ribbon filter",
      purpose: "for a set that never changes",
      code: `RibbonFilter.from(items, { errorRate: ${errorRate} })`,
      ...estimateRibbon(size),
    },
    {
      name: "Bitmap",
      purpose: "exact, for integer ids from 0 up",
      code: bitmapCode(items),
      ...estimateBitmap(size),
    },
    {
      name: "Set",
      purpose: "exact",
      code: several(Math.ceil(items / MOST_IN_A_SET), "new Set()"),
      ...estimateSet(size),
    },
  ];
}
