import { type ByteText, locate, type RowBatch } from "@pds/input";
import { QuantileSketch } from "@pds/quantiles";
import { Groups } from "./groups";
import { BatchHasher } from "./hashes";
import { checkHeap, SKETCHES_PER_CHECK } from "./heap";

/** One row of the output. */
export interface Distribution {
  values: ByteText[];
  sketch: QuantileSketch;
}

/** A sketch for each combination of the --by columns. */
export class Distributions {
  private readonly valueCount: number;
  private readonly groups = new Groups();
  private readonly nameHasher = new BatchHasher();
  private readonly sketches: QuantileSketch[] = [];

  /** `valueCount` is the number of --by columns. */
  constructor(valueCount: number) {
    this.valueCount = valueCount;
  }

  /** The number of each row's group. */
  groupsOf(batch: RowBatch): Int32Array {
    const { groups, sketches } = this;
    const { bytes, ends } = batch.groups;
    const nameHashes = this.nameHasher.hash(batch.groups);
    const numbers = new Int32Array(batch.count);
    let row = 0;
    try {
      for (let start = 0; row < batch.count; start = ends[row++]) {
        numbers[row] = groups.numberOf(bytes, start, ends[row], nameHashes[2 * row], 0);
        if (numbers[row] < sketches.length) continue;
        if (sketches.push(new QuantileSketch()) % SKETCHES_PER_CHECK === 0)
          checkHeap(`${sketches.length} groups`, "fewer groups");
      }
    } catch (error) {
      throw locate(error, batch.source.path, batch.lines[row]);
    }
    return numbers;
  }

  add(group: number, value: number): void {
    this.sketches[group].add(value);
  }

  /** By the values' bytes. */
  *sorted(): Iterable<Distribution> {
    const { groups } = this;
    const order = Int32Array.from({ length: groups.count }, (_, group) => group);
    for (const group of order.sort((a, b) => groups.compareNames(a, b))) {
      yield { values: groups.valuesOf(group, this.valueCount), sketch: this.sketches[group] };
    }
  }
}
