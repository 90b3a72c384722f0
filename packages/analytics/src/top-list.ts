import type { TopK } from "@pds/frequency";

/** Past this, the texts would take more memory than the sketch does. */
const MOST_WAITING = 500;

/** The heap that a text takes besides its characters, and that the objects around a sketch's counts do. */
const TEXT_BYTES = 40;
const SKETCH_BYTES = 2000;

/** A sketch keeps the texts of three items for each that it lists. */
const BYTES_PER_LISTED = 200;

/** Items on their way into a `TopK`. That takes 50 KB from its first item, and most keys get only a few between flushes. */
export class TopList {
  private readonly emptyTop: () => TopK;
  private top: TopK | undefined;
  /** Empty once there is a sketch. */
  private waiting: string[] = [];
  private waitingBytes = 0;

  constructor(emptyTop: () => TopK, top?: TopK) {
    this.emptyTop = emptyTop;
    this.top = top;
  }

  get total(): number {
    return this.top?.total ?? this.waiting.length;
  }

  get heapBytes(): number {
    const { top } = this;
    return top ? SKETCH_BYTES + BYTES_PER_LISTED * top.k + top.byteLength : 100 + this.waitingBytes;
  }

  /** True if that may have changed `heapBytes`. */
  add(text: string): boolean {
    if (this.top) {
      this.top.add(text);
      return false;
    }
    this.waiting.push(text);
    this.waitingBytes += TEXT_BYTES + 2 * text.length;
    if (this.waiting.length > MOST_WAITING) this.toTopK();
    return true;
  }

  merge(other: TopList): void {
    if (other.top) this.toTopK().merge(other.top);
    for (const text of other.waiting) this.add(text);
  }

  /** It leaves the list as small as it was. */
  toBytes(): Uint8Array {
    return (this.top ?? this.built()).toBytes();
  }

  toTopK(): TopK {
    this.top ??= this.built();
    this.waiting = [];
    return this.top;
  }

  private built(): TopK {
    const top = this.emptyTop();
    top.addAll(this.waiting);
    return top;
  }
}
