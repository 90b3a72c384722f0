/** @module @pds/interop */

export type { Item } from "@pds/hash";
export { BigQueryHll, type BigQueryHllOptions } from "./bigquery/hll";
export { ClickHouseHll, type ClickHouseHllOptions, type ClickHouseLoadOptions } from "./clickhouse/hll";
export { DataSketchesHll, type DataSketchesHllOptions } from "./datasketches/hll";
export type { Funnel } from "./filters/funnels";
export { GuavaBloomFilter, type GuavaBloomFilterOptions, type GuavaLoadOptions } from "./filters/guava";
export { SparkBloomFilter, type SparkBloomFilterOptions } from "./filters/spark";
export { int32, int64 } from "./integers";
export { decodePostgresHll } from "./postgres/decode";
export { encodePostgresHll, type PostgresHllOptions, type PostgresSketch } from "./postgres/encode";
export { type DataSketchesThetaOptions, decodeDataSketchesTheta } from "./theta/decode";
export { encodeDataSketchesTheta } from "./theta/encode";
export type { ThetaEntries } from "./theta/format";
