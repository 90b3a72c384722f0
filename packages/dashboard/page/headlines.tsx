// The large figures at the top of a counter.
import type { ComponentChildren, VNode } from "preact";
import type { Cell, Kind, RangeAnswer, SeriesAnswer, TotalAnswer } from "../src/api";
import type { Asked } from "./asking";
import { Figure, Placeholder } from "./parts";
import { formatAxisPeriod, formatEnds, formatFigure, formatPeriod, headingOf } from "./wording";

const PERCENT = new Intl.NumberFormat("en-US", { style: "percent", maximumFractionDigits: 1 });

interface TileProps {
  heading: string;
  from: Asked<unknown>;
  value: Cell | undefined;
  isEstimate: boolean;
  children: ComponentChildren;
}

function Tile({ heading, from, value, isEstimate, children }: TileProps): VNode {
  return (
    <div class="tile" aria-busy={from.isLoading}>
      <dt>{heading}</dt>
      <dd class="value">
        {from.answer ? <Figure value={value} isEstimate={isEstimate} /> : <Placeholder shape="figure" />}
      </dd>
      <dd class="detail">{from.answer ? children : <Placeholder shape="line" />}</dd>
    </div>
  );
}

/** More visitors are good and more latency is bad, and a name does not tell which it is, so no change is red or green. */
function Change({ answer: { total, before }, figure }: { answer: TotalAnswer; figure: string }): VNode {
  if (!before) return <>Nothing to compare with</>;
  const [now, then] = [total[figure], before.total[figure]];
  if (then === null || (then === 0 && !figure.startsWith("p"))) return <>None before</>;
  if (now === null || then === 0) return <>It was {formatFigure(then)}</>;
  if (now === then) return <b class="change">No change</b>;
  return (
    <>
      <b class="change">
        {now > then ? "↑" : "↓"} {PERCENT.format(Math.abs((now - then) / then))}
      </b>{" "}
      from {formatFigure(then)}
    </>
  );
}

/** What the figures are about, and what they are set against. */
export function Comparison({ range, total }: Pick<Props, "range" | "total">): VNode {
  const before = total.isLoading ? undefined : total.answer?.before;
  return (
    <p class="comparison">
      <b>{range ? formatEnds(range) : "Loading…"}</b>
      {before && <span>against {formatEnds(before)}</span>}
      {before === null && <span>The period before is no longer kept</span>}
    </p>
  );
}

interface Props {
  kind: Kind;
  range: RangeAnswer | undefined;
  total: Asked<TotalAnswer>;
  series: Asked<SeriesAnswer>;
  actives: Asked<SeriesAnswer> | undefined;
}

function Actives({
  kind,
  actives,
  figure,
  days,
}: {
  kind: Kind;
  actives: Asked<SeriesAnswer>;
  figure: string;
  days: number;
}): VNode {
  const last = actives.answer?.rows.at(-1);
  return (
    <Tile heading={headingOf(kind, figure)} from={actives} value={last?.[figure]} isEstimate>
      {last?.[figure] === null
        ? `Needs ${days} days to be kept`
        : last && `${days} days to ${formatAxisPeriod(last.period, false)}`}
    </Tile>
  );
}

export function Headlines({ kind, range, total, series, actives }: Props): VNode {
  const figures = kind === "quantiles" ? ["p50", "p95", "p99", "count"] : [kind === "sums" ? "sum" : "count"];
  const [main] = figures;
  const per = range?.per ?? "period";
  const rows = series.answer?.rows ?? [];
  const values = rows.map((row) => Number(row[main]));
  const most = Math.max(0, ...values);
  const isEstimate = series.answer?.estimates.includes(main) ?? false;
  return (
    <dl class="tiles">
      {figures.map((figure) => (
        <Tile
          key={figure}
          heading={headingOf(kind, figure)}
          from={total}
          value={total.answer?.total[figure]}
          isEstimate={total.answer?.estimates.includes(figure) ?? false}
        >
          {total.answer && <Change answer={total.answer} figure={figure} />}
        </Tile>
      ))}
      {kind !== "quantiles" && !actives && (
        <Tile
          heading={`Average per ${per}`}
          from={series}
          value={values.reduce((a, b) => a + b, 0) / values.length}
          isEstimate={isEstimate}
        >
          Over {formatFigure(rows.length)} {rows.length === 1 ? per : `${per}s`}
        </Tile>
      )}
      {kind !== "quantiles" && (
        <Tile heading={`Busiest ${per}`} from={series} value={most} isEstimate={isEstimate}>
          {most > 0 ? formatPeriod(rows[values.indexOf(most)].period) : "None in this range"}
        </Tile>
      )}
      {actives && <Actives kind={kind} actives={actives} figure="weekly" days={7} />}
      {actives && <Actives kind={kind} actives={actives} figure="monthly" days={30} />}
    </dl>
  );
}
