// The choice of range and period.
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { ListedCounter, Per, RangeAnswer } from "../src/api";
import { type Choice, choose, Link } from "./address";
import { capitalised, formatLength } from "./wording";

export const NO_RANGE: Choice = { range: undefined, from: undefined, to: undefined, per: undefined };

/** Each is offered if the counter can be asked by its length of period. */
const PRESETS: [range: string, per: Per][] = [
  ["15m", "minute"],
  ["60m", "minute"],
  ["24h", "hour"],
  ["1d", "day"],
  ["7d", "day"],
  ["30d", "day"],
  ["90d", "day"],
  ["12w", "week"],
  ["12mo", "month"],
];

function nameOf(range: string): string {
  if (range === "all") return "All that is stored";
  return range === "1d" ? "Today" : `Last ${formatLength(range)}`;
}

function Presets({ counter, choice }: { counter: ListedCounter; choice: Choice }): VNode {
  const isCustom = (choice.from ?? choice.to) !== undefined;
  const offered = PRESETS.flatMap(([range, per]) => (counter.pers.includes(per) ? [range] : []));
  const ranges = [...new Set([...offered, "all", choice.range ?? "all"])];
  return (
    <select
      aria-label="Range"
      value={isCustom ? "custom" : (choice.range ?? "")}
      onChange={({ currentTarget }) => choose({ ...NO_RANGE, range: currentTarget.value || undefined })}
    >
      <option value="">Latest data</option>
      {ranges.map((range) => (
        <option key={range} value={range}>
          {nameOf(range)}
        </option>
      ))}
      {isCustom && <option value="custom">Custom</option>}
    </select>
  );
}

/** A date is complete at several moments while it is typed, so it counts only after this many milliseconds' rest. */
const TYPING_REST = 600;

function Dates({ range, choice }: { range: RangeAnswer | undefined; choice: Choice }): VNode {
  const hasTime = range?.per === "minute" || range?.per === "hour";
  const [draft, setDraft] = useState<{ from: string; to: string } | undefined>(undefined);
  const length = hasTime ? undefined : "2026-10-08".length;
  const ends = draft ?? {
    from: range?.start.slice(0, length) ?? choice.from ?? "",
    to: range?.end.slice(0, length) ?? choice.to ?? "",
  };
  useEffect(() => setDraft(undefined), [range?.start, range?.end]);
  useEffect(() => {
    if (!draft || draft.from < "1970" || draft.to < draft.from) return undefined;
    const timer = setTimeout(
      () => choose({ ...NO_RANGE, ...draft, per: hasTime ? range?.per : choice.per }),
      TYPING_REST,
    );
    return () => clearTimeout(timer);
  }, [draft]);
  const field = (end: "from" | "to"): VNode => (
    <input
      type={(hasTime ? "datetime-local" : "date") as "date"}
      aria-label={capitalised(end)}
      aria-invalid={ends.to !== "" && ends.to < ends.from}
      value={ends[end]}
      onInput={({ currentTarget }) => setDraft({ ...ends, [end]: currentTarget.value })}
    />
  );
  return (
    <div class={`dates ${hasTime ? "timed" : ""}`}>
      {field("from")}
      <span aria-hidden="true">–</span>
      {field("to")}
    </div>
  );
}

interface Props {
  counter: ListedCounter;
  choice: Choice;
  range: RangeAnswer | undefined;
}

export function Controls({ counter, choice, range }: Props): VNode {
  // Without a range, each length of period has a usual one of its own.
  const hasRange = (choice.range ?? choice.from ?? choice.to) !== undefined;
  const canAsk = (per: Per): boolean => !hasRange || !range || per === range.per || range.pers.includes(per);
  return (
    <div class="controls">
      <Presets counter={counter} choice={choice} />
      <Dates range={range} choice={choice} />
      <nav class="segments" aria-label="Period">
        {counter.pers.map((per) =>
          canAsk(per) ? (
            <Link key={per} to={{ per }} aria-current={per === range?.per ? "true" : undefined}>
              {capitalised(per)}
            </Link>
          ) : (
            <span key={per} title={`This range has too many ${per}s`}>
              {capitalised(per)}
            </span>
          ),
        )}
      </nav>
    </div>
  );
}
