import type { SketchKind } from "../sketch-kind";

/**
 * The union of the last few sketches. Nothing can be taken out of a sketch again, so the window is kept as two parts:
 * newer sketches with their running union, and older ones, each merged with all that follow it. A step costs about three
 * merges, however long the window is, and no union gets a sketch twice.
 */
export class RollingUnion<Sketch> {
  private readonly kind: SketchKind<Sketch>;
  private readonly size: number;
  /** The oldest is last. */
  private older: Sketch[] = [];
  private newer: Sketch[] = [];
  private newerUnion: Sketch;

  constructor(kind: SketchKind<Sketch>, size: number) {
    this.kind = kind;
    this.size = size;
    this.newerUnion = kind.empty();
  }

  /** Takes `sketch` for its own. Once the window is full, it returns its union, to keep, and lets the oldest go. */
  push(sketch: Sketch): Sketch | undefined {
    if (this.size === 1) return sketch;
    const { kind } = this;
    this.newer.push(sketch);
    kind.merge(this.newerUnion, sketch);
    if (this.older.length + this.newer.length < this.size) return undefined;
    const oldest = this.older.pop();
    if (oldest !== undefined) {
      kind.merge(oldest, this.newerUnion);
      return oldest;
    }
    const union = this.newerUnion;
    this.older = this.newer.slice(1).reverse();
    for (let i = 1; i < this.older.length; i++) kind.merge(this.older[i], this.older[i - 1]);
    this.newer = [];
    this.newerUnion = kind.empty();
    return union;
  }
}
