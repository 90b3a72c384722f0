/*
 * Finds rows that other sources had in another order: a file that was sorted or filtered.
 *
 * Unrelated files share single rows, so these count only if, by the samples, one side has all of the other's rows.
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

/** Rows that repeat within a file, or that differ only in their time, may well be in an unrelated one too. */
function tellingOne(trail: Trail, shared: readonly Shared[]): number | undefined {
  const single = shared.filter(({ isRepeated }) => !isRepeated);
  const gists = new Set(single.map(({ position }) => trail.gistAt(position)));
  return gists.size >= TELLING_ROWS && 2 * gists.size > shared.length ? single[0].position : undefined;
}

/** The position of a row, from `start` on, that one of the sources in `days` had. */
export function findInAnyOrder(trail: Trail, start: number, days: Days): number | undefined {
  const traces = [...days.values()].flat();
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
  const amongTheirs = hasOwnRows ? undefined : tellingOne(trail, expected);
  if (amongTheirs !== undefined) return amongTheirs;

  const bySource = new Map<string, (Shared | undefined)[]>();
  for (const { origin, sample } of traces) {
    const rows = bySource.get(origin) ?? [];
    bySource.set(origin, rows);
    for (const [, hash] of sample) rows.push(shared.get(hash));
  }
  for (const rows of bySource.values()) {
    const amongOurs = rows.every((row) => row !== undefined) ? tellingOne(trail, rows) : undefined;
    if (amongOurs !== undefined) return amongOurs;
  }
  return undefined;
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
