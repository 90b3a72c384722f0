import { PERS, type Per, Periods } from "@pds/calendar";
import { HyperLogLog } from "@pds/hyperloglog";
import {
  type DateOrder,
  type InputOptions,
  inputsOf,
  isPlainLines,
  type Needs,
  readLines,
  readRows,
  UsageError,
} from "@pds/input";
import type { Command } from "commander";
import { BatchHasher } from "../aggregating/hashes";
import { addHashes } from "../aggregating/sketches";
import { Tallies } from "../aggregating/tallies";
import { zoneFromOption } from "../aggregating/zones";
import { figuresOf, groupHeadings, jsonOf, tableOf } from "../printing/counts";
import { toJson } from "../printing/escapes";
import { terminal, warn, write, writeAll } from "../printing/output";
import { checkDestination, replaceFile } from "../saved/replace";
import { parseCount } from "./flags/amounts";
import { dateOrder, readingFiles } from "./flags/input";
import { choice, collect, examples } from "./flags/shared";
import { fromOptions } from "./flags/usage";

interface CountOptions extends InputOptions {
  by?: string[];
  per?: Per;
  time?: string;
  timeZone?: string;
  dateOrder?: DateOrder;
  precision?: number;
  save?: string;
  json?: boolean;
}

function timeNeeded({ per, time, timeZone, inputTimeZone, dateOrder }: CountOptions): Needs["time"] {
  if (per) return { column: time ?? "time", zone: zoneFromOption(timeZone ?? "UTC", warn), dateOrder };
  if ((time ?? timeZone ?? inputTimeZone ?? dateOrder) !== undefined)
    throw new UsageError("--time, --time-zone, --input-time-zone and --date-order need --per");
  return undefined;
}

async function count(files: readonly string[], options: CountOptions): Promise<void> {
  const { by = [], per, precision, json = false } = options;
  const needs = { by, time: timeNeeded(options) };
  const headings = groupHeadings(by, per !== undefined, json);
  const total = fromOptions(() => new HyperLogLog({ precision }));
  const calendar = per && needs.time && new Periods(per, needs.time.zone);
  const tallies = by.length > 0 || per ? new Tallies(by.length, calendar, total.precision) : undefined;
  const paths = inputsOf(files);
  const destination = options.save === undefined ? undefined : checkDestination(options.save, paths);
  if (destination && tallies) warn("--save keeps only the grand total. To keep each group and period, use pds import");

  if (isPlainLines(options, needs)) {
    for (const path of paths) for await (const chunk of readLines(path, options, terminal)) total.addLines(chunk);
  } else {
    const hasher = new BatchHasher();
    for await (const batch of readRows(paths, options, needs, terminal)) {
      const hashes = hasher.hash(batch.keys);
      if (!tallies || destination) addHashes(total, hashes, batch.count);
      tallies?.add(batch, hashes);
    }
  }

  const rows = tallies?.finish();
  if (destination) await replaceFile(destination, total.toBytes());
  if (rows) await writeAll(json ? jsonOf(rows, headings) : tableOf(rows, headings, per !== undefined));
  else await write(`${json ? toJson(figuresOf(total)) : total.count()}\n`);
}

export function declareCount(program: Command): void {
  readingFiles(program.command("count"))
    .summary("estimate how many distinct items there are")
    .description(
      "Estimate how many distinct items there are, to about 0.8%. An access log has the columns ip, time, path, status and more.",
    )
    .option("--by <column>", "count each value of this column separately; several count each combination", collect)
    .addOption(choice("--per <period>", "count each period separately", PERS))
    .option("--time <column>", 'the column that --per reads (default: "time")')
    .option("--time-zone <zone>", "the zone of the periods, and of times without an offset (default: UTC)")
    .addOption(dateOrder())
    .option("--precision <4-18>", "each step up doubles the memory and cuts the error by 29% (default: 14)", parseCount)
    .option("--save <file>", "also save the sketch of all items, for merge and inspect")
    .option("--json", "print JSON, with 95% bounds")
    .addHelpText(
      "after",
      examples(
        "pds count urls.txt",
        "pds count access.log.gz --column ip --by path --per day --time-zone Asia/Shanghai",
        "pds count orders.csv --column customer --per month --time created --json",
      ),
    )
    .action(count);
}
