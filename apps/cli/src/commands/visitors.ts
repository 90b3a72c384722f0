import type { DateRange, Per } from "@pds/calendar";
import { UniqueCounter } from "@pds/hyperloglog";
import { UsageError } from "@pds/input";
import { type Command, Option } from "commander";
import { toCell, toJson } from "../printing/escapes";
import { warn, write, writeAll } from "../printing/output";
import { CounterChoice, type CounterOptions, WHOLE_SITE } from "../stores/counter";
import { impliedRetain } from "../stores/expiry";
import { type StoreOptions, withStore } from "../stores/open";
import { parseLimit, parseSpan } from "./flags/amounts";
import { examples } from "./flags/shared";
import { usingStore } from "./flags/store";
import { asUsage } from "./flags/usage";

interface VisitorsOptions extends StoreOptions, CounterOptions {
  from?: string;
  to?: string;
  last?: string;
  top?: number;
  json?: boolean;
}

/** A page or a period, and its visitors. */
type Row = [name: string, count: number];

async function series(counter: UniqueCounter, pages: readonly string[], range: DateRange, per?: Per): Promise<Row[]> {
  return (await counter.series(pages, range, { per })).map(({ period, count }) => [period, count]);
}

/** Of the pages that are named, or of all. */
async function top(counter: UniqueCounter, pages: readonly string[], range: DateRange, limit: number): Promise<Row[]> {
  const counts =
    pages.length > 0 ? await counter.countEach([...new Set(pages)].sort(), range) : await counter.top(range, { limit });
  counts.sort((a, b) => b.count - a.count);
  return counts.slice(0, limit).map(({ key, count }) => [key, count]);
}

async function ask(counter: UniqueCounter, pages: readonly string[], options: VisitorsOptions): Promise<Row[]> {
  const { from, to, last, per } = options;
  const isGiven = (from ?? to ?? last) !== undefined;
  const range = isGiven
    ? { from, to, last }
    : await counter.timeline.questions.storedRange(pages.length > 0 ? pages : { startsWith: "" });
  if (!range) return [];
  try {
    return await (options.top === undefined
      ? series(counter, pages, range, per)
      : top(counter, pages, range, options.top));
  } catch (error) {
    if (isGiven || !(error instanceof RangeError)) throw asUsage(error);
    throw new UsageError(`the store runs from ${range.from} to ${range.to}. ${error.message} Pass --from or --last`);
  }
}

async function visitors(named: readonly string[], options: VisitorsOptions): Promise<void> {
  const { prefix } = options;
  const choice = new CounterChoice(options);
  const isSeries = options.top === undefined;
  const pages = isSeries && named.length === 0 ? [WHOLE_SITE] : named;
  const rows = await withStore(options, { mayCreate: false }, async (store) => {
    const counter = await choice.toAsk(store);
    const { per, zone } = counter;
    // Keys may have the zone's name in the very case that it was given in.
    const timeZone = options.timeZone?.toLowerCase() === zone.name.toLowerCase() ? options.timeZone : zone.name;
    const mayReachExpired = counter.recordedRetain === undefined && (options.from ?? options.last) !== undefined;
    const retain = options.retain ?? (mayReachExpired ? await impliedRetain(store, counter, prefix) : undefined);
    return ask(new UniqueCounter({ store, prefix, per, timeZone, retain }), pages, options);
  });

  // The store cannot tell a quiet page from a misspelt one.
  if (rows.every(([, count]) => count === 0)) warn("no visitors. Check the range and the page; --top 10 lists pages");
  const heading = isSeries ? "period" : "page";
  if (options.json) await write(`${toJson(rows.map(([name, count]) => ({ [heading]: name, count })))}\n`);
  else await writeAll([`${heading}\tcount\n`, ...rows.map(([name, count]) => `${toCell(name)}\t${count}\n`)]);
}

export function declareVisitors(program: Command): void {
  usingStore(program.command("visitors"))
    .summary("ask a store for unique visitors")
    .description(
      "Print the unique visitors in each period, or the top pages. Without a range, it covers all that is stored.",
    )
    .argument("[pages...]", 'a visitor of several counts once (default: "all", or with --top every page)')
    .option("--from <time>", "the first period, such as 2026-10-08, 2026-W41 or 2026-10 (default with --to: today)")
    .option("--to <time>", "the last period (default with --from: today)")
    .addOption(
      new Option("--last <duration>", "from this long ago until now, such as 15m or 30d")
        .argParser(parseSpan)
        .conflicts(["from", "to"]),
    )
    .option("--top <count>", "print this many pages, with each one's visitors over the range", parseLimit)
    .option("--json", "print JSON")
    .addHelpText(
      "after",
      examples(
        "pds visitors /news --store sqlite:visits.db --from 2026-10-01 --to 2026-10-31",
        "pds visitors --store postgres://localhost/app --top 10 --last 30d",
      ),
    )
    .action(visitors);
}
