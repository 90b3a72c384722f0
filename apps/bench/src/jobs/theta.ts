import { murmur3 } from "@pds/hash";
import { HyperLogLog } from "@pds/hyperloglog";
import { ThetaSketch } from "@pds/theta";
import { type Key, type KeyKind, makeKeys } from "../measuring/keys";
import { memoryOfEach } from "../measuring/memory";
import { formatCount } from "../printing/units";
import { type Figure, inTurns, timeAgainst } from "./figure";

const KINDS: KeyKind[] = ["short", "uuid", "integer"];
const ROUNDS = 9;
const OVERLAPS = [0.5, 0.1, 0.01];
const TRIALS = 100;

function filled<Sketch extends ThetaSketch | HyperLogLog>(sketch: Sketch, items: Iterable<Key>): Sketch {
  sketch.addAll(items);
  return sketch;
}

/** Each round takes a copy of a full sketch, and adds as many new keys again. */
async function speedFigures(kind: KeyKind, count: number): Promise<Figure[]> {
  const [earlier, keys] = [0, count].map((first) => makeKeys(kind, count, first));
  const theta = filled(new ThetaSketch(), earlier);
  const hyperLogLog = filled(new HyperLogLog({ hasher: murmur3() }), earlier);
  const seconds = await inTurns(
    [
      () => {
        const sketch = theta.clone();
        for (let i = 0; i < keys.length; i++) sketch.add(keys[i]);
      },
      () => {
        const sketch = hyperLogLog.clone();
        for (let i = 0; i < keys.length; i++) sketch.add(keys[i]);
      },
      () => theta.clone().addAll(keys),
      () => hyperLogLog.clone().addAll(keys),
    ],
    ROUNDS,
  );
  return ["add", "addAll"].map((method, i) => ({
    name: `${method}, a full ThetaSketch's time against a murmur3 HyperLogLog's, ${kind} keys`,
    value: timeAgainst(seconds[2 * i], seconds[2 * i + 1], count),
  }));
}

async function smallFigure(copies: number): Promise<Figure> {
  let next = 0;
  const make = (): ThetaSketch => filled(new ThetaSketch(), [next++, next++, next++]);
  const memory = await memoryOfEach(copies, make);
  return {
    name: "A ThetaSketch of three items",
    value: `${formatCount(memory)} bytes in memory, and ${make().toBytes().length} saved`,
  };
}

/** Sketches two sets. `bytes` is the first's saved size. */
type Contestant = (first: Float64Array, second: Float64Array) => { overlap: number; bytes: number };

function thetaAt(precision: number): Contestant {
  return (...sets) => {
    const sketches = sets.map((set) => filled(new ThetaSketch({ precision }), set));
    return { overlap: ThetaSketch.intersection(sketches).count(), bytes: sketches[0].toBytes().length };
  };
}

function hyperLogLogAt(precision: number): Contestant {
  return (...sets) => {
    const sketches = sets.map((set) => filled(new HyperLogLog({ precision }), set));
    return { overlap: HyperLogLog.intersection(sketches).estimate, bytes: sketches[0].toBytes().length };
  };
}

/** Each at its default precision, and then at the one that saves in about as many bytes as the other's default. */
const CONTESTANTS = {
  "ThetaSketch at precision 12": thetaAt(12),
  "HyperLogLog at precision 14": hyperLogLogAt(14),
  "ThetaSketch at precision 10": thetaAt(10),
  "HyperLogLog at precision 16": hyperLogLogAt(16),
};

function overlapFigures(size: number, share: number): Figure[] {
  const shared = Math.round(size * share);
  const contestants = Object.entries(CONTESTANTS).map(([name, contest]) => ({ name, contest, squares: 0, bytes: 0 }));
  const ids = new Float64Array(2 * size - shared);
  for (let trial = 0; trial < TRIALS; trial++) {
    for (let i = 0; i < ids.length; i++) ids[i] = trial * ids.length + i;
    for (const contestant of contestants) {
      const { overlap, bytes } = contestant.contest(ids.subarray(0, size), ids.subarray(-size));
      contestant.squares += (overlap / shared - 1) ** 2 / TRIALS;
      contestant.bytes += bytes / TRIALS;
    }
  }
  return contestants.map(({ name, squares, bytes }) => ({
    name: `RMS error on an overlap of ${100 * share}% of two sets of ${formatCount(size)}: ${name}`,
    value: `${(100 * Math.sqrt(squares)).toFixed(1)}%, in ${formatCount(bytes)} saved bytes a set`,
  }));
}

/** ThetaSketch beside HyperLogLog. */
export async function thetaFigures(scale: number): Promise<Figure[]> {
  const scaled = (count: number): number => Math.ceil(count * scale);
  const figures: Figure[] = [];
  for (const kind of KINDS) figures.push(...(await speedFigures(kind, scaled(400_000))));
  figures.push(await smallFigure(scaled(50_000)));
  return [...figures, ...OVERLAPS.flatMap((share) => overlapFigures(scaled(300_000), share))];
}
