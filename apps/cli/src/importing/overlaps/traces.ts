// What a counter remembers of the rows that it has had from each source on each day. docs/formats/analytics.md specifies it.
import { LONG_RUN, type Mark, SHORT_RUN, type Trail } from "./trail";

/** One source's rows of one day. */
export interface Trace {
  /** The part of the source's name that its first row gave. */
  readonly origin: string;
  /** The source's first rows, and the day's last row in each stretch. In order of position. */
  readonly edges: readonly Mark[];
  /** The sample has the first of the rows with each hash that is below this, unsigned. */
  readonly limit: number;
  /** In order of unsigned hash. */
  readonly sample: readonly Mark[];
  /** The hashes in the sample that more than one row had. */
  readonly repeated: readonly number[];
}

/** The traces of each day, by its number since 1970. */
export type Days = ReadonlyMap<number, readonly Trace[]>;

/** They let a source be recognised from its start, where it is joined to another. */
const FIRST_EDGES = [0, SHORT_RUN - 1, LONG_RUN - 1, 255];

/** A trace keeps this many of its earliest edges, and of its latest. Those are where earlier copies of a log ended. */
const EARLIEST_EDGES = 6;
const LATEST_EDGES = 10;

/** One row in 128 is sampled, or more if that would give a stretch too few. */
const USUAL_LIMIT = 2 ** 32 / 128;
const FEWEST_SAMPLED = 64;

const MOST_SAMPLED_OF_SOURCE = 256;
const MOST_SAMPLED_OF_DAY = 2048;

export function marksOf({ edges, sample }: Trace): Mark[] {
  return [...edges, ...sample];
}

function withSample(trace: Trace, most: number): Trace {
  const limit = trace.sample.length > most ? Math.min(trace.limit, trace.sample[most][1] >>> 0) : trace.limit;
  const isKept = (hash: number): boolean => hash >>> 0 < limit;
  const sample = trace.sample.filter(([, hash]) => isKept(hash));
  return { ...trace, limit, sample, repeated: trace.repeated.filter(isKept) };
}

/** Its marks may be in any order, and the same row may come twice. */
function tidied({ origin, edges, limit, sample, repeated }: Trace): Trace {
  const byPosition = (a: Mark, b: Mark): number => a[0] - b[0];
  const distinctEdges = [...new Map(edges.map((mark) => [mark[0], mark])).values()].sort(byPosition);
  distinctEdges.splice(EARLIEST_EDGES, distinctEdges.length - EARLIEST_EDGES - LATEST_EDGES);
  const firsts: Mark[] = [];
  const repeats = new Set(repeated);
  for (const mark of [...sample].sort((a, b) => (a[1] >>> 0) - (b[1] >>> 0) || byPosition(a, b))) {
    const previous = firsts.at(-1);
    if (previous?.[1] !== mark[1]) firsts.push(mark);
    else if (previous[0] !== mark[0]) repeats.add(mark[1]);
  }
  return { origin, edges: distinctEdges, limit, sample: firsts, repeated: [...repeats] };
}

/** The traces of the rows from `start` to `end`, by day. */
export function tracesOf(trail: Trail, origin: string, start: number, end: number): Map<number, Trace> {
  const limit = Math.min(2 ** 32, Math.max(USUAL_LIMIT, Math.floor((2 ** 32 * FEWEST_SAMPLED) / (end - start))));
  const days = new Map<number, { edges: Mark[]; sample: Mark[]; last: number }>();
  let day: number | undefined;
  let found = { edges: [] as Mark[], sample: [] as Mark[], last: 0 };
  for (let position = start; position < end; position++) {
    if (trail.dayAt(position) !== day) {
      day = trail.dayAt(position);
      found = days.get(day) ?? { edges: [], sample: [], last: 0 };
      days.set(day, found);
    }
    found.last = position;
    if (position < 256 && FIRST_EDGES.includes(position)) found.edges.push(trail.markAt(position));
    if (trail.hashAt(position) >>> 0 < limit) found.sample.push(trail.markAt(position));
  }
  const traces = new Map<number, Trace>();
  for (const [day, { edges, sample, last }] of days) {
    traces.set(day, { origin, edges: [...edges, trail.markAt(last)], limit, sample, repeated: [] });
  }
  return traces;
}

/** A day's traces with more of one source's rows. The more sources it has, the smaller each one's sample. */
export function withTrace(traces: readonly Trace[], added: Trace): Trace[] {
  const earlier = traces.find(({ origin }) => origin === added.origin) ?? added;
  const own = tidied({
    origin: added.origin,
    edges: [...earlier.edges, ...added.edges],
    limit: Math.min(earlier.limit, added.limit),
    sample: [...earlier.sample, ...added.sample],
    repeated: earlier.repeated,
  });
  const all = [...traces.filter((trace) => trace !== earlier), own];
  const most = Math.min(MOST_SAMPLED_OF_SOURCE, Math.floor(MOST_SAMPLED_OF_DAY / all.length));
  return all.map((trace) => withSample(trace, most));
}
