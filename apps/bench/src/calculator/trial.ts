// Fills a real Bloom filter in the reader's browser, and counts its mistakes.
import { BloomFilter, errorRateAt } from "@pds/bloom";
import { countOf, formatCount, formatMemory, formatPercent } from "../printing/units";
import { FEWEST_TELLING, type Size } from "../sizing/size";

/** At the lowest rate, this many items take 15 MB. */
const LARGEST_TRIAL = 2_000_000;
const QUERIES = 2_000_000;
const BATCH = 100_000;

export const trialCapacity = ({ items }: Size): number => Math.min(items, LARGEST_TRIAL);

/** The integers from `first` up to `end`. The page can respond between batches. */
async function* batchesOf(first: number, end: number, signal: AbortSignal): AsyncIterable<Uint32Array> {
  for (let start = first; start < end; start += BATCH) {
    await new Promise((resolve) => setTimeout(resolve));
    signal.throwIfAborted();
    yield new Uint32Array(Math.min(BATCH, end - start)).map((_, i) => start + i);
  }
}

function caveatOf(capacity: number, expectedMistakes: number): string {
  if (expectedMistakes < FEWEST_TELLING) return " So low a rate takes more queries than these to measure.";
  return capacity < 1000 ? " The plan is a mean, and one small filter can fall well to either side." : "";
}

/** Gives the result in words. */
export async function runTrial(size: Size, signal: AbortSignal): Promise<string> {
  const capacity = trialCapacity(size);
  const options = { capacity, errorRate: size.errorRate };
  const filter = new BloomFilter(options);
  for await (const ids of batchesOf(0, capacity, signal)) filter.addAll(ids);
  let mistakes = 0;
  for await (const ids of batchesOf(capacity, capacity + QUERIES, signal)) {
    mistakes += filter.hasEach(ids).filter(Boolean).length;
  }
  const planned = errorRateAt(options, capacity);
  return (
    `Measured ${formatPercent(mistakes / QUERIES)}, planned ${formatPercent(planned)}. ` +
    `A filter of ${countOf(capacity, "item")}, in ${formatMemory(filter.byteLength)}, ` +
    `mistook ${formatCount(mistakes)} of ${formatCount(QUERIES)} others for its own.` +
    caveatOf(capacity, planned * QUERIES)
  );
}
