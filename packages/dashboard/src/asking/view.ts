// From a request's query to a counter and its periods.
import {
  DAY,
  fitsWithin,
  HOUR,
  isEarlierLabel,
  MAX_PERIODS,
  MINUTE,
  PERS,
  type Per,
  type Period,
  periodOfText,
  periodsIn,
} from "@pds/calendar";
import { describe, formatDuration } from "@pds/core";
import type { RangeAnswer } from "../api";
import type { Family } from "../reading/counters";
import { type Asker, endsOf, pieceLengthOf, Reader } from "../reading/reader";
import type { StoredCounter } from "../reading/stored-counter";
import { Refusal, wordOf } from "./parameters";

/** A sketch of visitors takes up to 16 KB, so these and as many before them fit in the memo. */
const MOST_PIECES = 2000;

/** How many periods a view has when it is given no range. */
const USUAL_COUNT: Record<Per, number> = { minute: 60, hour: 48, day: 30, week: 26, month: 12 };

/** No period is longer, but for a day on which the clocks go back. */
const LENGTH: Record<Per, number> = { minute: MINUTE, hour: HOUR, day: DAY, week: 7 * DAY, month: 31 * DAY };

const UNITS: Record<string, Per> = { m: "minute", h: "hour", d: "day", w: "week", mo: "month" };

export interface View {
  readonly family: Family;
  readonly counter: StoredCounter;
  readonly reader: Reader;
  /** The length of a row of the chart. */
  readonly per: Per;
  /** The counter's own, in order. There is at least one. */
  readonly periods: readonly Period[];
  readonly cutBy: RangeAnswer["cutBy"];
  readonly now: number;
}

/** The first and last instants. */
type Span = readonly [first: number, last: number];

export function findFamily(families: readonly Family[], query: URLSearchParams): Family {
  const prefix = query.get("counter");
  const zone = query.get("zone");
  if (prefix === null) throw new Refusal("counter must name a prefix. data=counters lists them.");
  const family = families.find((each) => each.prefix === prefix && (zone === null || each.timeZone === zone));
  if (family) return family;
  throw new Refusal(
    `The store has no counter ${describe(prefix)}${zone === null ? "" : ` in ${describe(zone)}`}.`,
    404,
  );
}

/** The one with the longest periods that fit. */
function counterFor({ stored }: Family, per: Per): StoredCounter {
  return stored.findLast((counter) => fitsWithin(counter.per, per)) ?? stored[0];
}

/** The longest range that can be asked by `per`, in milliseconds. */
function longestBy(family: Family, per: Per): number {
  const counter = counterFor(family, per);
  return Math.min(MOST_PIECES * LENGTH[pieceLengthOf(counter, per)], (MAX_PERIODS - 1) * LENGTH[counter.per]);
}

function persFor(family: Family, [first, last]: Span): Per[] {
  return family.pers.filter((per) => last - first < longestBy(family, per));
}

/** As in `pds query`: days if they are stored. */
function usualPer({ stored }: Family): Per {
  return stored.some(({ per }) => per === "day") ? "day" : stored[0].per;
}

/** `30d` is the 30 days that end with today. */
function latestSpan(counter: StoredCounter, text: string, now: number): { span: Span; unit: Per } {
  const [, count, letters] = /^([1-9]\d{0,3})(m|h|d|w|mo)$/.exec(text) ?? [];
  if (!count) throw new Refusal(`range must be all, or such as 60m, 24h, 30d, 4w or 12mo, got ${describe(text)}.`);
  const unit = UNITS[letters];
  const calendar = counter.calendar(unit);
  const present = calendar.at(now);
  const [first = present] = calendar.before(present, Number(count) - 1);
  return { span: [first.start, now], unit };
}

/** A date stands for all of its day, week or month, and a time for its hour or minute. */
function statedSpan(counter: StoredCounter, from: string | null, to: string | null, now: number): Span {
  const edgesOf = (name: "from" | "to", text: string | null): Span => {
    const end = text ?? undefined;
    const isClockTime = /\d[T ]\d/.test(text ?? "");
    try {
      const periods = periodsIn({ from: end, to: end }, counter.calendar(isClockTime ? "minute" : "day"), now);
      return [periods[0].start, periods[periods.length - 1].end - 1];
    } catch (error) {
      throw new Refusal((error as Error).message.replace(/^from/, name));
    }
  };
  const span: Span = [edgesOf("from", from)[0], edgesOf("to", to)[1]];
  if (span[0] > span[1]) throw new Refusal("The range starts after it ends.");
  return span;
}

/** Around the latest data. A stray row from a clock that was years ahead is not that. */
async function storedSpan(
  counter: StoredCounter,
  reader: Reader,
  per: Per,
  isAll: boolean,
  now: number,
): Promise<Span> {
  const labels = await reader.storedPeriods();
  const periodOf = (label: string): Period => periodOfText("period", label, counter.periods);
  const isEarlier = (first: string, second: string): boolean => isEarlierLabel(counter.per, first, second);
  const present = counter.periods.at(now);
  const latest = periodOf(
    labels.findLast((label) => isAll || !isEarlier(present.label, label)) ?? labels.at(-1) ?? present.label,
  );
  // Minutes refresh by themselves, so while they are recent the view ends in the present one.
  const isLive = per === "minute" && latest.start <= now && now - latest.end < HOUR - MINUTE;
  const last = isLive ? present : latest;
  const calendar = counter.calendar(per);
  const usualStart = calendar.before(calendar.at(last.start), USUAL_COUNT[per] - 1)[0].start;
  const usualFirst = counter.periods.at(usualStart).label;
  const first = labels.find((label) => isAll || !isEarlier(label, usualFirst));
  return [first === undefined || (isLive && !isAll) ? usualStart : periodOf(first).start, last.end - 1];
}

/** The first that is no shorter than `wanted` and can cover the span, or else the one that covers most. */
function fittingPer(family: Family, wanted: Per, span: Span): Per {
  const candidates = family.pers.filter((per) => PERS.indexOf(per) >= PERS.indexOf(wanted));
  const able = persFor(family, span);
  return candidates.find((per) => able.includes(per)) ?? family.pers[family.pers.length - 1];
}

export async function viewOf(family: Family, query: URLSearchParams, asker: Asker): Promise<View> {
  const now = Date.now();
  const [range, from, to] = ["range", "from", "to"].map((name) => query.get(name));
  if (range !== null && (from ?? to) !== null) throw new Refusal("Give range, or from and to, not both.");
  const givenPer = wordOf(query, "per", family.pers);
  let wantedPer = givenPer ?? usualPer(family);
  const likely = counterFor(family, wantedPer);
  const isStated = (from ?? to) !== null || (range !== null && range !== "all");
  let span: Span;
  if ((from ?? to) !== null) span = statedSpan(likely, from, to, now);
  else if (range !== null && range !== "all") ({ span, unit: wantedPer } = latestSpan(likely, range, now));
  else span = await storedSpan(likely, await Reader.open(likely, asker), wantedPer, range === "all", now);

  const per = givenPer ?? fittingPer(family, wantedPer, span);
  const counter = counterFor(family, per);
  let [first, last] = span;
  let cutBy: View["cutBy"] = null;
  const oldest = counter.oldestKept(now);
  if (oldest && first < oldest.start) {
    if (last < oldest.start) {
      const retain = formatDuration(counter.retain);
      throw new Refusal(`That range is gone: the store keeps these figures for ${retain}, back to ${oldest.label}.`);
    }
    [first, cutBy] = [oldest.start, isStated || range === "all" ? "retain" : null];
  }
  const longest = longestBy(family, per);
  if (last - first >= longest) {
    const most = `${Math.floor(longest / LENGTH[pieceLengthOf(counter, per)])} ${pieceLengthOf(counter, per)}s`;
    if (isStated) throw new Refusal(`The range is too long: by ${per}, the limit is ${most}.`);
    [first, cutBy] = [counter.periods.at(last - longest).end, "limit"];
  }
  const periods = periodsIn({ from: first, to: last }, counter.periods, now);
  return { family, counter, reader: await Reader.open(counter, asker), per, periods, cutBy, now };
}

export function describeRange({ family, counter, per, periods, cutBy, now }: View): RangeAnswer {
  const span: Span = [periods[0].start, periods[periods.length - 1].end - 1];
  const [start, end] = span.map((time) => counter.calendar("minute").at(time).label.slice(0, -"+00:00".length));
  const retain = counter.retain === Infinity ? null : formatDuration(counter.retain);
  const { timeZone, hasActives } = counter;
  return {
    ...endsOf(periods),
    per,
    pers: persFor(family, span),
    timeZone,
    start,
    end,
    retain,
    cutBy,
    isOpen: span[1] >= now,
    hasActives,
  };
}
