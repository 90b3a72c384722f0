import { type Engine, MAX_TEXT_LENGTH } from "./engine";
import type { HashSink } from "./hasher";
import { normalizeItem } from "./item";

/** Enough to spread the cost of a kernel call, few enough that the joined text dies young. */
const TEXTS_PER_BATCH = 512;

/** Gathers texts to hash them together. They wait here, not in the kernel, because the caller's iterator may itself hash. */
export class Batch {
  private readonly engine: Engine;
  private readonly seedLow: number;
  private readonly seedHigh: number;
  private readonly sink: HashSink;
  /** Appending and flattening once is 6 ns an item faster than Array.prototype.join. */
  private joined = "";
  private readonly lengths: number[] = [];
  private count = 0;
  private flushed = 0;

  constructor(engine: Engine, seedLow: number, seedHigh: number, sink: HashSink) {
    this.engine = engine;
    this.seedLow = seedLow;
    this.seedHigh = seedHigh;
    this.sink = sink;
  }

  add(item: unknown): void {
    const data = typeof item === "string" ? item : normalizeItem(item, this.flushed + this.count);
    if (typeof data === "string" && data.length <= MAX_TEXT_LENGTH) {
      if (this.count === TEXTS_PER_BATCH || this.joined.length + data.length > MAX_TEXT_LENGTH) this.flush();
      this.joined += data;
      this.lengths[this.count++] = data.length;
    } else {
      // Bytes cannot wait: an iterator may yield the same buffer again with other contents.
      this.flush();
      this.flushed++;
      this.sink(this.engine.hashItem(data, this.seedLow, this.seedHigh), 1);
    }
  }

  flush(): void {
    const { count } = this;
    if (count === 0) return;
    this.engine.hashJoined(this.joined, this.lengths, count, this.seedLow, this.seedHigh);
    this.joined = "";
    this.count = 0;
    this.flushed += count;
    this.sink(this.engine.hashes, count);
  }
}
