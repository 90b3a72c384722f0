import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { CountersAnswer, ListedCounter } from "../src/api";
import { type Choice, choose, Link, useChoice } from "./address";
import { type Round, useAnswer, useRefresh } from "./asking";
import { NO_RANGE } from "./controls";
import { CounterView } from "./counter-view";
import { Icon } from "./icons";
import { EmptyStore, Failed, Loading } from "./states";
import { KINDS } from "./wording";

/** What means nothing in another counter. */
const PARTICULARS: Choice = { per: undefined, key: undefined, item: undefined, search: undefined, sort: undefined };

function Counters({ counters, current }: { counters: ListedCounter[]; current: ListedCounter | undefined }): VNode {
  return (
    <nav aria-label="Counters">
      {counters.map((counter) => {
        const { prefix, kind, timeZone } = counter;
        const hasNamesake = counters.some((other) => other !== counter && other.prefix === prefix);
        const to = { ...PARTICULARS, counter: prefix, zone: hasNamesake ? timeZone : undefined };
        return (
          <Link key={`${timeZone} ${prefix}`} to={to} aria-current={counter === current ? "page" : undefined}>
            <Icon name={kind} />
            <span class="counter">
              <b>{prefix}</b>
              <small class={hasNamesake ? "zone" : ""}>{hasNamesake ? timeZone : KINDS[kind].name}</small>
            </span>
          </Link>
        );
      })}
    </nav>
  );
}

export function App({ title }: { title: string }): VNode {
  const choice = useChoice();
  const [round, setRound] = useState<Round>({ isFresh: false });
  const again = (): void => setRound({ isFresh: false });
  const { answer, failure } = useAnswer<CountersAnswer>({ data: "counters" }, round);
  // Visitors come first, as they are what most people open the page for.
  const counters = answer?.counters.toSorted((a, b) => Number(b.kind === "visitors") - Number(a.kind === "visitors"));
  const current = counters?.find(
    ({ prefix, timeZone }) => prefix === (choice.counter ?? prefix) && timeZone === (choice.zone ?? timeZone),
  );
  useRefresh(failure !== undefined || counters?.length === 0, again);
  useEffect(() => {
    document.title = current ? `${current.prefix} · ${title}` : title;
    // Another counter may be the first tomorrow, and a saved address must keep its meaning.
    if (current && choice.counter === undefined) choose({ counter: current.prefix }, "replaceState");
  }, [current, choice.counter]);

  function content(): VNode {
    if (failure) return <Failed failure={failure} retry={again} />;
    if (!counters) return <Loading />;
    if (counters.length === 0) return <EmptyStore />;
    if (current) return <CounterView key={`${current.timeZone} ${current.prefix}`} counter={current} choice={choice} />;
    const message = `The store has no counter called “${choice.counter}”.`;
    const startOver = (): void => choose({ ...PARTICULARS, ...NO_RANGE, counter: undefined, zone: undefined });
    return <Failed failure={{ cause: "refused", message }} retry={startOver} />;
  }

  return (
    <div class="frame">
      <header class="side">
        <p class="brand">
          <span class="logo">
            <Icon name="bars" />
          </span>
          {title}
        </p>
        {counters && <Counters counters={counters} current={current} />}
      </header>
      <main>{content()}</main>
    </div>
  );
}
