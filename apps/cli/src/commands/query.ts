// `query`, and `visitors`, which is the same with other defaults.

import { FIGURES, type OpenedCounter, openCounter, storedRange } from "@pds/analytics/internal";
import { type DateRange, Periods } from "@pds/calendar";
import { UsageError } from "@pds/input";
import type { Store } from "@pds/storage";
import { type Command, Option } from "commander";
import { WHOLE_SITE } from "../importing/names";
import { toCell, toJson } from "../printing/escapes";
import { warn, write, writeAll } from "../printing/output";
import { SHOWN_DIGITS } from "../printing/summary";
import { rollingWithin } from "../querying/rolling";
import { headingOf, keysOrAll, type Row, rowsOf } from "../querying/table";
import { type Counter, CounterChoice, type CounterOptions, type Kind, kindUnder } from "../stores/counter";
import { impliedRetain } from "../stores/expiry";
import { type StoreOptions, withStore } from "../stores/open";
import { parseLimit, parseSpan } from "./flags/amounts";
import { examples } from "./flags/shared";
import { usingCounter, visitorsPrefix } from "./flags/store";
import { asUsage, fromOptions } from "./flags/usage";

interface QueryOptions extends StoreOptions, CounterOptions {
  from?: string;
  to?: string;
  last?: string;
  periods?: number;
  rolling?: number;
  top?: number;
  json?: boolean;
}

/** Undefined if the flags give none. --periods counts the answer's rows, which may be longer than what is stored. */
function givenRange({ from, to, last, periods, per }: QueryOptions, stored: Counter): DateRange | undefined {
  if (periods === undefined) return (from ?? to ?? last) === undefined ? undefined : { from, to, last };
  if (per === undefined || per === stored.per) return { periods };
  const now = Date.now();
  const rows = new Periods(per, stored.zone);
  const [first = rows.at(now)] = fromOptions(() => rows.before(rows.at(now), periods - 1));
  return { from: first.start, to: now };
}

/** One that is neither given nor recorded takes a scan to find, so it is sought only if the question may reach past it. */
async function retainOf(
  store: Store,
  prefix: string,
  stored: Counter,
  options: QueryOptions,
): Promise<number | undefined> {
  const reachesBack = (options.from ?? options.last ?? options.periods ?? options.rolling) !== undefined;
  return options.retain ?? stored.recordedRetain ?? (reachesBack ? impliedRetain(store, stored, prefix) : undefined);
}

/** Keys may have the zone's name in the very case that it was given in. */
function zoneNameOf({ zone }: Counter, { timeZone }: QueryOptions): string {
  return timeZone?.toLowerCase() === zone.name.toLowerCase() ? timeZone : zone.name;
}

/** Without a kind, it is the one that the catalogue has for the prefix. */
async function ask(
  prefix: string,
  keys: readonly string[],
  options: QueryOptions,
  givenKind?: Kind,
): Promise<{ kind: Kind; rows: Row[] }> {
  const choice = new CounterChoice(options);
  return withStore(options, { mayCreate: false }, async (store) => {
    const kind = givenKind ?? (await kindUnder(store, prefix)) ?? "visitors";
    if (kind === "top" && options.rolling !== undefined) {
      throw new UsageError(`--rolling needs periods, and ${prefix} is a top list`);
    }
    const stored = await choice.toAsk(store, { kind, prefix }, givenKind ? `--prefix ${prefix}` : prefix);
    const retain = await retainOf(store, prefix, stored, options);
    const settings = { kind, prefix, per: stored.per, timeZone: zoneNameOf(stored, options), retain };
    const opened = (await openCounter(store, settings)) as OpenedCounter;
    const given = givenRange(options, stored);
    const whole = given ? undefined : await storedRange(opened.counter, keysOrAll(keys));
    const range = given ?? (whole && rollingWithin(whole, stored, { ...options, retain }));
    try {
      return { kind, rows: range ? await rowsOf(opened, { ...options, keys, range }) : [] };
    } catch (error) {
      if (given || !(error instanceof RangeError)) throw asUsage(error);
      throw new UsageError(
        `the store runs from ${whole?.from} to ${whole?.to}. ${error.message} Pass --from or --last`,
      );
    }
  });
}

function cellOf(figure: number | null): string {
  return figure === null || Number.isInteger(figure)
    ? `${figure ?? ""}`
    : `${Number(figure.toPrecision(SHOWN_DIGITS))}`;
}

async function print(heading: string, kind: Kind, rows: readonly Row[], { json }: QueryOptions): Promise<void> {
  if (json) return write(`${toJson(rows.map(({ name, figures }) => ({ [heading]: name, ...figures })))}\n`);
  const { names } = FIGURES[kind];
  const lines = rows.map(({ name, figures }) => [toCell(name), ...names.map((figure) => cellOf(figures[figure]))]);
  return writeAll([[heading, ...names], ...lines].map((cells) => `${cells.join("\t")}\n`));
}

/** The store cannot tell a quiet key from a misspelt one. */
function isNothing(rows: readonly Row[]): boolean {
  return rows.every(({ figures }) => (figures.count ?? figures.sum) === 0);
}

async function query(prefix: string, keys: readonly string[], options: QueryOptions): Promise<void> {
  const { kind, rows } = await ask(prefix, keys, options);
  if (isNothing(rows))
    warn(`nothing was counted. Check the range and the keys${kind === "top" ? "" : "; --top 10 lists keys"}`);
  await print(headingOf(kind, options), kind, rows, options);
}

async function visitors(named: readonly string[], options: QueryOptions & { prefix: string }): Promise<void> {
  const isSeries = options.top === undefined;
  const { kind, rows } = await ask(
    options.prefix,
    isSeries && named.length === 0 ? [WHOLE_SITE] : named,
    options,
    "visitors",
  );
  if (isNothing(rows)) warn("no visitors. Check the range and the page; --top 10 lists pages");
  await print(isSeries ? "period" : "page", kind, rows, options);
}

function asking(command: Command, topHelp: string): Command {
  return usingCounter(command)
    .option("--from <time>", "the first period, such as 2026-10-08, 2026-W41 or 2026-10 (default with --to: today)")
    .option("--to <time>", "the last period (default with --from: today)")
    .addOption(
      new Option("--last <duration>", "from this long ago until now, such as 15m or 30d")
        .argParser(parseSpan)
        .conflicts(["from", "to"]),
    )
    .addOption(
      new Option("--periods <count>", "this many periods, ending in the present one")
        .argParser(parseLimit)
        .conflicts(["from", "to", "last"]),
    )
    .addOption(
      new Option("--rolling <count>", "each row covers this many periods up to its own: 30 days give monthly actives")
        .argParser(parseLimit)
        .conflicts("top"),
    )
    .option("--top <count>", topHelp, parseLimit)
    .option("--json", "print JSON");
}

export function declareQuery(program: Command): void {
  asking(
    program.command("query"),
    "print this many keys, with each one's figures over the range; or items of a top list",
  )
    .summary("ask a store for any counter's figures")
    .description(
      "Print a counter's figures in each period, or its top keys or items. Without a range, it covers all that is stored.",
    )
    .argument("<prefix>", "the counter, as pds ls lists it")
    .argument("[keys...]", "the keys to take together (default: all of them)")
    .addHelpText(
      "after",
      examples(
        "pds query views --store sqlite:site.db --periods 12 --per week",
        "pds query uv --store sqlite:site.db --rolling 30",
        "pds query latency --store redis://localhost --last 1h --top 10",
      ),
    )
    .action(query);
}

export function declareVisitors(program: Command): void {
  asking(program.command("visitors"), "print this many pages, with each one's visitors over the range")
    .summary("ask a store for unique visitors")
    .description(
      "Print the unique visitors in each period, or the top pages. Without a range, it covers all that is stored.",
    )
    .argument("[pages...]", 'a visitor of several counts once (default: "all", or with --top every page)')
    .addOption(visitorsPrefix())
    .addHelpText(
      "after",
      examples(
        "pds visitors /news --store sqlite:visits.db --from 2026-10-01 --to 2026-10-31",
        "pds visitors --store postgres://localhost/app --top 10 --last 30d",
      ),
    )
    .action(visitors);
}
