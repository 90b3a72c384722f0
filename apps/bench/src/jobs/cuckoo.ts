import { BloomFilter } from "@pds/bloom";
import { CuckooFilter } from "@pds/cuckoo";
import { type Key, makeKeys } from "../measuring/keys";
import { formatCount } from "../printing/units";
import { cuckooPeerFigures } from "./cuckoo-peers";
import { type Figure, inTurns, times } from "./figure";

/** Each loop is written out for each class, so that no call site sees both. */
async function againstBloom(keys: readonly Key[], others: readonly Key[], errorRate: number): Promise<Figure[]> {
  const count = keys.length;
  const options = { capacity: count, errorRate };
  let cuckoo = new CuckooFilter(options);
  let bloom = new BloomFilter(options);
  function cuckooHits(asked: readonly Key[]): number {
    let hits = 0;
    for (let i = 0; i < asked.length; i++) hits += +cuckoo.has(asked[i]);
    return hits;
  }
  function bloomHits(asked: readonly Key[]): number {
    let hits = 0;
    for (let i = 0; i < asked.length; i++) hits += +bloom.has(asked[i]);
    return hits;
  }
  function fillCuckoo(): void {
    cuckoo = new CuckooFilter(options);
    for (let i = 0; i < count; i++) cuckoo.add(keys[i]);
  }
  function fillBloom(): void {
    bloom = new BloomFilter(options);
    for (let i = 0; i < count; i++) bloom.add(keys[i]);
  }
  const races = {
    "add, from empty to capacity": [fillCuckoo, fillBloom],
    "has, of members": [() => cuckooHits(keys), () => bloomHits(keys)],
    "has, of other items": [() => cuckooHits(others), () => bloomHits(others)],
    addAll: [() => new CuckooFilter(options).addAll(keys), () => new BloomFilter(options).addAll(keys)],
    "hasEach, of other items": [() => cuckoo.hasEach(others), () => bloom.hasEach(others)],
  };

  const setting = `${formatCount(count)} items at ${100 * errorRate}%`;
  const nanoseconds = (seconds: number): string => formatCount((seconds * 1e9) / count);
  const bits = (bytes: number): string => ((8 * bytes) / count).toFixed(2);
  const figures: Figure[] = [];
  for (const [operation, works] of Object.entries(races)) {
    const [ours, theirs] = await inTurns(works);
    figures.push({
      name: `CuckooFilter's time against BloomFilter's, ${setting}: ${operation}`,
      value: `${times(ours / theirs)} (${nanoseconds(ours)} against ${nanoseconds(theirs)} ns)`,
    });
  }

  const saved = cuckoo.toBytes();
  const falsePositives = ((100 * cuckooHits(others)) / count).toPrecision(3);
  figures.push({
    name: `CuckooFilter's size and errors, ${setting}`,
    value:
      `${bits(cuckoo.byteLength)} bits an item, ${bits(saved.length)} saved (BloomFilter ${bits(bloom.byteLength)}); ` +
      `${falsePositives}% false positives; ${count - cuckooHits(keys)} items lost`,
  });

  function replaceAll(): void {
    const copy = cuckoo.clone();
    for (let i = 0; i < count; i++) {
      copy.delete(keys[i]);
      copy.add(others[i]);
    }
  }
  const [saving, opening, replacing] = (
    await inTurns([() => cuckoo.toBytes(), () => CuckooFilter.fromBytes(saved), replaceAll], 1)
  ).map(nanoseconds);
  figures.push({
    name: `CuckooFilter's other work for each item, ${setting}`,
    value: `${saving} ns to save, ${opening} to open, ${replacing} to delete one and add another at capacity`,
  });
  return figures;
}

export async function cuckooFigures(scale: number): Promise<Figure[]> {
  const count = 1e6 * scale;
  const [keys, others] = [makeKeys("short", count), makeKeys("short", count, count)];
  return [
    ...(await againstBloom(keys, others, 0.01)),
    ...(await againstBloom(keys, others, 0.001)),
    ...(await cuckooPeerFigures(scale)),
  ];
}
