import { BloomFilter, WindowedBloomFilter } from "@pds/bloom";
import { InputError, type InputOptions, inputsOf, nameOf, readRows, UsageError } from "@pds/input";
import type { Command } from "commander";
import { BatchHasher } from "../aggregating/hashes";
import { warnOfStrayBytes } from "../aggregating/stray-bytes";
import { toPercent } from "../printing/escapes";
import { terminal, warn, write } from "../printing/output";
import { RowPrinter } from "../printing/row-printer";
import { checkKeyKind } from "../saved/key-seed";
import { openSaved } from "../saved/open";
import { readingFiles } from "./flags/input";
import { examples } from "./flags/shared";

interface HasOptions extends InputOptions {
  invert?: boolean;
}

function warnIfOverfull(filter: BloomFilter): void {
  const { overCapacity, capacity, currentErrorRate } = filter.stats();
  if (!overCapacity) return;
  const share = toPercent(currentErrorRate);
  warn(`the filter is past its capacity of ${capacity}, so it holds ${share} of the items that were never added`);
}

async function has(filterPath: string, files: readonly string[], options: HasOptions): Promise<void> {
  const paths = inputsOf(files);
  if (filterPath === "-" && paths.includes("-")) {
    throw new UsageError("the filter and the rows cannot both come from standard input");
  }
  const { kind, structure: filter } = await openSaved(filterPath);
  if (kind === "SeenHistory") {
    throw new InputError(`${nameOf(filterPath)}: it is one user's SeenHistory, which only that class can ask`);
  }
  if (!("hasHashes" in filter))
    throw new InputError(`${nameOf(filterPath)}: it holds a ${kind}, not a filter of items`);
  checkKeyKind(filterPath, filter.hasher, options, "build another filter");
  if (filter instanceof BloomFilter) warnIfOverfull(filter);
  if (filter instanceof WindowedBloomFilter && filter.stats().approximateCount === 0) {
    warn(`the filter holds nothing now: it forgets an item after its window of ${filter.window} ms`);
  }

  const hasher = new BatchHasher(filter.hasher);
  const printer = new RowPrinter();
  for await (const batch of readRows(paths, options, { text: options.invert ? "all" : "keyed" }, terminal)) {
    const isHeld = new Uint8Array(batch.count);
    filter.hasHashes(hasher.hash(batch.keys), batch.count, isHeld);
    warnOfStrayBytes(batch, isHeld);
    await write(printer.print(batch, options.invert ? isHeld.map((answer) => 1 - answer) : isHeld));
  }
}

export function declareHas(program: Command): void {
  readingFiles(program.command("has").argument("<filter>", "a filter saved by build, dedup --state or a program"))
    .summary("print the lines that a saved filter holds")
    .description(
      "Print the lines that a saved filter holds, and a share of the others, up to its error rate. The filter is not changed. Give as many --column options as it was made with, in the same order, and the same --ignore-case.",
    )
    .option("--invert", "print the lines that it certainly does not hold")
    .addHelpText(
      "after",
      examples(
        "pds has blocked.pds urls.txt",
        "pds has customers.pds leads.csv --column email --ignore-case --invert > new.csv",
      ),
    )
    .action(has);
}
