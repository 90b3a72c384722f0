/*
 * Finds rows that other sources had in another order: a file that was sorted or filtered.
 *
 * Unrelated files share single rows. So these count only if two of three things hold: by the samples one side has all of
 * the other's rows, the rows are varied, and their times have seconds.
 */
import type { Days, Trace } from "./traces";
import { SHORT_RUN, type Trail } from "./trail";

/** Files that share half their rows pass for one with a chance of 2 to the minus this. */
const TELLING_ROWS = 16;

/** A row that another source has sampled. */
interface Shared {
  readonly position: number;
  isRepeated: boolean;
}

/** The sampled rows that a file shares with other sources. */
interface Sharing {
  readonly rows: readonly Shared[];
  /** True if they are all that one side has. */
  readonly isNested: boolean;
}

/** The position of a row, from `start` on, that one of the sources in `days` had, by at least this many signs of three. */
export function findInAnyOrder(trail: Trail, start: number, days: Days, signs: 2 | 3): number | undefined {
  for (const { rows, isNested } of sharingsOf(trail, start, days)) {
    // Rows that repeat within a file may well be in an unrelated one too.
    const single = rows.filter(({ isRepeated }) => !isRepeated);
    if (single.length < TELLING_ROWS) continue;
    // Rows that differ only in their time, as health checks do, have one gist.
    const gists = new Set(single.map(({ position }) => trail.gistAt(position)));
    const isVaried = gists.size >= TELLING_ROWS && 2 * gists.size > rows.length;
    const shown = [isNested, isVaried, trail.hasSeconds].filter(Boolean);
    if (shown.length >= signs) return single[0].position;
  }
  return undefined;
}

/** With all the sources together, and then with each one whose whole sample is among these rows. */
function* sharingsOf(trail: Trail, start: number, days: Days): Iterable<Sharing> {
  const traces = [...days.values()].flat();
  if (traces.length === 0) return;
  const sampled = new Set(traces.flatMap(({ sample }) => sample.map(([, hash]) => hash)));
  const repeated = new Set(traces.flatMap((trace) => trace.repeated));
  const highest = traces.reduce((most, { limit }) => Math.max(most, limit), 0);
  const lowestOf = (ofDay: readonly Trace[]): number =>
    ofDay.reduce((least, { limit }) => Math.min(least, limit), highest);
  const limits = new Map([...days].map(([day, ofDay]) => [day, ofDay.length > 0 ? lowestOf(ofDay) : 0]));
  const shared = new Map<number, Shared>();
  /** The shared rows that would have been sampled whichever source had them. */
  const expected: Shared[] = [];
  let hasOwnRows = false;
  for (let position = start; position < trail.end; position++) {
    const hash = trail.hashAt(position);
    if (hash >>> 0 >= highest) continue;
    const isExpected = hash >>> 0 < (limits.get(trail.dayAt(position)) ?? 0);
    const earlier = shared.get(hash);
    if (earlier) earlier.isRepeated = true;
    else if (sampled.has(hash)) {
      const row = { position, isRepeated: repeated.has(hash) };
      shared.set(hash, row);
      if (isExpected) expected.push(row);
    } else hasOwnRows ||= isExpected;
  }
  yield { rows: expected, isNested: !hasOwnRows };

  const bySource = new Map<string, (Shared | undefined)[]>();
  for (const { origin, sample } of traces) {
    const rows = bySource.get(origin) ?? [];
    bySource.set(origin, rows);
    for (const [, hash] of sample) rows.push(shared.get(hash));
  }
  for (const rows of bySource.values()) {
    if (rows.every((row) => row !== undefined)) yield { rows, isNested: true };
  }
}

/** True if a source that has ended here has just the rows that another had, however alike they are. */
export function isReordering(trail: Trail, traces: readonly Trace[]): boolean {
  const last = trail.end - 1;
  const endsAlike = ({ edges }: Trace): boolean =>
    edges.some(([position, , sum]) => position === last && sum === trail.sumAt(last));
  // Tables with few values, and little else than a date, can have the same rows by chance.
  const length = Math.min(trail.end - trail.start, 256);
  return traces.some(endsAlike) && trail.varietyAt(last, length).rows >= SHORT_RUN;
}
