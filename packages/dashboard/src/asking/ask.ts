import type { CountersAnswer, RangeAnswer, RankingAnswer, SeriesAnswer, TotalAnswer } from "../api";
import type { Counters } from "../reading/counters";
import { endsOf, pieceLengthOf } from "../reading/reader";
import { actives, series, total } from "./figures";
import { Refusal, wordOf } from "./parameters";
import { items, keys } from "./rankings";
import { describeRange, findFamily, viewOf } from "./view";

const TOPICS = ["counters", "range", "total", "series", "actives", "keys", "items"] as const;

/** Answers a request for `data`. With `wantsFresh`, nothing that was read earlier is used. */
export async function ask(
  counters: Counters,
  query: URLSearchParams,
  wantsFresh: boolean,
): Promise<CountersAnswer | RangeAnswer | TotalAnswer | SeriesAnswer | RankingAnswer> {
  const topic = wordOf(query, "data", TOPICS) ?? "counters";
  const families = await counters.list();
  if (topic === "counters") return { counters: families.map(({ stored: _stored, ...listed }) => listed) };
  const family = findFamily(families, query);
  const subject = { key: query.get("key") ?? undefined, item: query.get("item") ?? undefined };
  if (subject.item !== undefined && family.kind !== "top") throw new Refusal("Only a top list has items.");
  const view = await viewOf(family, query, wantsFresh);
  if (topic === "range") return describeRange(view);
  if (subject.key === undefined && topic !== "keys" && topic !== "items") {
    view.reader.prepare("pieces", view.periods, pieceLengthOf(view.counter, view.per));
  }
  const body = await {
    total: () => total(view, subject),
    series: () => series(view, subject),
    actives: () => actives(view, subject),
    keys: () => keys(view, query),
    items: () => items(view, subject, query),
  }[topic]();
  return { ...endsOf(view.periods), readAt: new Date(view.reader.readAt).toISOString(), ...body };
}
