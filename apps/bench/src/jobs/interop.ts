import { BloomFilter } from "@pds/bloom";
import { type Hasher, murmur3, murmur64a } from "@pds/hash";
import { HyperLogLog } from "@pds/hyperloglog";
import { BigQueryHll, ClickHouseHll, GuavaBloomFilter, SparkBloomFilter } from "@pds/interop";
import { type Key, type KeyKind, makeKeys } from "../measuring/keys";
import { type Figure, inTurns, timeAgainst } from "./figure";

const KINDS: KeyKind[] = ["short", "uuid", "url", "cjk", "integer"];
const ERROR_RATE = 0.01;

async function addFigure(kind: KeyKind, keys: readonly Key[]): Promise<Figure> {
  const adding = (hasher: Hasher) => () => {
    const sketch = new HyperLogLog({ hasher });
    for (let i = 0; i < keys.length; i++) sketch.add(keys[i]);
    return sketch.count();
  };
  const [standard, other] = await inTurns([adding(murmur64a()), adding(murmur3())]);
  return {
    name: `HyperLogLog.add, murmur3's time against the default hasher's, ${kind} keys`,
    value: timeAgainst(other, standard, keys.length),
  };
}

/** From empty, so the time includes each sketch's small form. Each has its own loop, so that no call site is shared. */
async function warehouseFigures(kind: KeyKind, keys: readonly Key[]): Promise<Figure[]> {
  const [baseline, ...seconds] = await inTurns([
    () => {
      const sketch = new HyperLogLog({ hasher: murmur3() });
      for (let i = 0; i < keys.length; i++) sketch.add(keys[i]);
    },
    () => {
      const sketch = new BigQueryHll({ type: kind === "integer" ? "int64" : "string" });
      for (let i = 0; i < keys.length; i++) sketch.add(keys[i]);
    },
    () => {
      const sketch = new ClickHouseHll({ type: kind === "integer" ? "integer" : "string" });
      for (let i = 0; i < keys.length; i++) sketch.add(keys[i]);
    },
  ]);
  return ["BigQueryHll", "ClickHouseHll"].map((name, i) => ({
    name: `add, ${name}'s time against a murmur3 HyperLogLog's, ${kind} keys`,
    value: timeAgainst(seconds[i], baseline, keys.length),
  }));
}

/** Every second key was added. */
async function hasFigures(kind: KeyKind, keys: readonly Key[]): Promise<Figure[]> {
  const members = keys.filter((_, i) => i % 2 === 0);
  const options = { capacity: members.length, errorRate: ERROR_RATE };
  const ours = new BloomFilter(options);
  const others = Object.entries({
    Guava: new GuavaBloomFilter({ ...options, funnel: kind === "integer" ? "long" : "string" }),
    "Spark version 1": new SparkBloomFilter(options),
    "Spark version 2": new SparkBloomFilter({ ...options, version: 2 }),
  });
  ours.addAll(members);
  for (const [, filter] of others) filter.addAll(members);

  // The baseline has a loop of its own, so that a call site shared with other classes does not slow it.
  function askOurs(): number {
    let found = 0;
    for (let i = 0; i < keys.length; i++) found += +ours.has(keys[i]);
    return found;
  }
  function askOther(filter: GuavaBloomFilter | SparkBloomFilter): number {
    let found = 0;
    for (let i = 0; i < keys.length; i++) found += +filter.has(keys[i]);
    return found;
  }
  const [baseline, ...seconds] = await inTurns([askOurs, ...others.map(([, filter]) => askOther.bind(null, filter))]);
  return others.map(([name], i) => ({
    name: `has, ${name}'s time against BloomFilter's, ${kind} keys`,
    value: timeAgainst(seconds[i], baseline, keys.length),
  }));
}

/** What the other systems' hashes cost, against this project's own. */
export async function interopFigures(scale: number): Promise<Figure[]> {
  const keysByKind = KINDS.map((kind) => ({ kind, keys: makeKeys(kind, Math.ceil(400_000 * scale)) }));
  const figures: Figure[] = [];
  for (const { kind, keys } of keysByKind) figures.push(...(await hasFigures(kind, keys)));
  for (const { kind, keys } of keysByKind) figures.push(...(await warehouseFigures(kind, keys)));
  for (const { kind, keys } of keysByKind) figures.push(await addFigure(kind, keys));
  return figures;
}
