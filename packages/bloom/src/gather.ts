import type { HashSink } from "@pds/hash/internal";

/** Runs `produce`, and passes its hashes to `sink` at least `batchSize` at a time, then the rest, even after an error. */
export function gather(produce: (sink: HashSink) => void, batchSize: number, sink: HashSink): void {
  let kept = new Int32Array(0);
  let total = 0;
  const flush = (): void => {
    const ready = total;
    total = 0;
    if (ready > 0) sink(kept, ready);
  };
  try {
    produce((hashes, count) => {
      if (2 * (total + count) > kept.length) {
        const smaller = kept;
        kept = new Int32Array(4 * (total + count));
        kept.set(smaller);
      }
      kept.set(hashes.subarray(0, 2 * count), 2 * total);
      total += count;
      if (total >= batchSize) flush();
    });
  } finally {
    flush();
  }
}
