// The card with the chart, and the same figures as a table.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Kind, RangeAnswer, SeriesAnswer } from "../src/api";
import type { Query } from "./address";
import type { Asked } from "./asking";
import { CsvLink, Figure, Note, Placeholder } from "./parts";
import { Plot, type Trace } from "./plot";
import { formatPeriod, headingOf, KINDS } from "./wording";

function tracesOf(kind: Kind, { columns, rows, estimates }: SeriesAnswer): Trace[] {
  const figures = columns.slice(kind === "quantiles" ? 2 : 1);
  return figures.map((figure, i) => ({
    name: headingOf(kind, figure),
    shape: figure === "count" || figure === "sum" ? "bar" : "line",
    tone: i + 1,
    isEstimate: estimates.includes(figure),
    values: rows.map((row) => row[figure] as number | null),
  }));
}

function Table({ kind, answer: { columns, rows, estimates } }: { kind: Kind; answer: SeriesAnswer }): VNode {
  const figures = columns.slice(1);
  return (
    <table>
      <thead>
        <tr>
          <th scope="col">Period</th>
          {figures.map((figure) => (
            <th key={figure} scope="col">
              {headingOf(kind, figure)}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={row.period}>
            <th scope="row" title={row.period}>
              {formatPeriod(row.period)}
            </th>
            {figures.map((figure) => (
              <td key={figure}>
                <Figure value={row[figure]} isEstimate={estimates.includes(figure)} />
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

interface Props {
  kind: Kind;
  range: RangeAnswer | undefined;
  series: Asked<SeriesAnswer>;
  actives: Asked<SeriesAnswer> | undefined;
  about(data: string): Query | undefined;
}

export function Trend({ kind, range, series, actives, about }: Props): VNode {
  const [hidden, setHidden] = useState<string[]>([]);
  const [showsTable, setShowsTable] = useState(false);
  const isRolling = actives !== undefined && range?.per === "day";
  // Actives reach further back, and so come later. The days are drawn without them meanwhile.
  const answer =
    isRolling && (!actives.isLoading || series.isLoading) ? (actives.answer ?? series.answer) : series.answer;
  const traces = answer ? tracesOf(kind, answer) : [];
  const shown = traces.filter(({ name }) => traces.length === 1 || !hidden.includes(name));
  const isEmpty = answer?.rows.every((row) => !(row.count ?? row.sum));
  const heading = `${kind === "quantiles" ? KINDS[kind].name : KINDS[kind].count}${range ? ` by ${range.per}` : ""}`;
  const toggle = (name: string): void =>
    setHidden(hidden.includes(name) ? hidden.filter((other) => other !== name) : [...hidden, name]);
  return (
    <section class="card trend" aria-busy={series.isLoading}>
      <header>
        <h2>{heading}</h2>
        <div class="actions">
          <button type="button" class="button" aria-pressed={showsTable} onClick={() => setShowsTable(!showsTable)}>
            Table
          </button>
          <CsvLink query={about(isRolling ? "actives" : "series")} of="the chart" />
        </div>
      </header>
      {!answer || !range ? (
        <Placeholder shape="plot" />
      ) : showsTable ? (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: Safari scrolls by keyboard only what can be focused
        <section class="scroller periods" tabIndex={0} aria-label={heading}>
          <Table kind={kind} answer={answer} />
        </section>
      ) : (
        <div class="canvas">
          <Plot periods={answer.rows.map(({ period }) => period)} traces={shown} label={heading} />
          {isEmpty && <Note>Nothing was counted in this range.</Note>}
          {traces.length > 1 && (
            <div class="legend">
              {traces.map(({ name, tone, shape }) => (
                <button key={name} type="button" aria-pressed={!hidden.includes(name)} onClick={() => toggle(name)}>
                  <span class={`swatch ${shape} tone-${tone}`} />
                  {name}
                </button>
              ))}
            </div>
          )}
        </div>
      )}
    </section>
  );
}
