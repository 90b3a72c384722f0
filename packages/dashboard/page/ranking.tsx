// The table of top keys, or of a top list's items.
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Kind, RankingAnswer } from "../src/api";
import { type Choice, choose, Link, type Query } from "./address";
import { type Round, useAnswer } from "./asking";
import { Icon } from "./icons";
import { CsvLink, Figure, Note, Placeholder } from "./parts";
import { capitalised, formatFigure, headingOf } from "./wording";

const FIRST_ROWS = 10;
const MORE_ROWS = 50;
/** The handler's limit. */
const MOST_ROWS = 10_000;
const TYPING_REST = 200;

interface Props {
  of: "key" | "item";
  kind: Kind;
  scope: Query | undefined;
  round: Round;
  choice: Choice;
}

function Search({ of, search = "" }: { of: string; search: string | undefined }): VNode {
  const [typed, setTyped] = useState(search);
  useEffect(() => setTyped(search), [search]);
  useEffect(() => {
    if (typed === search) return undefined;
    const timer = setTimeout(() => choose({ search: typed || undefined }, "replaceState"), TYPING_REST);
    return () => clearTimeout(timer);
  }, [typed]);
  return (
    <label class="search">
      <Icon name="search" />
      <input
        type="search"
        aria-label={`Search ${of}s`}
        placeholder={`Search ${of}s`}
        value={typed}
        onInput={({ currentTarget }) => setTyped(currentTarget.value)}
      />
    </label>
  );
}

function showChart(): void {
  scrollTo({ top: 0 });
}

function Table({ of, kind, choice, answer: { columns, rows, estimates } }: Props & { answer: RankingAnswer }): VNode {
  const figures = of === "item" ? ["count"] : columns.slice(2);
  const rankedBy = figures.length > 1 ? (choice.sort ?? "p95") : figures[0];
  const most = Math.max(...rows.map((row) => Number(row[rankedBy])));
  const namesakes = new Map<string, number>();
  for (const { name } of rows) namesakes.set(name, (namesakes.get(name) ?? 0) + 1);
  return (
    <table class={figures.length > 1 ? "several" : ""}>
      <thead>
        <tr>
          <th scope="col">{capitalised(of)}</th>
          {figures.map((figure) => (
            <th key={figure} scope="col" aria-sort={figure === rankedBy ? "descending" : undefined}>
              {figures.length > 1 ? (
                <Link to={{ sort: figure }}>{headingOf(kind, figure)}</Link>
              ) : (
                headingOf(kind, figure)
              )}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => {
          const text = row[of] as string;
          const isChosen = choice[of] === text;
          const share = most > 0 ? Math.max(0, Number(row[rankedBy])) / most : 0;
          return (
            <tr key={text} class={isChosen ? "chosen" : ""}>
              <th scope="row" class="name" style={{ "--share": `${100 * share}%` }}>
                <Link
                  to={{ [of]: isChosen ? undefined : text }}
                  title={text}
                  aria-current={isChosen ? "true" : undefined}
                  onFollow={showChart}
                >
                  <bdi>{row.name || "(empty)"}</bdi>
                  {namesakes.get(row.name) !== 1 && row.name !== text && <small>{text}</small>}
                </Link>
              </th>
              {figures.map((figure) => (
                <td key={figure}>
                  <Figure
                    value={row[figure]}
                    isEstimate={of === "item" ? row.lower !== row.upper : estimates.includes(figure)}
                  />
                </td>
              ))}
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}

export function Ranking(props: Props): VNode | null {
  const { of, kind, scope, round, choice } = props;
  const [limit, setLimit] = useState(FIRST_ROWS);
  // A top list's keys are its lists. The search is for its items, and one list alone needs no table.
  const isOfLists = kind === "top" && of === "key";
  const search = isOfLists ? undefined : choice.search;
  const particulars = of === "item" ? { key: choice.key } : { sort: kind === "quantiles" ? choice.sort : undefined };
  const query = scope && { data: `${of}s`, ...scope, ...particulars, search };
  const { answer, failure, isLoading } = useAnswer<RankingAnswer>(query && { ...query, limit: `${limit}` }, round);
  if (isOfLists && !failure && (answer?.matches ?? 0) < 2) return null;

  function body(): VNode {
    if (failure) return <Note>{failure.message}</Note>;
    if (!answer) {
      return (
        <div class="lines">
          {[1, 2, 3, 4, 5].map((line) => (
            <Placeholder key={line} shape="line" />
          ))}
        </div>
      );
    }
    const { rows, matches } = answer;
    if (matches === 0) return <Note>{search ? `No ${of} has “${search}” in it.` : `No ${of}s in this range.`}</Note>;
    return (
      <>
        <div class="scroller">
          <Table {...props} answer={answer} />
        </div>
        <footer>
          <span role="status">
            {formatFigure(rows.length)} of {formatFigure(matches)}
          </span>
          {rows.length < Math.min(matches, MOST_ROWS) && (
            <button type="button" class="button" onClick={() => setLimit(Math.min(MOST_ROWS, rows.length + MORE_ROWS))}>
              Show more
            </button>
          )}
        </footer>
      </>
    );
  }

  return (
    <section class={`card ranking ${of}s`} aria-busy={isLoading}>
      <header>
        <h2>{isOfLists ? "Lists" : `Top ${of}s`}</h2>
        <div class="actions">
          {!isOfLists && <Search of={of} search={search} />}
          <CsvLink query={query && { ...query, limit: `${MOST_ROWS}` }} of={`the top ${of}s`} />
        </div>
      </header>
      {body()}
    </section>
  );
}
