/*
 * Finds rows that another source had in the same order: a file that was cut or joined.
 *
 * Two servers' logs can share hundreds of health checks in a row, so a shared run alone shows nothing. It counts if its
 * rows are varied, or if the two sources agree wherever they would overlap, as far as one of them goes.
 */
import { marksOf, type Trace } from "./traces";
import { LONG_RUN, type Mark, SHORT_RUN, type Trail } from "./trail";

/** More than the kinds of line that a site's monitors write. */
export const VARIED_GISTS = 16;

/** Fewer different rows than these come in the same order by chance, in a table with few values. */
const ROWS_IN_SHORT_RUN = 6;
const ROWS_IN_LONG_RUN = 3;

interface Other {
  readonly marks: Mark[];
  /** The shifts at which it has been seen to differ. */
  readonly refuted: Set<number>;
}

/** True if all the rows between the marks that the trail reaches are the same, with `mark` at `position`. */
function agrees(trail: Trail, { marks }: Other, mark: Mark, position: number): boolean {
  const shift = position - mark[0];
  // The overlap would have begun in an earlier stretch, which showed none.
  if (trail.start > 0 && shift <= trail.start) return false;
  const excess = (trail.sumAt(position) - mark[2]) | 0;
  if (shift >= 0 && trail.sumAt(shift - 1) !== excess) return false;
  return marks.every(([theirs, , sum, shortRun, longRun]) => {
    const ours = theirs + shift;
    if (ours < 0 || ours >= trail.end) return true;
    const shared = Math.min(ours, theirs) + 1;
    if (shared >= SHORT_RUN && trail.shortRunAt(ours) !== shortRun) return false;
    if (shared >= LONG_RUN && trail.longRunAt(ours) !== longRun) return false;
    return ((trail.sumAt(ours) - sum) | 0) === excess;
  });
}

function isOverlap(trail: Trail, other: Other, mark: Mark, position: number): boolean {
  const [theirs, hash, , , longRun] = mark;
  if (hash !== trail.hashAt(position)) return false;
  const isLong = Math.min(position, theirs) + 1 >= LONG_RUN;
  if (isLong && longRun !== trail.longRunAt(position)) return false;
  const long = isLong ? trail.varietyAt(position, LONG_RUN) : { rows: 0, gists: 0 };
  if (long.gists >= VARIED_GISTS) return true;
  if (other.refuted.has(position - theirs)) return false;
  if (long.rows < ROWS_IN_LONG_RUN && trail.varietyAt(position, SHORT_RUN).rows < ROWS_IN_SHORT_RUN) return false;
  if (agrees(trail, other, mark, position)) return true;
  other.refuted.add(position - theirs);
  return false;
}

/** The position of a row, from `start` on, that one of the traces' sources had. */
export function findInSameOrder(trail: Trail, start: number, traces: readonly Trace[]): number | undefined {
  const others = new Map<string, Other>();
  const byRun = new Map<number, { other: Other; mark: Mark }[]>();
  for (const trace of traces) {
    const other = others.get(trace.origin) ?? { marks: [], refuted: new Set() };
    others.set(trace.origin, other);
    for (const mark of marksOf(trace)) {
      other.marks.push(mark);
      const [position, , , shortRun] = mark;
      if (position + 1 >= SHORT_RUN) byRun.set(shortRun, [...(byRun.get(shortRun) ?? []), { other, mark }]);
    }
  }
  // Asking the map about every row would take as long as all the rest.
  const mayBeKnown = new Uint8Array(2 ** 16);
  for (const shortRun of byRun.keys()) mayBeKnown[shortRun >>> 16] = 1;
  for (let position = Math.max(start, SHORT_RUN - 1); position < trail.end; position++) {
    const shortRun = trail.shortRunAt(position);
    // One row many times over shows nothing, and would match at every position.
    if (!mayBeKnown[shortRun >>> 16] || shortRun === trail.shortRunAt(position - 1)) continue;
    for (const { other, mark } of byRun.get(shortRun) ?? []) {
      if (isOverlap(trail, other, mark, position)) return position;
    }
  }
  return undefined;
}
