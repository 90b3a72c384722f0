import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ListedCounter, RangeAnswer, SeriesAnswer, TotalAnswer } from "../src/api";
import { shownName } from "../src/names";
import { type Choice, choose, Link } from "./address";
import { type Round, useAnswer, useRefresh } from "./asking";
import { Controls, NO_RANGE } from "./controls";
import { Comparison, Headlines } from "./headlines";
import { Icon } from "./icons";
import { Ranking } from "./ranking";
import { Failed } from "./states";
import { Trend } from "./trend";
import { formatEnds, formatLength, KINDS } from "./wording";

function Subject({ choice }: { choice: Choice }): VNode {
  const chosen = (["key", "item"] as const).filter((name) => choice[name] !== undefined);
  return (
    <>
      {chosen.map((name) => (
        <span key={name} class="chip">
          <bdi title={choice[name]}>{shownName(choice[name] as string) || "(empty)"}</bdi>
          <Link to={{ [name]: undefined }} aria-label={`Show all ${name}s`}>
            <Icon name="close" />
          </Link>
        </span>
      ))}
    </>
  );
}

function Cut({ range: { cutBy, retain, from } }: { range: RangeAnswer }): VNode | null {
  if (!cutBy) return null;
  const start = formatEnds({ from, to: from });
  return (
    <p class="notice" role="status">
      <Icon name="clock" />
      {cutBy === "retain"
        ? `The store keeps these figures for ${formatLength(retain ?? "")}, so the range starts at ${start}.`
        : `The store has more than one view can hold, so the range starts at ${start}.`}
    </p>
  );
}

const CLOCK = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });

export function CounterView({ counter, choice }: { counter: ListedCounter; choice: Choice }): VNode {
  const { prefix, kind, timeZone } = counter;
  const [wanted, setWanted] = useState<Round>({ isFresh: false });
  const own = { counter: prefix, zone: choice.zone };
  const { range: preset, from, to, per, key, item } = choice;
  const ranged = useAnswer<RangeAnswer>({ data: "range", ...own, range: preset, from, to, per }, wanted);
  // The other questions name the range's ends, so that all are about the same periods. They follow its round.
  const { answer: range, round } = ranged;
  const scope = range && !ranged.isLoading ? { ...own, from: range.from, to: range.to, per: range.per } : undefined;
  const about = (data: string): Record<string, string | undefined> | undefined =>
    scope && { data, ...scope, key, item };
  const total = useAnswer<TotalAnswer>(about("total"), round);
  const series = useAnswer<SeriesAnswer>(about("series"), round);
  const rolled = useAnswer<SeriesAnswer>(range?.hasActives ? about("actives") : undefined, round);
  const actives = range?.hasActives ? rolled : undefined;

  const failure = ranged.failure ?? total.failure ?? series.failure ?? actives?.failure;
  const isOutage = failure !== undefined && failure.cause !== "refused";
  const isLive = range?.per === "minute" && range.isOpen;
  const again = (): void => setWanted({ isFresh: false });
  useRefresh(isLive || isOutage, again);

  const isLoading = !failure && (total.isLoading || series.isLoading);
  const readAt = series.answer && CLOCK.format(new Date(series.answer.readAt));
  const tables = { kind, scope, round, choice };
  return (
    <div class="stack">
      <div class="heading">
        <div>
          <h1>
            <bdi>{prefix}</bdi>
            <Subject choice={choice} />
          </h1>
          <p class="facts">
            <span>{KINDS[kind].name}</span>
            <span>Time zone {timeZone}</span>
            {range?.retain && <span>Kept for {formatLength(range.retain)}</span>}
            {isLive && !failure && <span class="live">Live</span>}
          </p>
        </div>
        <button type="button" class={`button ${isLoading ? "busy" : ""}`} onClick={() => setWanted({ isFresh: true })}>
          <Icon name="refresh" />
          Refresh
        </button>
      </div>
      <Controls counter={counter} choice={choice} range={range} />
      {failure ? (
        <Failed failure={failure} retry={isOutage ? again : () => choose({ ...NO_RANGE, item: undefined })} />
      ) : (
        <>
          {range && <Cut range={range} />}
          <Comparison range={range} total={total} />
          <Headlines kind={kind} range={range} total={total} series={series} actives={actives} />
          <Trend kind={kind} range={range} series={series} actives={actives} about={about} />
          {kind === "top" && <Ranking of="item" {...tables} />}
          <Ranking of="key" {...tables} />
          <p class="footnote">
            <span>≈ marks an estimate.</span> {readAt && <span>Read from the store at {readAt}, your time.</span>}
          </p>
        </>
      )}
    </div>
  );
}
