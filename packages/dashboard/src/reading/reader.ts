import { FIGURES, figuresOf } from "@pds/analytics/internal";
import { MINUTE, PERS, type Per, type Period } from "@pds/calendar";
import type { Keys, Timeline } from "@pds/timeline";
import type { Ends, Figures } from "../api";
import type { Reading, Terms } from "./memo";
import type { StoredCounter } from "./stored-counter";

/** A key's or an item's row takes about this much heap, besides its name. */
const ROW_BYTES = 160;

/** The most rows that a ranking holds. */
export const MOST_RANKED = 100_000;

/** The page asks for minutes every ten seconds. */
const OPEN_MINUTE_KEPT = 5000;

/** Listing keys takes about a fifth as long as reading them, and is to be kept as long as what is read. */
const LISTING_WORTH = 5;

/** What a request says of how to read for it. */
export interface Asker {
  /** Nothing that was read earlier is to be used. */
  readonly wantsFresh: boolean;
  readonly signal: AbortSignal;
}

export interface Ranked {
  readonly text: string;
  readonly figures: Figures;
}

/** The sketch of a stretch of stored periods. It is shared, so nobody may change it. */
export interface Piece {
  readonly start: number;
  readonly sketch: unknown;
}

const RANKING_TERMS: Terms<Ranked[]> = {
  sizeOf: (rows) => rows.reduce((bytes, { text }) => bytes + ROW_BYTES + 2 * text.length, 0),
};

function scoreBy(figure: string): (row: Ranked) => number {
  return ({ figures }) => figures[figure] ?? 0;
}

export function endsOf(periods: readonly Period[]): Ends {
  return { from: periods[0].label, to: periods[periods.length - 1].label };
}

/** Figures by week or month are put together from days, so that a change of period reads nothing. */
export function pieceLengthOf({ per: stored }: StoredCounter, per: Per): Per {
  return PERS[Math.max(PERS.indexOf(stored), Math.min(PERS.indexOf(per), PERS.indexOf("day")))];
}

/** One request's way to a counter. It reads from the store only what the memo lacks. */
export class Reader {
  /** When the oldest thing that it has handed out was read. */
  readAt = Date.now();
  readonly timeline: Timeline<unknown>;
  private readonly counter: StoredCounter;
  private readonly asker: Asker;
  private readonly scope: string;

  private constructor(counter: StoredCounter, timeline: Timeline<unknown>, asker: Asker) {
    this.counter = counter;
    this.timeline = timeline;
    this.asker = asker;
    this.scope = JSON.stringify([counter.prefix, counter.kind, counter.per, counter.timeZone]);
  }

  static async open(counter: StoredCounter, asker: Asker): Promise<Reader> {
    const { timeline } = (await counter.open()).counter;
    return new Reader(counter, timeline as Timeline<unknown>, asker);
  }

  /** The labels of the periods that have data, in order. */
  storedPeriods(): Promise<string[]> {
    const read = (): Promise<string[]> => this.inLane(undefined, (keys) => this.timeline.questions.storedPeriods(keys));
    return this.remembered(["periods"], read, { sizeOf: (labels) => 60 * labels.length, worth: LISTING_WORTH });
  }

  /**
   * The chart of all keys and the table of top keys need the same keys of the store. So unless what is `needed` is at hand,
   * this starts one reading for both, which `pieces` and `ranking` then find.
   */
  prepare(needed: "pieces" | "ranking", periods: readonly Period[], per: Per): void {
    const { kind, shared } = this.counter;
    const by = FIGURES[kind].rankedBy;
    const range = endsOf(periods);
    const rankingName = this.nameOf(["ranking", range, by, undefined]);
    const isKnown = (name: string): boolean => shared.memo.find(name, this.asker.wantsFresh) !== undefined;
    const stretches = this.cut(periods, per);
    if (isKnown(rankingName) || (needed === "pieces" && isKnown(this.pieceName(undefined, stretches[0])))) return;
    const options = { limit: MOST_RANKED, per };
    const survey = this.inLane(undefined, () =>
      this.timeline.questions.survey(range, options, this.rankedOf, scoreBy(by)),
    );
    shared.memo.keep(
      rankingName,
      survey.then(({ top }) => top),
      RANKING_TERMS,
    );
    const unions = survey.then((found) => found.unions);
    // Perhaps every piece is at hand, and nothing else waits for this.
    unions.catch(() => undefined);
    for (const stretch of stretches) {
      if (!isKnown(this.pieceName(undefined, stretch))) this.keepPiece(undefined, stretch, per, unions);
    }
  }

  /** The periods' sketches for one key or for all together, in pieces of the length `per`. */
  async pieces(key: string | undefined, periods: readonly Period[], per: Per): Promise<Piece[]> {
    const { memo } = this.counter.shared;
    const stretches = this.cut(periods, per);
    const readings = stretches.map((stretch) =>
      memo.find<unknown>(this.pieceName(key, stretch), this.asker.wantsFresh),
    );
    // One question covers all that are missing, since each question for all keys scans the store.
    const first = readings.indexOf(undefined);
    const last = readings.lastIndexOf(undefined);
    if (first >= 0) {
      const range = endsOf(stretches.slice(first, last + 1).flat());
      const sketches = this.inLane(key, async (keys) => {
        const rows = await this.timeline.questions.series(keys, range, { per }, (label, sketch) => ({ label, sketch }));
        return new Map(rows.map(({ label, sketch }) => [label, sketch]));
      });
      for (let i = first; i <= last; i++) readings[i] = this.keepPiece(key, stretches[i], per, sketches);
    }
    const found = await Promise.all(readings as Promise<Reading<unknown>>[]);
    return found.map((reading, i) => ({ start: stretches[i][0].start, sketch: this.valueOf(reading) }));
  }

  /** The periods' sketch, merged as `pds query` merges it. A top list's counts depend on that order. */
  union(key: string | undefined, periods: readonly Period[]): Promise<unknown> {
    const range = endsOf(periods);
    const read = (): Promise<unknown> => this.inLane(key, (keys) => this.timeline.questions.union(keys, range));
    return this.remembered(["union", key, range], read, this.termsOf(periods));
  }

  /** The keys that `filter` picks, or all, by one of their figures, from the highest. */
  ranking(
    periods: readonly Period[],
    by: string,
    filter?: { name: string; picks(key: string): boolean },
  ): Promise<Ranked[]> {
    const range = endsOf(periods);
    const options = { limit: MOST_RANKED, where: filter?.picks };
    const read = (): Promise<Ranked[]> =>
      this.inLane(undefined, () => this.timeline.questions.top(range, options, this.rankedOf, scoreBy(by)));
    return this.remembered(["ranking", range, by, filter?.name], read, RANKING_TERMS);
  }

  private readonly rankedOf = (text: string, sketch: unknown): Ranked => ({
    text,
    figures: figuresOf(this.counter.kind, sketch),
  });

  private pieceName(key: string | undefined, stretch: readonly Period[]): string {
    return this.nameOf(["sketch", key, endsOf(stretch)]);
  }

  private keepPiece(
    key: string | undefined,
    stretch: readonly Period[],
    per: Per,
    sketches: Promise<Map<string, unknown>>,
  ): Promise<Reading<unknown>> {
    const { label } = this.counter.calendar(per).at(stretch[0].start);
    const sketch = sketches.then((byLabel) => byLabel.get(label));
    return this.counter.shared.memo.keep(this.pieceName(key, stretch), sketch, this.termsOf(stretch));
  }

  private cut(periods: readonly Period[], per: Per): Period[][] {
    const calendar = this.counter.calendar(per);
    const stretches = new Map<string, Period[]>();
    for (const period of periods) {
      const { label } = calendar.at(period.start);
      const stretch = stretches.get(label);
      if (stretch) stretch.push(period);
      else stretches.set(label, [period]);
    }
    return [...stretches.values()];
  }

  /** Writers flush every few seconds, so a minute goes on changing for a while after its end. */
  private termsOf(periods: readonly Period[]): Terms<unknown> {
    const isOpenMinute = this.counter.per === "minute" && periods[periods.length - 1].end + MINUTE > Date.now();
    const sizeOf = (sketch: unknown): number => this.timeline.kind.sizeOf(sketch);
    return { sizeOf, atMost: isOpenMinute ? OPEN_MINUTE_KEPT : undefined };
  }

  /** A question about one key needs no scan, and so never waits for one. */
  private inLane<T>(key: string | undefined, question: (keys: Keys) => Promise<T>): Promise<T> {
    if (key !== undefined) return question(key);
    return this.counter.shared.scans.run(() => question({ startsWith: "" }), this.asker.signal);
  }

  private async remembered<T>(parts: readonly unknown[], read: () => Promise<T>, terms: Terms<T>): Promise<T> {
    const { memo } = this.counter.shared;
    const name = this.nameOf(parts);
    return this.valueOf(await (memo.find<T>(name, this.asker.wantsFresh) ?? memo.keep(name, read(), terms)));
  }

  private nameOf(parts: readonly unknown[]): string {
    return this.scope + JSON.stringify(parts);
  }

  private valueOf<T>({ value, readAt }: Reading<T>): T {
    this.readAt = Math.min(this.readAt, readAt);
    return value;
  }
}
