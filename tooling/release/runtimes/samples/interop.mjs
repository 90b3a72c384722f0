import { murmur3 } from "@pds/hash";
import { HyperLogLog } from "@pds/hyperloglog";
import {
  BigQueryHll,
  ClickHouseHll,
  DataSketchesHll,
  decodeDataSketchesTheta,
  decodePostgresHll,
  encodeDataSketchesTheta,
  encodePostgresHll,
  GuavaBloomFilter,
  SparkBloomFilter,
} from "@pds/interop";
import { ThetaSketch } from "@pds/theta";

function warehouseSamples(items) {
  const texts = items.map(String);
  const integers = items.map((_, i) => (i - 100) * 1e9);
  const filled = [
    [new BigQueryHll({ type: "string" }), texts],
    [new BigQueryHll({ type: "int64", precision: 12 }), integers],
    [new ClickHouseHll({ type: "string" }), texts],
    [new ClickHouseHll({ type: "integer", precision: 20 }), integers],
  ];
  return filled.flatMap(([sketch, column]) => {
    sketch.addAll(column);
    return [sketch.toBytes(), sketch.count()];
  });
}

function thetaSamples(items) {
  const sketch = new ThetaSketch();
  sketch.addAll(items);
  const bytes = encodeDataSketchesTheta(sketch);
  return [bytes, ThetaSketch.fromEntries(decodeDataSketchesTheta(bytes)).count()];
}

/** Each format has its own hash, so the program's hasher is not used. */
export function interopSamples(items) {
  const capacity = items.length;
  const sketch = new HyperLogLog({ precision: 11, hasher: murmur3() });
  const dataSketch = new DataSketchesHll();
  const structures = [sketch, dataSketch, ...[1, 2].map((version) => new SparkBloomFilter({ capacity, version }))];
  for (const structure of structures) structure.addAll(items);
  const guava = new GuavaBloomFilter({ capacity, funnel: "string" });
  guava.addAll(items.map(String));
  const value = encodePostgresHll(sketch);
  const saved = [...structures, guava].map((structure) => structure.toBytes());
  return [
    ...saved,
    value,
    decodePostgresHll(value),
    dataSketch.count(),
    ...warehouseSamples(items),
    ...thetaSamples(items),
  ];
}
