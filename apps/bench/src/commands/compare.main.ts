import { type Hasher, murmur64a, xxhash64 } from "@pds/hash";
import { explainSystemError, InputError } from "@pds/input";
import { parseErrorRate } from "@pds/input/amounts";
import { Command, InvalidArgumentError, Option } from "commander";
import { conclusionsOf } from "../compare/conclusions";
import { compareGenerated, DEFAULT_SIZES } from "../compare/generated";
import { compare } from "../compare/measure";
import { DEFAULT_REPORT, reportFile } from "../compare/report-file";
import type { Row } from "../compare/rows";
import { fileSource, type Source } from "../compare/source";
import { formatRows, notesOf } from "../compare/table";
import { describeMachine } from "../measuring/machine";
import { showProgress, userPath } from "../printing/terminal";
import { formatCount } from "../printing/units";
import { readItems } from "../sizing/size";

interface Options {
  capacity?: number;
  errorRate?: number;
  hash: string;
  json?: boolean;
  report?: string | true;
}

function asArgument(read: (text: string) => number): (text: string) => number {
  return (text) => {
    try {
      return read(text);
    } catch (error) {
      throw new InvalidArgumentError((error as Error).message);
    }
  };
}

const command = new Command("npm start --")
  .description(
    "Compare a Set, a bitmap, HyperLogLog, and Bloom, cuckoo and ribbon filters on generated visits or your file.",
  )
  .argument("[file]", "one item a line, or - for standard input")
  .option("--capacity <count>", "compare at this many distinct items, such as 50M", asArgument(readItems))
  .option(
    "--error-rate <rate>",
    "the filters' false-positive rate, such as 0.1%",
    asArgument((text) => parseErrorRate(text)),
  )
  .addOption(new Option("--hash <name>", "the hasher").choices(["murmur64a", "xxhash64"]).default("murmur64a"))
  .option("--json", "print the rows as JSON (add --silent before -- to drop npm's own lines)")
  .option("--report [page]", `also write an HTML page with charts and a calculator (default: ${DEFAULT_REPORT})`)
  .usage("[file] [options]")
  .parse();
const options = command.opts<Options>();
const [file] = command.args;
if (file !== undefined && options.capacity !== undefined) {
  command.error("error: give a file or --capacity, not both. A file is compared at its own size.");
}

// A reader such as `head` may leave early. Then only a report is worth finishing.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
    if (stream === process.stdout && options.report === undefined) process.exit();
  });
}

/** Says what is under way, unless a program is reading. */
function announce(text: string): void {
  showProgress("");
  if (!options.json) console.error(text);
}

async function* rowsOfEachSize(hasher: Hasher, source?: Source): AsyncIterable<Row[]> {
  const { capacity, errorRate } = options;
  if (source) {
    const onCounted = (count: number): void => announce(`Comparing on about ${formatCount(count)} distinct lines...`);
    yield compare(source, hasher, { errorRate, onCounted });
    return;
  }
  const sizes = capacity === undefined ? DEFAULT_SIZES : [capacity];
  const counts = new Intl.ListFormat("en").format(sizes.map(formatCount));
  announce(`Comparing on ${counts} distinct ${capacity === 1 ? "visitor" : "visitors"}...`);
  for (const visitors of sizes) yield compareGenerated(visitors, hasher, { errorRate });
}

try {
  const hasher = options.hash === "xxhash64" ? await xxhash64() : murmur64a();
  const report = options.report === undefined ? undefined : await reportFile(options.report, file);
  const source = file === undefined ? undefined : await fileSource(userPath(file));
  const rows: Row[] = [];
  for await (const group of rowsOfEachSize(hasher, source)) {
    showProgress("");
    if (!options.json) console.log(`${formatRows(group, rows.length === 0)}\n`);
    rows.push(...group);
  }
  if (options.json) console.log(JSON.stringify(rows, null, 2));
  else console.log([...notesOf(rows), "", ...conclusionsOf(rows)].join("\n"));
  if (report) {
    const { comparisonReport } = await import("../report/comparison");
    await report.write(
      comparisonReport(rows, { input: source?.name, hasher: options.hash, machine: describeMachine() }),
    );
    // Standard output holds nothing but the JSON, where that was asked for.
    (options.json ? console.error : console.log)(`\nWrote ${report.path}`);
  }
} catch (caught) {
  showProgress("");
  const error = explainSystemError(caught, file ?? "");
  if (!(error instanceof InputError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
