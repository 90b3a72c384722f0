import { Periods } from "@pds/calendar";
import { UniqueCounter } from "@pds/hyperloglog";
import { type DateOrder, type InputOptions, inputsOf, readRows, UsageError } from "@pds/input";
import type { Store } from "@pds/storage";
import type { Command } from "commander";
import { terminal, warn, write } from "../printing/output";
import { CounterChoice, type CounterOptions, describeRetain } from "../stores/counter";
import { keepingExpiries, retainFor } from "../stores/expiry";
import { Importer } from "../stores/importer";
import { type StoreOptions, withStore } from "../stores/open";
import { dateOrder, readingFiles } from "./flags/input";
import { collect, examples } from "./flags/shared";
import { usingStore } from "./flags/store";

interface ImportOptions extends InputOptions, StoreOptions, CounterOptions {
  by?: string[];
  time: string;
  dateOrder?: DateOrder;
}

/** Pages reach the counter whole and in order, so a larger buffer would save no write. */
const COUNTER_BYTES = 2 ** 21;

async function load(
  store: Store,
  choice: CounterChoice,
  paths: readonly string[],
  options: ImportOptions,
): Promise<void> {
  const { by = [], time, dateOrder, prefix } = options;
  const chosen = await choice.toWrite(store);
  const { per, zone } = chosen;
  const retain = await retainFor(store, chosen, options);
  const periods = new Periods(per, zone);
  const oldestKept = retain === Infinity ? -Infinity : periods.at(Date.now() - retain).start;
  const counter = new UniqueCounter({
    store: keepingExpiries(store),
    prefix,
    per,
    timeZone: zone.name,
    retain,
    flushEvery: Infinity,
    maxBufferBytes: COUNTER_BYTES,
    // A period may expire while the import runs, which is all that this can hear of.
    onError: (error) => warn(error.message),
  });
  const importer = new Importer(counter, periods, by.length > 0, oldestKept);
  const needs = { by, time: { column: time, zone, dateOrder } };
  for await (const batch of readRows(paths, options, needs, terminal)) await importer.add(batch);
  await importer.flush();
  await counter.close();

  const { imported, tooOld, renamed, earliest, latest } = importer;
  if (tooOld > 0) warn(`${tooOld} row(s) are older than --retain ${describeRetain(retain)}, and were skipped`);
  if (renamed > 0) {
    warn(
      `${renamed} row(s) have a page that is not UTF-8, whose bytes are stored as %E9 and the like. Pass --encoding to decode them`,
    );
  }
  const range = imported > 0 ? `, from ${periods.at(earliest).label} to ${periods.at(latest).label}` : "";
  await write(`imported ${imported} row(s)${range}\n`);
}

async function importVisits(files: readonly string[], options: ImportOptions): Promise<void> {
  if (!options.column) throw new UsageError("import needs --column, to name the visitor, as in --column ip");
  const choice = new CounterChoice(options);
  const paths = inputsOf(files);
  await withStore(options, { mayCreate: true }, (store) => load(store, choice, paths, options));
}

export function declareImport(program: Command): void {
  usingStore(readingFiles(program.command("import")))
    .summary("load visits into SQLite, Redis or PostgreSQL")
    .description(
      "Load visits into a store, under the keys that a UniqueCounter uses. --column names the visitor. Running it again changes nothing.",
    )
    .option("--by <column>", 'the column that names the page (default: one page, "all")', collect)
    .option("--time <column>", "the column that has the time", "time")
    .option("--allow-eviction", "write to a Redis that drops keys when it is full")
    .addOption(dateOrder())
    .addHelpText(
      "after",
      examples(
        "pds import access.log*.gz --store sqlite:visits.db --column ip --by path",
        "pds import orders.csv --store redis://localhost --column customer --time created --per month",
      ),
    )
    .action(importVisits);
}
