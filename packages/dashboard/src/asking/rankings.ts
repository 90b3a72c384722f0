// The tables of top keys and top items.
import { FIGURES, topOf } from "@pds/analytics/internal";
import { Pacer } from "@pds/core";
import type { RankingAnswer } from "../api";
import { shownName } from "../names";
import { MOST_RANKED, pieceLengthOf, type Ranked } from "../reading/reader";
import type { Body, Subject } from "./figures";
import { countOf, Refusal, wordOf } from "./parameters";
import type { View } from "./view";

const USUAL_LIMIT = 10;
const MOST_ROWS = 10_000;

/** Finds a name as it is shown or as it is stored, in any case. Undefined if there is nothing to search for. */
function filterOf(query: URLSearchParams): { name: string; picks(text: string): boolean } | undefined {
  const name = query.get("search")?.toLowerCase();
  if (!name) return undefined;
  const picks = (text: string): boolean =>
    text.toLowerCase().includes(name) || (text.includes("%") && shownName(text).toLowerCase().includes(name));
  return { name, picks };
}

function firstRows(ranked: readonly Ranked[], heading: string, limit: number): RankingAnswer["rows"] {
  return ranked.slice(0, limit).map(({ text, figures }) => ({ [heading]: text, name: shownName(text), ...figures }));
}

export async function keys(
  { counter, reader, periods, per }: View,
  query: URLSearchParams,
): Promise<Body<RankingAnswer>> {
  const { names, estimates, rankedBy } = FIGURES[counter.kind];
  const limit = countOf(query, "limit", MOST_ROWS) ?? USUAL_LIMIT;
  const by = wordOf(query, "sort", names) ?? rankedBy;
  const filter = filterOf(query);
  if (by === rankedBy) reader.prepare("ranking", periods, pieceLengthOf(counter, per));
  let ranked = await reader.ranking(periods, by);
  // A ranking that is full has left keys out, and the one that is sought may be among them.
  if (filter && ranked.length === MOST_RANKED) ranked = await reader.ranking(periods, by, filter);
  else if (filter) {
    const verdicts = await new Pacer().map(ranked, ({ text }) => filter.picks(text));
    ranked = ranked.filter((_, i) => verdicts[i]);
  }
  const rows = firstRows(ranked, "key", limit);
  return { estimates: [...estimates], columns: ["key", "name", ...names], rows, matches: ranked.length };
}

export async function items(view: View, { key }: Subject, query: URLSearchParams): Promise<Body<RankingAnswer>> {
  if (view.counter.kind !== "top") throw new Refusal("Only a top list has items.");
  const limit = countOf(query, "limit", MOST_ROWS) ?? USUAL_LIMIT;
  const filter = filterOf(query);
  const entries = topOf(await view.reader.union(key, view.periods)).list();
  const ranked = entries
    .filter(({ item }) => filter?.picks(item) ?? true)
    .map(({ item, ...figures }) => ({ text: item, figures }));
  return {
    estimates: entries.some(({ lower, upper }) => lower < upper) ? ["count"] : [],
    columns: ["item", "name", "count", "lower", "upper"],
    rows: firstRows(ranked, "item", limit),
    matches: ranked.length,
  };
}
