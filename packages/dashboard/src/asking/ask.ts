import type { CountersAnswer, RangeAnswer, RankingAnswer, SeriesAnswer, TotalAnswer } from "../api";
import type { Counters } from "../reading/counters";
import { Abandoned } from "../reading/lanes";
import { type Asker, endsOf, pieceLengthOf } from "../reading/reader";
import { actives, series, total } from "./figures";
import { Refusal, wordOf } from "./parameters";
import { items, keys } from "./rankings";
import { describeRange, findFamily, viewOf } from "./view";

const TOPICS = ["counters", "range", "total", "series", "actives", "keys", "items"] as const;

type Answer = CountersAnswer | RangeAnswer | TotalAnswer | SeriesAnswer | RankingAnswer;

/** Answers a request for `data`. If it shared a scan that was dropped with another's request, it asks again. */
export async function ask(counters: Counters, query: URLSearchParams, asker: Asker): Promise<Answer> {
  try {
    return await askOnce(counters, query, asker);
  } catch (error) {
    if (error instanceof Abandoned && !asker.signal.aborted) return ask(counters, query, asker);
    throw error;
  }
}

async function askOnce(counters: Counters, query: URLSearchParams, asker: Asker): Promise<Answer> {
  const topic = wordOf(query, "data", TOPICS) ?? "counters";
  const families = await counters.list();
  if (topic === "counters") return { counters: families.map(({ stored: _stored, ...listed }) => listed) };
  const family = findFamily(families, query);
  const subject = { key: query.get("key") ?? undefined, item: query.get("item") ?? undefined };
  if (subject.item !== undefined && family.kind !== "top") throw new Refusal("Only a top list has items.");
  const view = await viewOf(family, query, asker);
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
