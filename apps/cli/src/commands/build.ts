import { type InputOptions, inputsOf, readRows, UsageError } from "@pds/input";
import { RibbonFilter } from "@pds/ribbon";
import type { Command } from "commander";
import { BatchHasher } from "../aggregating/hashes";
import { warnOfStrayBytes } from "../aggregating/stray-bytes";
import { terminal, warn } from "../printing/output";
import { hasherFor, keyKindOf } from "../saved/key-seed";
import { checkDestination, replaceFile } from "../saved/replace";
import { parseRibbonRate } from "./flags/amounts";
import { readingFiles } from "./flags/input";
import { examples } from "./flags/shared";
import { fromOptions } from "./flags/usage";

interface BuildOptions extends InputOptions {
  out: string;
  errorRate?: number;
}

async function build(files: readonly string[], options: BuildOptions): Promise<void> {
  const { out, errorRate } = options;
  if (out === "-") throw new UsageError("--out takes a file, and not standard output");
  const builder = fromOptions(() => RibbonFilter.builder({ errorRate, hasher: hasherFor(keyKindOf(options)) }));
  const paths = inputsOf(files);
  const destination = checkDestination(out, paths);
  const hasher = new BatchHasher(builder.hasher);
  for await (const batch of readRows(paths, options, {}, terminal)) {
    warnOfStrayBytes(batch);
    builder.addHashes(hasher.hash(batch.keys), batch.count);
  }
  const filter = builder.finish();
  if (filter.size === 0) warn("the input has no items, so the filter is empty");
  await replaceFile(destination, filter.toBytes());
}

export function declareBuild(program: Command): void {
  readingFiles(program.command("build"))
    .summary("save the smallest filter of a set of items")
    .description("Save a RibbonFilter of the items, for has or for a program. It cannot be added to or merged later.")
    .requiredOption("--out <file>", "the file to write")
    .option(
      "--error-rate <rate>",
      "the share of other items that it may mistake for its own (default: 1%)",
      parseRibbonRate,
    )
    .addHelpText(
      "after",
      examples(
        "pds build blocked.txt --out blocked.pds --error-rate 1e-6",
        "pds build customers.csv --column email --ignore-case --out customers.pds",
      ),
    )
    .action(build);
}
