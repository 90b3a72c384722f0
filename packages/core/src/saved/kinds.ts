/** The id of each kind of saved structure. Ids are part of the format: never change or reuse one. */
export const KIND_IDS = {
  HyperLogLog: 1,
  BloomFilter: 2,
  ScalableBloomFilter: 3,
  WindowedBloomFilter: 4,
  SeenHistory: 5,
  CuckooFilter: 6,
  RibbonFilter: 7,
  CountMinSketch: 8,
  TopK: 9,
  QuantileSketch: 10,
  MinHash: 11,
  /** A SeenHistory that holds merged generations or unseen items. */
  SeenHistory2: 12,
  ThetaSketch: 13,
  /** A counter's stored sum, percentiles or top list, with the ledger of its writers. */
  CounterValue: 14,
  /** A WindowedBloomFilter with `renew: false`. */
  WindowedBloomFilter2: 15,
  /** One article or band of a StoryIndex. */
  StoryRecord: 16,
} as const;

export type Kind = keyof typeof KIND_IDS;
