// The answer to `query`, for a counter of any kind.
import type { DateRange, Keys } from "@pds/analytics";
import { FIGURES, type Figures, figuresOf, type OpenedCounter } from "@pds/analytics/internal";
import type { Per } from "@pds/calendar";

export interface Question {
  /** None is all of them. */
  readonly keys: readonly string[];
  readonly range: DateRange;
  readonly per?: Per;
  readonly rolling?: number;
  readonly top?: number;
}

/** A period, a key or an item, and its figures. */
export interface Row {
  readonly name: string;
  readonly figures: Figures;
}

export function keysOrAll(keys: readonly string[]): Keys {
  return keys.length > 0 ? keys : { startsWith: "" };
}

export function headingOf(kind: OpenedCounter["kind"], { top }: Pick<Question, "top">): "item" | "period" | "key" {
  if (kind === "top") return "item";
  return top === undefined ? "period" : "key";
}

export async function rowsOf({ kind, counter }: OpenedCounter, question: Question): Promise<Row[]> {
  const { keys, range, per, rolling, top } = question;
  const { questions } = counter.timeline;
  if (kind === "top") {
    const list = (await counter.sketch(keysOrAll(keys), range)).list();
    return list.slice(0, top).map(({ item, ...figures }) => ({ name: item, figures }));
  }
  const rowOf = (name: string, sketch: unknown): Row => ({ name, figures: figuresOf(kind, sketch) });
  if (top === undefined) return questions.series(keysOrAll(keys), range, { per, rolling }, rowOf);
  // A key with no values has no percentile, and comes last.
  const scoreOf = ({ figures }: Row): number => figures[FIGURES[kind].rankedBy] ?? -Number.MAX_VALUE;
  if (keys.length === 0) return questions.top(range, { limit: top }, rowOf, scoreOf);
  const rows = await questions.each([...new Set(keys)].sort(), range, rowOf);
  return rows.sort((a, b) => scoreOf(b) - scoreOf(a)).slice(0, top);
}
