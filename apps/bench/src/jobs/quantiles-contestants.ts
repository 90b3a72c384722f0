import { DDSketch } from "@datadog/sketches-js";
import { QuantileSketch } from "@pds/quantiles";
import { build, decodeFromCompressedBase64, encodeIntoCompressedBase64, type Histogram } from "hdr-histogram-js";
import { TDigest } from "tdigest";

/** A summary of some values, whichever library made it. */
export interface Summary {
  quantile(q: number): number;
  savedBytes(): number;
}

export interface Contestant {
  name: string;
  /** Adds the values one by one, and leaves no work undone. */
  summarize(values: readonly number[]): Summary;
  /** Summarizes each part, saves and opens it where the library can, and merges them all. */
  merge(parts: readonly (readonly number[])[]): Summary;
  /** It takes no negative values, and none past 2^53 of its units. */
  isBounded?: boolean;
}

interface Library<T> {
  fill(values: readonly number[]): T;
  mergeSaved(into: T, part: T): void;
  read(sketch: T): Summary;
}

function contestant<T>(name: string, { fill, mergeSaved, read }: Library<T>): Contestant {
  return {
    name,
    summarize: (values) => read(fill(values)),
    merge(parts) {
      const merged = fill([]);
      for (const part of parts) mergeSaved(merged, fill(part));
      return read(merged);
    },
  };
}

export const OURS = contestant("QuantileSketch", {
  fill(values) {
    const sketch = new QuantileSketch();
    for (let i = 0; i < values.length; i++) sketch.add(values[i]);
    return sketch;
  },
  mergeSaved: (into, part) => into.merge(QuantileSketch.fromBytes(part.toBytes())),
  read: (sketch) => ({ quantile: (q) => sketch.quantile(q) ?? NaN, savedBytes: () => sketch.toBytes().length }),
});

const MILLION = 1e6;

/** In whole millionths, since a product such as 0.07 x 100 rounds past its whole number. */
function nearestRank(q: number, count: number): number {
  return Math.ceil((Math.round(q * MILLION) * count) / MILLION);
}

export const SORTED_ARRAY: Contestant = {
  name: "a sorted Float64Array",
  summarize(values) {
    const sorted = new Float64Array(values).sort();
    return {
      quantile: (q) => sorted[Math.max(0, nearestRank(q, sorted.length) - 1)],
      savedBytes: () => sorted.byteLength,
    };
  },
  merge: (parts) => SORTED_ARRAY.summarize(parts.flat()),
};

/** Saving it takes protobufjs, which it does not install. So it is merged unsaved, and its size is that of its packed counts. */
export const DATADOG = contestant("@datadog/sketches-js", {
  fill(values) {
    const sketch = new DDSketch({ relativeAccuracy: 0.01 });
    for (let i = 0; i < values.length; i++) sketch.accept(values[i]);
    return sketch;
  },
  mergeSaved: (into, part) => into.merge(part),
  read: (sketch) => ({
    quantile: (q) => sketch.getValueAtQuantile(q),
    savedBytes: () => 8 * (sketch.store.length() + sketch.negativeStore.length()),
  }),
});

/** It counts whole numbers, so it gets thousandths. Two digits are its nearest to 1%. */
const HDR_UNITS = 1000;

const HDR = contestant<Histogram>("hdr-histogram-js", {
  fill(values) {
    const histogram = build({ numberOfSignificantValueDigits: 2 });
    for (let i = 0; i < values.length; i++) histogram.recordValue(Math.round(HDR_UNITS * values[i]));
    return histogram;
  },
  mergeSaved: (into, part) => into.add(decodeFromCompressedBase64(encodeIntoCompressedBase64(part))),
  read: (histogram) => ({
    quantile: (q) => histogram.getValueAtPercentile(100 * q) / HDR_UNITS,
    savedBytes: () => Buffer.from(encodeIntoCompressedBase64(histogram), "base64").length,
  }),
});

/** It has no saved form or merge of its own. Its centroids stand in, at two doubles each. */
const TDIGEST = contestant("tdigest", {
  fill(values) {
    const digest = new TDigest();
    for (let i = 0; i < values.length; i++) digest.push(values[i]);
    return digest;
  },
  mergeSaved: (into, part) => into.push_centroid(part.toArray()),
  read: (digest) => ({ quantile: (q) => digest.percentile(q), savedBytes: () => 16 * digest.toArray().length }),
});

export const PEERS: readonly Contestant[] = [DATADOG, { ...HDR, isBounded: true }, TDIGEST, SORTED_ARRAY];
