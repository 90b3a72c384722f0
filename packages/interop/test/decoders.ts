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
import { thrownBy } from "@pds/testing/errors";
import { recorded } from "@pds/testing/vectors";
import { ThetaSketch } from "@pds/theta";
import { fromBase64 } from "./recordings";

function samplesOf(name, fields, isWanted = () => true) {
  return recorded(name)
    .filter(isWanted)
    .flatMap((recording) => fields.flatMap((field) => (recording[field] ? [fromBase64(recording[field])] : [])));
}

const openGuava = (bytes) => GuavaBloomFilter.fromBytes(bytes, { funnel: "string" });
const openPostgres = (value) => HyperLogLog.fromRegisters(decodePostgresHll(value), { hasher: murmur3() });
const toBytes = (structure) => structure.toBytes();

/** Each format, with how it is opened and saved, and the values recorded in it. `add` says if an item must now show. */
export const DECODERS = [
  { name: "Guava BloomFilter", open: openGuava, save: toBytes, samples: samplesOf("guava", ["bytes"]) },
  {
    name: "Spark BloomFilter",
    open: SparkBloomFilter.fromBytes,
    save: toBytes,
    samples: samplesOf("spark-bloom", ["bytes"]),
  },
  {
    name: "DataSketches HLL",
    open: DataSketchesHll.fromBytes,
    save: toBytes,
    samples: samplesOf("datasketches", ["compact", "updatable", "stored"]),
  },
  {
    name: "PostgreSQL hll",
    open: openPostgres,
    save: encodePostgresHll,
    samples: samplesOf("postgresql-hll", ["bytes"]),
  },
  {
    name: "DataSketches Theta",
    open: (bytes) => ThetaSketch.fromEntries(decodeDataSketchesTheta(bytes)),
    save: encodeDataSketchesTheta,
    samples: ["theta", "datasketches"].flatMap((name) =>
      samplesOf(name, ["bytes", "compressed", "stored"], ({ kind, seed }) => kind !== "hll" && !seed),
    ),
    // A full sketch rightly leaves most items out.
    add: (sketch) => {
      sketch.add("item");
      return sketch.isExact;
    },
  },
  {
    name: "BigQuery HLL",
    open: BigQueryHll.fromBytes,
    save: toBytes,
    samples: samplesOf("bigquery", ["bytes"]),
    // It takes the items of its own type, if that is one of these.
    add: (sketch) => ["item", 42].some((item) => !thrownBy(() => sketch.add(item))),
  },
  {
    name: "ClickHouse",
    open: (bytes) => ClickHouseHll.fromBytes(bytes, { type: "string", precision: 12 }),
    save: toBytes,
    samples: samplesOf(
      "clickhouse",
      ["bytes"],
      (state) => state.function === "uniqCombined64" && (state.k ?? 12) === 12,
    ),
    hasHeader: false,
  },
];
