import { createRequire } from "node:module";
import { CuckooFilter } from "@pds/cuckoo";
import { makeKeys } from "../measuring/keys";
import { memoryOfEach } from "../measuring/memory";
import { formatCount } from "../printing/units";
import { type Figure, inTurns, times } from "./figure";

const require = createRequire(import.meta.url);

const ERROR_RATE = 0.001;
const BUCKET_SIZE = 4;

interface Contestant {
  /** True if the item was accepted. */
  add(key: string): boolean;
  has(key: string): boolean;
}

function ours(capacity: number): Contestant {
  const filter = new CuckooFilter({ capacity, errorRate: ERROR_RATE });
  return {
    add(key) {
      // It refuses by throwing.
      filter.add(key);
      return true;
    },
    has: (key) => filter.has(key),
  };
}

/** Both find an item's second bucket by an xor, which suits a power of two, so each is also given one. */
function peers(): Record<string, (capacity: number) => Contestant> {
  const { CuckooFilter: OfBloomFilters }: typeof import("bloom-filters") = require("bloom-filters");
  // Its main entry does not load: it needs cbor-js, which its manifest leaves out.
  const OfCuckooFilter: typeof import("cuckoo-filter").CuckooFilter = require("cuckoo-filter/src/cuckoo-filter");
  const bucketsFor = (capacity: number): number => Math.ceil(capacity / BUCKET_SIZE / 0.95);
  const powerOfTwoFor = (capacity: number): number => 2 ** Math.ceil(Math.log2(bucketsFor(capacity)));
  function withBuckets(buckets: number): Contestant {
    // Two bytes are the shortest fingerprint of its that keeps the rate.
    const filter = new OfCuckooFilter(buckets, BUCKET_SIZE, 2);
    return { add: (key) => filter.add(key), has: (key) => filter.contains(key) };
  }
  return {
    "bloom-filters, by create()": (capacity) => OfBloomFilters.create(capacity, ERROR_RATE),
    // Its fingerprints are counted in hexadecimal digits.
    "bloom-filters, with 2^n buckets": (capacity) => new OfBloomFilters(powerOfTwoFor(capacity), 4, BUCKET_SIZE),
    "cuckoo-filter, sized for 95% load": (capacity) => withBuckets(bucketsFor(capacity)),
    "cuckoo-filter, with 2^n buckets": (capacity) => withBuckets(powerOfTwoFor(capacity)),
  };
}

/** On few items, since the peers take microseconds for each. 15,000 fill 4,096 buckets to 92%. */
export async function cuckooPeerFigures(scale: number): Promise<Figure[]> {
  const count = 15_000 * scale;
  const [keys, others] = [0, count].map((first) => makeKeys("short", count, first) as string[]);
  const runs = Object.entries({ pds: ours, ...peers() }).map(([name, create]) => {
    function fill(): { filter: Contestant; accepted: string[] } {
      const filter = create(count);
      return { filter, accepted: keys.filter((key) => filter.add(key)) };
    }
    return { name, fill, ...fill() };
  });
  const adding = await inTurns(
    runs.map(({ fill }) => fill),
    3,
  );
  const mixed = keys.map((key, i) => (i % 2 === 0 ? key : others[i]));
  const asking = await inTurns(
    runs.map(
      ({ filter }) =>
        () =>
          mixed.filter((key) => filter.has(key)),
    ),
    3,
  );

  const percent = (share: number): string => `${Number((100 * share).toPrecision(3))}%`;
  const timeOf = (seconds: readonly number[], i: number): string =>
    `${formatCount((seconds[i] * 1e9) / count)} ns${i === 0 ? "" : ` (${times(seconds[i] / seconds[0])} ours)`}`;
  const figures: Figure[] = [];
  for (const [i, { name, fill, filter, accepted }] of runs.entries()) {
    const lost = accepted.filter((key) => !filter.has(key)).length;
    const falsePositives = others.filter((key) => filter.has(key)).length;
    // Ours is too small for one copy to show among the heap's drift.
    const bytes = await memoryOfEach(i === 0 ? 200 : 2, () => fill().filter);
    figures.push({
      name: `Cuckoo filters of ${formatCount(count)} items at ${percent(ERROR_RATE)}: ${name}`,
      value:
        `add ${timeOf(adding, i)}, has ${timeOf(asking, i)}; ${formatCount((8 * bytes) / count)} bits an item; ` +
        `${percent(falsePositives / count)} false positives; refused ${count - accepted.length}, ` +
        `and lost ${percent(lost / accepted.length)} of those it accepted`,
    });
  }
  return figures;
}
