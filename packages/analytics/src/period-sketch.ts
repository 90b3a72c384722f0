/** One row of a series of sketches. */
export interface PeriodSketch<T> {
  /** The period's label, such as `2026-10-08`. */
  period: string;
  /** Your own, and empty if the period is. */
  sketch: T;
}

export function periodSketch<T>(period: string, sketch: T): PeriodSketch<T> {
  return { period, sketch };
}
