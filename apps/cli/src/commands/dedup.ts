import { existsSync } from "node:fs";
import { BloomFilter, ScalableBloomFilter } from "@pds/bloom";
import { Sieve } from "@pds/bloom/internal";
import { InputError, type InputOptions, inputsOf, isPlainLines, readLines, readRows } from "@pds/input";
import type { Command } from "commander";
import { coalesce } from "../aggregating/coalesce";
import { syncOutput, terminal, warn, write } from "../printing/output";
import { RowPrinter } from "../printing/row-printer";
import { checkKeyKind, hasherFor, keyKindOf } from "../saved/key-seed";
import { lock } from "../saved/lock";
import { openSaved } from "../saved/open";
import { checkDestination, replaceFile } from "../saved/replace";
import { parseCount, parseRate } from "./flags/amounts";
import { readingFiles } from "./flags/input";
import { examples } from "./flags/shared";
import { fromOptions } from "./flags/usage";

interface DedupOptions extends InputOptions {
  errorRate?: number;
  capacity?: number;
  state?: string;
}

type Filter = BloomFilter | ScalableBloomFilter;

/** A large filter is read through once for each batch, so larger ones are faster. */
const BATCH_BYTES = 2 ** 22;

function newFilter(options: DedupOptions): Filter {
  const { capacity, errorRate = 1e-6 } = options;
  const hasher = hasherFor(keyKindOf(options));
  return fromOptions(() =>
    capacity === undefined
      ? new ScalableBloomFilter({ errorRate, initialCapacity: 100_000, hasher })
      : new BloomFilter({ capacity, errorRate, hasher }),
  );
}

async function openState(path: string, options: DedupOptions): Promise<Filter> {
  const { capacity, errorRate } = options;
  const { kind, structure } = await openSaved(path);
  if (!(structure instanceof BloomFilter || structure instanceof ScalableBloomFilter)) {
    throw new InputError(`${path}: it holds a ${kind}, not the state of a dedup`);
  }
  const savedCapacity = structure instanceof BloomFilter ? structure.capacity : undefined;
  if ((capacity ?? savedCapacity) !== savedCapacity || (errorRate ?? structure.errorRate) !== structure.errorRate) {
    const made = `--error-rate ${structure.errorRate} and ${savedCapacity ? `--capacity ${savedCapacity}` : "no --capacity"}`;
    throw new InputError(`${path}: it was made with ${made}. Leave those options out, or start a new state`);
  }
  checkKeyKind(path, structure.hasher, options, "start a new state");
  return structure;
}

async function* newLines(paths: readonly string[], options: InputOptions, sieve: Sieve): AsyncIterable<Buffer> {
  for (const path of paths) {
    for await (const chunk of coalesce(readLines(path, options, terminal), BATCH_BYTES)) {
      yield chunk.subarray(0, sieve.keepNewLines(chunk));
    }
  }
}

async function* newRows(paths: readonly string[], options: InputOptions, sieve: Sieve): AsyncIterable<Buffer> {
  const printer = new RowPrinter();
  for await (const batch of readRows(paths, options, { text: "all" }, terminal))
    yield printer.print(batch, sieve.addPacked(batch.keys));
}

async function dedup(files: readonly string[], options: DedupOptions): Promise<void> {
  const newText = isPlainLines(options) ? newLines : newRows;
  const paths = inputsOf(files);
  const state = options.state === undefined ? undefined : checkDestination(options.state, paths);
  const held = state === undefined ? undefined : await lock(state);
  const filter = state && existsSync(state) ? await openState(state, options) : newFilter(options);

  let hasWarned = false;
  for await (const output of newText(paths, options, new Sieve(filter))) {
    await write(output);
    const { overCapacity, capacity } = filter.stats();
    if (overCapacity && !hasWarned) {
      warn(`the filter is past its capacity of ${capacity}, so it drops new lines more often than --error-rate says`);
    }
    hasWarned ||= overCapacity;
  }
  // Only a run that wrote everything gets here. Any other leaves the state as it was, and can simply be repeated.
  if (state) {
    syncOutput();
    const bytes = filter.toBytes();
    held?.check();
    await replaceFile(state, bytes);
  }
}

export function declareDedup(program: Command): void {
  readingFiles(program.command("dedup"))
    .summary("print each line the first time it occurs")
    .description(
      "Print each line the first time it occurs. No repeat gets through, but a share of new lines, up to the error rate, may be dropped.",
    )
    .option(
      "--error-rate <rate>",
      "the share of new lines that may be dropped (default: 1e-6, one in a million)",
      parseRate,
    )
    .option(
      "--capacity <count>",
      "how many distinct lines to expect; faster and smaller than the default, which grows",
      parseCount,
    )
    .option("--state <file>", "remember lines between runs; a run that fails or is stopped leaves it as it was")
    .addHelpText(
      "after",
      examples("pds dedup urls.txt --capacity 10M", "pds dedup today.csv --column email --state seen.pds > new.csv"),
    )
    .action(dedup);
}
