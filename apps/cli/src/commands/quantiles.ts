import { inputsOf, type NumberOptions, NumberReader, readRows, UsageError } from "@pds/input";
import { QuantileSketch } from "@pds/quantiles";
import type { Command } from "commander";
import { type Distribution, Distributions } from "../aggregating/distributions";
import { toJson } from "../printing/escapes";
import { terminal, warn, write, writeAll } from "../printing/output";
import { cellsOf, headerOf, jsonArrayOf, named, ownHeadings } from "../printing/rows";
import { SUMMARY_HEADINGS, summaryCellsOf, summaryOf } from "../printing/summary";
import { checkDestination, replaceFile } from "../saved/replace";
import { decimalMark, readingFiles } from "./flags/input";
import { collect, examples } from "./flags/shared";

interface QuantilesOptions extends NumberOptions {
  save?: string;
  json?: boolean;
}

function* tableOf(rows: Iterable<Distribution>, headings: readonly string[]): Iterable<string> {
  yield headerOf([...headings, ...SUMMARY_HEADINGS]);
  for (const { values, sketch } of rows) yield `${cellsOf(values)}${summaryCellsOf(sketch)}\n`;
}

async function quantiles(files: readonly string[], options: QuantilesOptions): Promise<void> {
  const { column = [], by = [], json } = options;
  if (column.length > 1) throw new UsageError("quantiles reads one --column. To group by the others, pass --by");
  if (by.length > 0 && column.length === 0) throw new UsageError("--by needs --column, to name the numbers");
  const headings = by.length === 1 ? ["group"] : ownHeadings("--by", by, json ? SUMMARY_HEADINGS : []);
  const paths = inputsOf(files);
  const destination = options.save === undefined ? undefined : checkDestination(options.save, paths);
  const total = new QuantileSketch();
  const grouped = by.length > 0 ? new Distributions(by.length) : undefined;
  if (destination && grouped) warn("--save keeps only the numbers of all the groups together");

  function take(group: number, value: number): void {
    if (!grouped || destination) total.add(value);
    grouped?.add(group, value);
  }
  const reader = new NumberReader(options, take, warn);
  for await (const batch of readRows(paths, options, { by, numbers: true }, terminal)) {
    reader.read(batch, grouped?.groupsOf(batch) ?? new Int32Array(batch.count));
  }
  reader.finish();

  if (destination) await replaceFile(destination, total.toBytes());
  const rows = grouped?.sorted() ?? [{ values: [], sketch: total }];
  if (!json) await writeAll(tableOf(rows, headings));
  else if (!grouped) await write(`${toJson(summaryOf(total))}\n`);
  else
    await writeAll(jsonArrayOf(rows, ({ values, sketch }) => ({ ...named(headings, values), ...summaryOf(sketch) })));
}

export function declareQuantiles(program: Command): void {
  readingFiles(program.command("quantiles"))
    .summary("estimate the percentiles of a column of numbers")
    .description(
      "Print the count, min, p50, p90, p95, p99 and max of one column of numbers. The percentiles are within 1%, and the rest is exact.",
    )
    .option("--by <column>", "a row for each value of this column; several give one for each combination", collect)
    .addOption(decimalMark())
    .option("--save <file>", "also save the sketch of all numbers, for merge and inspect")
    .option("--json", "print JSON")
    .addHelpText(
      "after",
      examples(
        "pds quantiles access.log --column bytes --by status",
        "pds quantiles orders.csv --column amount --decimal-mark comma --json",
      ),
    )
    .action(quantiles);
}
