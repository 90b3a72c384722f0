import { HyperLogLog } from "@pds/hyperloglog";
import { makeKeys } from "../measuring/keys";
import { memoryOfEach } from "../measuring/memory";
import { formatCount } from "../printing/units";
import type { Figure } from "./figure";

/** Enough copies of each size to stand out from the heap's drift, which a quick run needs as much. */
const SIZES = [
  { items: 3, copies: 50_000 },
  { items: 1000, copies: 1000 },
];

/** Sketches that grew one item at a time, and so have the spare room that a copy would not. */
export async function smallFigures(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const { items, copies } of SIZES) {
    const keys = makeKeys("short", items);
    function grow(): HyperLogLog {
      const sketch = new HyperLogLog();
      for (const key of keys) sketch.add(key);
      return sketch;
    }
    const bytes = await memoryOfEach(copies, grow);
    figures.push({
      name: `A HyperLogLog of ${formatCount(items)} items`,
      value: `${formatCount(bytes)} bytes in memory, ${formatCount(grow().toBytes().length)} saved`,
    });
  }
  return figures;
}
