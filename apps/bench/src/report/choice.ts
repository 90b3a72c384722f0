import { lead, proseTable } from "./page";

const CHOICES = [
  [
    "To count distinct items",
    "Use a HyperLogLog. It takes about 12 KB however many there are, and is usually within 1%.",
  ],
  [
    "To ask “have I seen this?”",
    "Use a Bloom filter. It never misses an item that it saw, and mistakes a share that you choose of the others. Take a cuckoo filter if you must delete, and a ribbon filter if the set never changes.",
  ],
  [
    "For exact answers",
    "Use a Set, or a bitmap if your ids are dense integers. A Set takes the most memory, but can also list its items.",
  ],
];

export function choice(): string {
  return `<div class="choice">${lead("Which to use", [proseTable([{ rows: CHOICES }])])}</div>`;
}
