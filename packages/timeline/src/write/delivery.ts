import type { Change } from "@pds/storage";
import { onDiscard } from "@pds/storage/internal";
import type { Archive } from "../store/archive";
import type { Ledger } from "../store/ledger";

/**
 * One sealed sketch on its way to one key, through however many tries. A writer has at most one for each key at a time,
 * and numbers them upwards, so its last number in the key's ledger tells which have arrived.
 */
export class Delivery {
  /** Fixed, though the catalogue may come to spell the zone another way. */
  readonly key: string;
  /** Once it is written or given up, a try that the store runs late does nothing. */
  isOver = false;
  /** True if the last try could not tell whether an earlier one had arrived, and so wrote nothing. */
  isInDoubt = false;
  private readonly writer: bigint;
  private readonly sequence: number;
  /**
   * For each try whose result may have been stored, the key's count of writes that it was made from. If this has arrived
   * or ever does, it is as a later write than one of them.
   */
  private readonly doubtsFrom = new Map<Change["apply"], number>();
  /** The least such count of the tries that have ended. No other matters, and an outage may bring thousands. */
  private endedDoubtsFrom = Infinity;

  constructor(key: string, writer: bigint, sequence: number) {
    this.key = key;
    this.writer = writer;
    this.sequence = sequence;
  }

  fateIn(ledger: Ledger): "arrived" | "missing" | "unknown" {
    const mark = ledger.marks.get(this.writer);
    if (mark) return mark.sequence >= this.sequence ? "arrived" : "missing";
    return ledger.forgotten > this.earliestDoubt ? "unknown" : "missing";
  }

  /** One try: what adds `sketch` to the key unless it may be there already. However often it runs, that happens once. */
  applying<Sketch>(archive: Archive<Sketch>, sketch: Sketch): Change["apply"] {
    if (archive.kind.isIdempotent) return archive.merging(this.key, sketch);
    this.endedDoubtsFrom = this.earliestDoubt;
    this.doubtsFrom.clear();
    const apply: Change["apply"] = (current) => {
      if (this.isOver) return undefined;
      const ledger = archive.ledgerOf(this.key, current);
      const fate = this.fateIn(ledger);
      this.isInDoubt = fate === "unknown";
      if (fate !== "missing") return undefined;
      const merged = archive.encodeMerged(this.key, current, sketch);
      this.doubtsFrom.set(apply, ledger.writes);
      ledger.mark(this.writer, this.sequence);
      return ledger.around(merged);
    };
    // Losing a race is no cause for doubt, however many others then write.
    onDiscard(apply, () => this.doubtsFrom.delete(apply));
    return apply;
  }

  private get earliestDoubt(): number {
    return Math.min(this.endedDoubtsFrom, ...this.doubtsFrom.values());
  }
}
