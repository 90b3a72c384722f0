import { HyperLogLog } from "@pds/hyperloglog";
import { doubled } from "@pds/input";
import { checkHeap, SKETCHES_PER_CHECK } from "./heap";
import { PendingHashes } from "./pending";

/** A sketch takes hashes through its internal `state`. */
export function addHashes(sketch: HyperLogLog, hashes: Int32Array, count: number): void {
  sketch.state.addHashes(hashes, count);
}

/** What a sketch's objects take, besides its registers. */
const SKETCH_BYTES = 200;

/** A sketch for each group. One that has had only a single item is just that item's hash: 8 bytes. */
export class Sketches {
  /** Roughly what the sketches take, as of the last `flush`. */
  bytes = 0;
  private readonly precision: number;
  private readonly sketches: (HyperLogLog | undefined)[] = [];
  private readonly pending: PendingHashes;
  private firstHashes = new Int32Array(2048);
  private updates = 0;

  constructor(precision: number) {
    this.precision = precision;
    this.pending = new PendingHashes(precision);
  }

  /** Groups are numbered in the order in which they first come. */
  add(group: number, low: number, high: number): void {
    if (group === this.sketches.length) {
      if (2 * group === this.firstHashes.length) this.firstHashes = doubled(this.firstHashes);
      this.firstHashes[2 * group] = low;
      this.firstHashes[2 * group + 1] = high;
      this.sketches.push(undefined);
    } else if (this.firstHashes[2 * group] !== low || this.firstHashes[2 * group + 1] !== high) {
      this.pending.push(group, low, high);
      if (this.pending.isFull) this.flush();
    }
  }

  flush(): void {
    this.pending.drain(this.sketches.length, (group, hashes) => {
      if (++this.updates % SKETCHES_PER_CHECK === 0)
        checkHeap(`${this.sketches.length} groups`, "fewer groups or a lower --precision");
      const sketch = this.of(group);
      this.bytes += this.sketches[group] ? -sketch.state.byteLength : SKETCH_BYTES;
      this.sketches[group] = sketch;
      addHashes(sketch, hashes, hashes.length / 2);
      this.bytes += sketch.state.byteLength;
    });
  }

  /** As of the last `flush`. */
  of(group: number): HyperLogLog {
    const known = this.sketches[group];
    if (known) return known;
    const sketch = new HyperLogLog({ precision: this.precision });
    addHashes(sketch, this.firstHashes.subarray(2 * group), 1);
    return sketch;
  }
}
