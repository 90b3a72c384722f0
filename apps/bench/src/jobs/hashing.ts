import { murmur64a, xxhash64 } from "@pds/hash";
import { HyperLogLog } from "@pds/hyperloglog";
import { formatCount } from "../printing/units";
import { type Figure, inTurns, secondsOf, times } from "./figure";

/** How XXH64 compares with MurmurHash64A as items get longer. */
export async function hasherFigures(scale: number): Promise<Figure[]> {
  const hashers = [murmur64a(), await xxhash64()];
  const figures: Figure[] = [];
  for (const length of [16, 64, 256, 1024, 4096, 16_384, 65_536]) {
    const items: string[] = JSON.parse(
      JSON.stringify(Array.from({ length: 64 }, (_, i) => `${i}`.padEnd(length, "x"))),
    );
    const count = Math.ceil((scale * 4e8) / (length + 400));
    const [murmur, xxhash] = await inTurns(
      hashers.map((hasher) => () => {
        const sketch = new HyperLogLog({ hasher });
        for (let i = 0; i < count; i++) sketch.add(items[i & 63]);
        return sketch.count();
      }),
    );
    const [murmurTime, xxhashTime] = [murmur, xxhash].map((seconds) => Math.round((seconds * 1e9) / count));
    figures.push({
      name: `xxhash64's speed against murmur64a's, ${formatCount(length)} characters`,
      value: `${times(murmur / xxhash)} (${xxhashTime} against ${murmurTime} ns)`,
    });
  }
  return figures;
}

/** The time for an item as one sketch goes from 1 to 100 million. Making the keys is not timed. */
export async function scalingFigures(scale: number): Promise<Figure[]> {
  const step = 1e6 * scale;
  const sketch = new HyperLogLog();
  const nanoseconds: number[] = [];
  for (let round = 0; round < 100; round++) {
    const keys: string[] = JSON.parse(
      JSON.stringify(Array.from({ length: step }, (_, i) => `u${1e8 + round * step + i}`)),
    );
    const seconds = await secondsOf(() => {
      for (let i = 0; i < keys.length; i++) sketch.add(keys[i]);
    });
    nanoseconds.push((seconds * 1e9) / step);
  }
  const fastest = (from: number, to: number): string => Math.min(...nanoseconds.slice(from, to)).toFixed(1);
  return [
    {
      name: `sketch.add in the first 5, the 45th to 50th and the last 5 of 100 rounds of ${formatCount(step)} items`,
      value: `${fastest(0, 5)}, ${fastest(45, 50)} and ${fastest(95, 100)} ns at best; counted ${formatCount(sketch.count())}`,
    },
  ];
}
