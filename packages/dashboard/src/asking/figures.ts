// Totals and series, for one key or for all together.
import { FIGURES, figuresOf, topOf } from "@pds/analytics/internal";
import { type Period, periodsIn } from "@pds/calendar";
import { Pacer } from "@pds/core";
import { RollingUnion } from "@pds/timeline";
import type { Figures, SeriesAnswer, TotalAnswer } from "../api";
import { endsOf, type Piece, pieceLengthOf } from "../reading/reader";
import { Refusal } from "./parameters";
import type { View } from "./view";

/** An answer, without what all have in common. */
export type Body<T> = Omit<T, "from" | "to" | "readAt">;

/** What is counted: one key or all, and in a top list perhaps one item. */
export interface Subject {
  readonly key: string | undefined;
  readonly item: string | undefined;
}

/** The days in each rolling window. */
const ACTIVES = { weekly: 7, monthly: 30 };

/** An item that is not among a list's leaders has the count that is certain. */
function figuresFor({ counter }: View, { item }: Subject, sketch: unknown): Figures {
  if (item === undefined) return figuresOf(counter.kind, sketch);
  const list = topOf(sketch);
  return { count: list.list().find((entry) => entry.item === item)?.count ?? list.bounds(item).lower };
}

function estimatesFor({ counter }: View, { item }: Subject): string[] {
  return item === undefined ? [...FIGURES[counter.kind].estimates] : ["count"];
}

function piecesOf({ reader, counter, per }: View, { key }: Subject, periods: readonly Period[]): Promise<Piece[]> {
  return reader.pieces(key, periods, pieceLengthOf(counter, per));
}

/** A sketch of the caller's own. */
function merged({ reader }: View, pieces: readonly Piece[]): unknown {
  const { kind } = reader.timeline;
  const union = kind.empty();
  for (const { sketch } of pieces) kind.merge(union, sketch);
  return union;
}

async function totalOf(view: View, subject: Subject, periods: readonly Period[]): Promise<Figures> {
  if (subject.item !== undefined) return figuresFor(view, subject, await view.reader.union(subject.key, periods));
  const { kind } = view.reader.timeline;
  const union = kind.empty();
  const pieces = await piecesOf(view, subject, periods);
  await new Pacer().map(pieces, ({ sketch }) => kind.merge(union, sketch));
  return figuresFor(view, subject, union);
}

export async function total(view: View, subject: Subject): Promise<Body<TotalAnswer>> {
  const { counter, periods, now } = view;
  const earlier = counter.periods.before(periods[0], periods.length);
  const [current, before] = await Promise.all([
    totalOf(view, subject, periods),
    counter.keeps(earlier[0].start, now) ? totalOf(view, subject, earlier) : undefined,
  ]);
  return {
    estimates: estimatesFor(view, subject),
    total: current,
    before: before ? { ...endsOf(earlier), total: before } : null,
  };
}

export async function series(view: View, subject: Subject): Promise<Body<SeriesAnswer>> {
  const calendar = view.counter.calendar(view.per);
  const byRow = new Map<string, Piece[]>();
  for (const piece of await piecesOf(view, subject, view.periods)) {
    const { label } = calendar.at(piece.start);
    byRow.set(label, [...(byRow.get(label) ?? []), piece]);
  }
  const rows = await new Pacer().map([...byRow], ([period, pieces]) => {
    const sketch = pieces.length === 1 ? pieces[0].sketch : merged(view, pieces);
    return { period, ...figuresFor(view, subject, sketch) };
  });
  return { estimates: estimatesFor(view, subject), columns: ["period", ...FIGURES[view.counter.kind].names], rows };
}

/** For each day, the visitors of the week and month up to it. A window that reaches past what is kept has no figure. */
export async function actives(view: View, subject: Subject): Promise<Body<SeriesAnswer>> {
  const { counter, reader, periods, now } = view;
  if (!counter.hasActives) {
    throw new Refusal("Only visitors and audiences that are stored by day or by hour have actives.");
  }
  const days = counter.calendar("day");
  const firstDay = days.at(periods[0].start);
  const from = [...days.before(firstDay, ACTIVES.monthly - 1), firstDay].find(({ start }) => counter.keeps(start, now));
  const range = { from: (from ?? periods[0]).start, to: endsOf(periods).to };
  const pieces = await reader.pieces(subject.key, periodsIn(range, counter.periods, now), "day");
  const { kind } = reader.timeline;
  const windows = Object.entries(ACTIVES).map(([name, size]) => ({ name, union: new RollingUnion(kind, size) }));
  const rows = await new Pacer().map(pieces, (piece) => {
    const day = days.at(piece.start);
    const row: SeriesAnswer["rows"][number] = { period: day.label, count: kind.weightOf(piece.sketch) };
    for (const { name, union } of windows) {
      const rolled = day.start === piece.start ? union.push(merged(view, [piece])) : undefined;
      row[name] = rolled === undefined ? null : kind.weightOf(rolled);
    }
    return row;
  });
  const estimates = ["count", ...Object.keys(ACTIVES)];
  return { estimates, columns: ["period", ...estimates], rows: rows.filter(({ period }) => period >= firstDay.label) };
}
