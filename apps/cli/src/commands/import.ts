import {
  type DateOrder,
  inputsOf,
  type RowBatch,
  readRows,
  type UnendedFile,
  UsageError,
  type Wanted,
} from "@pds/input";
import { type Command, InvalidArgumentError } from "commander";
import { columnsOf, OnceLoader, type OnceOptions } from "../importing/once";
import { type Goal, planTargets, type Target } from "../importing/targets";
import { VisitLoader } from "../importing/visits";
import { terminal, warn, write } from "../printing/output";
import { type CounterOptions, describeRetain, type Kind } from "../stores/counter";
import { type StoreOptions, withStore } from "../stores/open";
import { dateOrder, decimalMark, readingFiles } from "./flags/input";
import { collect, examples } from "./flags/shared";
import { usingCounter, visitorsPrefix } from "./flags/store";

interface ImportOptions extends OnceOptions, StoreOptions, CounterOptions {
  prefix: string;
  time: string;
  dateOrder?: DateOrder;
  count?: string;
  sum?: string[];
  quantiles?: string[];
  top?: string[];
}

function parseName(text: string): string {
  if (text === "" || text.startsWith("--")) throw new InvalidArgumentError("Write a name, such as views.");
  return text;
}

/** From `[NAME=]COLUMN`. */
function goalOf(kind: Kind, option: Wanted["option"], text: string): Goal {
  const [, prefix, name = prefix] = /^([^=]+)(?:=(.+))?$/s.exec(text) ?? [];
  if (prefix === undefined) throw new UsageError(`${option} takes COLUMN or NAME=COLUMN`);
  return { kind, prefix, column: { option, name } };
}

function goalsOf({ column, prefix, count, sum = [], quantiles = [], top = [] }: ImportOptions): Goal[] {
  const goals: Goal[] = [
    ...(column ? [{ kind: "visitors", prefix } as const] : []),
    ...(count === undefined ? [] : [{ kind: "sums", prefix: count } as const]),
    ...sum.map((text) => goalOf("sums", "--sum", text)),
    ...quantiles.map((text) => goalOf("quantiles", "--quantiles", text)),
    ...top.map((text) => goalOf("top", "--top", text)),
  ];
  if (goals.length > 0) return goals;
  throw new UsageError(
    "import needs --column, to name the visitor, as in --column ip, or --count, --sum, --quantiles or --top",
  );
}

async function load(targets: readonly Target[], paths: readonly string[], options: ImportOptions): Promise<void> {
  const { by = [], time, dateOrder } = options;
  const [{ periods }] = targets;
  // Adding a visitor again changes nothing, so visitors take every row, and no change to a file is refused for their sake.
  const visitors = targets.find(({ kind }) => kind === "visitors");
  const visits = visitors && new VisitLoader(visitors, by.length > 0);
  const others = targets.filter((target) => target !== visitors);
  const once = others.length > 0 ? new OnceLoader(others, options) : undefined;
  const needs = {
    by,
    time: { column: time, zone: periods.zone, dateOrder },
    entries: once && columnsOf(others),
    // Half a row that is counted once can never be made whole, so then either sign is enough.
    leavesUnended: ({ isLog, isChanging }: UnendedFile) => (once ? isLog || isChanging : isLog && isChanging),
  };
  async function* batches(): AsyncIterable<RowBatch> {
    for await (const batch of readRows(paths, options, needs, terminal)) {
      await visits?.add(batch);
      yield batch;
    }
  }
  if (once) await once.load(batches());
  else for await (const _ of batches());
  await visits?.flush();
  for (const { opened } of targets) await opened.counter.close();

  const counts = [once, visits].flatMap((loader) => loader?.count ?? []);
  const [tooOld, renamed] = (["tooOld", "renamed"] as const).map((name) =>
    Math.max(...counts.map((count) => count[name])),
  );
  const retain = describeRetain(Math.min(...targets.map((target) => target.retain)));
  if (tooOld > 0) warn(`${tooOld} row(s) are older than --retain ${retain}, and were skipped`);
  if (renamed > 0) {
    const names = options.top ? "a page or item" : "a page";
    warn(
      `${renamed} row(s) have ${names} that is not UTF-8, whose bytes are stored as %E9 and the like. Pass --encoding to decode them`,
    );
  }
  const [count] = counts;
  await write(
    `imported ${count.imported} row(s)${once ? `, ${once.newRows} new` : ""}${count.describeRange(periods)}\n`,
  );
}

async function importRows(files: readonly string[], options: ImportOptions): Promise<void> {
  const openTargets = planTargets(goalsOf(options), options);
  const paths = inputsOf(files);
  await withStore(options, { mayCreate: true }, async (store) => load(await openTargets(store), paths, options));
}

export function declareImport(program: Command): void {
  usingCounter(readingFiles(program.command("import")))
    .summary("load visitors, totals, percentiles and top lists into a store")
    .description(
      "Load rows into counters in SQLite, Redis or PostgreSQL. --column names the visitor. Each row counts once, also when a log is given again after it has grown, been rotated or been compressed. A file that repeats part of another is refused.",
    )
    .addOption(visitorsPrefix())
    .option("--by <column>", 'the column that names the page (default: one page, "all")', collect)
    .option("--count <name>", "count the rows of each page, in a counter of this name", parseName)
    .option("--sum <[name=]column>", "add up this column's whole numbers for each page", collect)
    .option("--quantiles <[name=]column>", "keep this column's percentiles for each page", collect)
    .option("--top <[name=]column>", "keep one list of this column's most frequent values", collect)
    .option("--source <name>", "says that these rows are other ones than the same text under another name", parseName)
    .option("--time <column>", "the column that has the time", "time")
    .option("--allow-eviction", "write to a Redis that drops keys when it is full")
    .addOption(dateOrder())
    .addOption(decimalMark())
    .addHelpText(
      "after",
      examples(
        "pds import access.log* --store sqlite:site.db --column ip --by path --count views --quantiles bytes --top referer",
        "pds import orders.csv --store redis://localhost --time created --per month --sum revenue=cents",
      ),
    )
    .action(importRows);
}
