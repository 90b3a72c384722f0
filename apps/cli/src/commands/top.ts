import { TopK, type TopKEntry } from "@pds/frequency";
import { decode, encodingAdvice, type InputOptions, inputsOf, readRows, splitValues, UsageError } from "@pds/input";
import type { Command } from "commander";
import { BatchHasher } from "../aggregating/hashes";
import { checkHeap } from "../aggregating/heap";
import { itemOf, keyOf } from "../aggregating/top-items";
import { terminal, warn, writeAll } from "../printing/output";
import { cellsOf, headerOf, jsonArrayOf, named, ownHeadings } from "../printing/rows";
import { hasherFor, keyKindOf } from "../saved/key-seed";
import { checkDestination, replaceFile } from "../saved/replace";
import { parseLimit } from "./flags/amounts";
import { readingFiles } from "./flags/input";
import { examples } from "./flags/shared";

interface TopOptions extends InputOptions {
  limit: number;
  save?: string;
  json?: boolean;
}

/** Room to spare costs under a megabyte. It makes most answers exact, and lets runs with different limits be merged. */
const LEAST_K = 1000;
const MOST_K = 100_000;

/** A TopK is exact until it has tracked this many items for each that it can list. Then it errs by total / (3k) at most. */
const TRACKED_PER_LISTED = 3;

/** For a sketch that has begun to forget items. */
function warnOfEstimates(sketch: TopK, limit: number): void {
  const listed = sketch.list();
  const shown = listed.slice(0, limit);
  const gaps = shown.map(({ count, lower, upper }) => Math.max(count - lower, upper - count)).filter((gap) => gap > 0);
  if (gaps.length > 0) {
    const widest = gaps.reduce((a, b) => Math.max(a, b));
    warn(`${gaps.length} count(s) are estimates, and may be off by up to ${widest}. --json gives each one's bounds`);
  }
  const mostUnlisted = listed[listed.length - 1].count + Math.floor(sketch.total / (TRACKED_PER_LISTED * sketch.k));
  const mostUnshown = listed.slice(limit).reduce((most, { upper }) => Math.max(most, upper), mostUnlisted);
  if (shown.some(({ lower }) => lower < mostUnshown)) {
    warn(`the ranking is not certain: an item that is left out may have come up to ${mostUnshown} times`);
  }
}

function* tableOf(entries: readonly TopKEntry[], headings: readonly string[]): Iterable<string> {
  yield headerOf([...headings, "count"]);
  for (const { item, count } of entries) yield `${cellsOf(splitValues(keyOf(item), headings.length))}${count}\n`;
}

async function top(files: readonly string[], options: TopOptions): Promise<void> {
  const { column = [], limit, json } = options;
  if (limit > MOST_K) throw new UsageError("--limit is at most 100,000");
  const headings =
    column.length > 1 ? ownHeadings("--column", column, json ? ["count", "lower", "upper"] : []) : ["item"];
  const paths = inputsOf(files);
  const destination = options.save === undefined ? undefined : checkDestination(options.save, paths);
  const sketch = new TopK({ k: Math.max(LEAST_K, limit), hasher: hasherFor(keyKindOf(options)) });

  const hasher = new BatchHasher(sketch.hasher);
  let tracked = 0;
  for await (const { keys } of readRows(paths, options, { keepsKeys: true }, terminal)) {
    sketch.addHashes(hasher.hash(keys), keys.count, (row) => {
      tracked++;
      return itemOf(keys.textAt(row));
    });
    checkHeap("the items that are held", "shorter items or a lower --limit");
  }

  if (destination) await replaceFile(destination, sketch.toBytes());
  const shown = sketch.list().slice(0, limit);
  const toObject = ({ item, ...figures }: TopKEntry): object => ({
    ...named(headings, splitValues(keyOf(item), headings.length)),
    ...figures,
  });
  // Before the rows, since a reader such as `head` may end the run.
  if (tracked >= TRACKED_PER_LISTED * sketch.k) warnOfEstimates(sketch, limit);
  const advice = shown.map(({ item }) => encodingAdvice(decode(keyOf(item)))).find(Boolean);
  if (advice) warn(`bytes are shown as \\udc80 to \\udcff${advice}`);
  await writeAll(json ? jsonArrayOf(shown, toObject) : tableOf(shown, headings));
}

export function declareTop(program: Command): void {
  readingFiles(program.command("top"))
    .summary("list the most frequent items")
    .description(
      "List the most frequent items, with their counts. A count is exact unless a warning says that it is an estimate.",
    )
    .option("--limit <count>", "how many items to list, up to 100,000", parseLimit, 10)
    .option("--save <file>", "also save the sketch, for merge and inspect")
    .option("--json", "print JSON, with each count's bounds")
    .addHelpText(
      "after",
      examples("pds top searches.txt --ignore-case", "pds top access.log --column path --column status --limit 20"),
    )
    .action(top);
}
