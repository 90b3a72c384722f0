import { PERS } from "@pds/calendar";
import { Command, Option } from "commander";
import { version } from "../package.json";
import { build } from "./commands/build";
import { count } from "./commands/count";
import { dedup } from "./commands/dedup";
import { has } from "./commands/has";
import { importVisits } from "./commands/import";
import { inspect } from "./commands/inspect";
import { merge } from "./commands/merge";
import { plan } from "./commands/plan";
import { quantiles } from "./commands/quantiles";
import { top } from "./commands/top";
import { visitors } from "./commands/visitors";
import { choice, collect, readingFiles, usingStore, warnOfRepeats } from "./flags";
import { DECIMAL_MARKS } from "./numbers/spelling";
import { tell } from "./output";
import { parseCount, parseLimit, parseRate, parseSpan } from "./spellings";

function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`;
}

function dateOrder(): Option {
  return choice("--date-order <order>", "how to read a date such as 03/04/2026", ["dmy", "mdy"]);
}

const MARK_ALIASES = new Map([
  [".", "point"],
  ["dot", "point"],
  [",", "comma"],
]);

export function buildProgram(): Command {
  const program = new Command("pds")
    .description("Count, de-duplicate, filter and summarise large files, in little memory.")
    .version(version)
    .exitOverride()
    .configureOutput({
      outputError: (message) =>
        tell(
          message
            .replace(/^error: /, "")
            .trim()
            .replaceAll("\n", " "),
        ),
    })
    .addHelpText(
      "after",
      examples("pds count urls.txt", "pds count access.log --column ip --per day", "pds dedup urls.txt > unique.txt"),
    );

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

  readingFiles(program.command("build"))
    .summary("save the smallest filter of a set of items")
    .description("Save a RibbonFilter of the items, for has or for a program. It cannot be added to or merged later.")
    .requiredOption("--out <file>", "the file to write")
    .option("--error-rate <rate>", "the share of other items that it may mistake for its own (default: 1%)", parseRate)
    .addHelpText(
      "after",
      examples(
        "pds build blocked.txt --out blocked.pds --error-rate 1e-6",
        "pds build customers.csv --column email --ignore-case --out customers.pds",
      ),
    )
    .action(build);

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

  readingFiles(program.command("quantiles"))
    .summary("estimate the percentiles of a column of numbers")
    .description(
      "Print the count, min, p50, p90, p95, p99 and max of one column of numbers. The percentiles are within 1%, and the rest is exact.",
    )
    .option("--by <column>", "a row for each value of this column; several give one for each combination", collect)
    .addOption(
      choice(
        "--decimal-mark <mark>",
        "what starts a fraction, as in 1.5 or 1,5 (default: inferred)",
        DECIMAL_MARKS,
        MARK_ALIASES,
      ),
    )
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

  program
    .command("merge")
    .summary("combine saved sketches or filters into one file")
    .description(
      "Combine saved sketches or filters of one kind, or Redis HyperLogLog values, into one file. Frequencies, quantiles and cuckoo filters add up: what is merged twice counts twice.",
    )
    .argument("<out>", "the file to write; name it as an input too to add to it")
    .argument("<in...>")
    .addHelpText("after", examples("pds merge week.hll monday.hll tuesday.hll"))
    .action(merge);

  program
    .command("inspect")
    .description("describe a saved sketch, filter or history, or a Redis HyperLogLog value")
    .argument("<file>")
    .option("--limit <count>", "how many of a saved top's items to list", parseLimit, 10)
    .option("--json", "print JSON")
    .addHelpText("after", examples("pds inspect week.hll", "redis-cli --raw GET uv:/:2026-10-08 | pds inspect -"))
    .action(inspect);

  program
    .command("plan")
    .description("size a Bloom filter, and show its rate past capacity")
    .requiredOption("--capacity <count>", "how many distinct items it will hold", parseCount)
    .option("--error-rate <rate>", "its false-positive rate", parseRate, 0.01)
    .option("--json", "print JSON")
    .addHelpText("after", examples("pds plan --capacity 10M --error-rate 1%"))
    .action(plan);

  for (const command of program.commands) warnOfRepeats(command);
  return program;
}
