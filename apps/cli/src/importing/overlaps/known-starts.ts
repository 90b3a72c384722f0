import type { Row } from "../rows";
import type { OverlapGuard } from "./guard";
import { VARIED_GISTS } from "./same-order";
import { marksOf } from "./traces";
import { dayOf, type Mark } from "./trail";

/** A source's start is compared over this many rows, where both sides have them. */
export const COMPARED_ROWS = 256;

/** A shorter source, or one that says less, may be inside another by chance. */
const FEWEST_GISTS = 4;

/** The first rows of the sources that the counters have had, on the days of the rows that it has been shown. */
export class KnownStarts {
  private readonly guard: OverlapGuard;
  private readonly days = new Set<number>();
  private readonly originsByHash = new Map<number, Set<string>>();
  /** By the high half of a hash. It spares nearly every row the map. */
  private readonly mayStart = new Uint8Array(2 ** 16);
  private readonly marksByOrigin = new Map<string, Mark[]>();

  constructor(guard: OverlapGuard) {
    this.guard = guard;
  }

  async learnDaysOf(rows: readonly Row[]): Promise<void> {
    const days: number[] = [];
    let previous: number | undefined;
    for (const { time } of rows) {
      const day = dayOf(time);
      if (day !== previous && !this.days.has(day)) {
        this.days.add(day);
        days.push(day);
      }
      previous = day;
    }
    if (days.length === 0) return;
    for (const trace of await this.guard.tracesOn(days)) {
      const { origin } = trace;
      const marks = marksOf(trace).filter(([position]) => position < COMPARED_ROWS);
      this.marksByOrigin.set(origin, [...(this.marksByOrigin.get(origin) ?? []), ...marks]);
      const hash = marks.find(([position]) => position === 0)?.[1];
      if (hash === undefined) continue;
      this.originsByHash.set(hash, (this.originsByHash.get(hash) ?? new Set()).add(origin));
      this.mayStart[hash >>> 16] = 1;
    }
  }

  /** The first of the rows from `start` to `end` at which a source surely starts. */
  find(rows: readonly Row[], start: number, end: number): { index: number; origin: string } | undefined {
    const { mayStart } = this;
    for (let index = start; index < end; index++) {
      const origin = mayStart[rows[index].hash >>> 16] ? this.originAt(rows, index) : undefined;
      if (origin !== undefined) return { index, origin };
    }
    return undefined;
  }

  private originAt(rows: readonly Row[], index: number): string | undefined {
    const origins = this.originsByHash.get(rows[index].hash);
    if (!origins) return undefined;
    const following = rows.slice(index, index + COMPARED_ROWS);
    const sums: number[] = [];
    for (const { hash } of following) sums.push(((sums.at(-1) ?? 0) + hash) | 0);
    return [...origins].find((origin) => {
      const marks = this.marksByOrigin.get(origin) ?? [];
      if (!marks.every(([position, , sum]) => sums[position] === sum)) return false;
      const length = marks.reduce((most, [position]) => Math.max(most, position + 1), 0);
      const gists = new Set(following.slice(0, length).map(({ gist }) => gist)).size;
      return gists >= VARIED_GISTS || (gists >= FEWEST_GISTS && 2 * gists > length);
    });
  }
}
