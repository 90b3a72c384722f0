import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command, Option } from "commander";
import type { Row } from "../compare/rows";
import { formatComparison } from "../compare/table";
import { JOBS, type JobName } from "../jobs/all";
import { secondsOf } from "../jobs/figure";
import { outputOf } from "../jobs/own-process";
import { measureAccuracy } from "../measuring/accuracy";
import { KEY_KINDS, type KeyKind } from "../measuring/keys";
import { describeMachine } from "../measuring/machine";
import { formatTable, showProgress, userPath } from "../printing/terminal";
import { benchmarkReport } from "../report/benchmark";
import { benchmarkConclusions } from "../report/benchmark-conclusions";
import { memoryChart } from "../report/memory-chart";
import type { Results } from "../report/results";
import { race, type Timing } from "../speed/race";
import { ratiosOf } from "../speed/ratios";
import { ratioTable, timingTable } from "../speed/tables";

const PARTS = ["speed", ...Object.keys(JOBS), "accuracy", "memory"];
const KINDS = Object.keys(KEY_KINDS);

const options = new Command("npm run bench --")
  .description("Measure pds beside its peers, and write the results as JSON and as an HTML report.")
  .addOption(new Option("--only <parts...>", "what to measure").choices(PARTS).default(PARTS, "all"))
  .addOption(new Option("--keys <kinds...>", "the keys for speed").choices(KINDS).default(KINDS, "all"))
  .option("--quick", "a hundredth of the work, to check the benchmark itself")
  .option("--out <folder>", "where to write", "bench-results")
  .parse()
  .opts<{ only: string[]; keys: KeyKind[]; quick?: boolean; out: string }>();
const scale = options.quick ? 0.01 : 1;
const out = userPath(options.out);
mkdirSync(out, { recursive: true });
const scratch = mkdtempSync(join(tmpdir(), "pds-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true })).on("SIGINT", () => process.exit(130));

function print(text: string): void {
  showProgress("");
  console.log(text);
}

/** Runs a part if it was asked for, and says how long it took. */
async function part(name: string, measure: () => unknown): Promise<void> {
  if (!options.only.includes(name)) return;
  showProgress(name);
  const seconds = await secondsOf(measure);
  print(`[${name} took ${seconds.toFixed(1)} s]`);
}

const results: Results = {
  environment: `${describeMachine()}${options.quick ? "; a quick run, too short to quote" : ""}`,
  figures: [],
};
print(results.environment);

await part("speed", async () => {
  const timings: Timing[] = [];
  const [warmUps, repeats] = options.quick ? [0, 1] : [2, 7];
  for (const keys of options.keys) timings.push(...(await race(keys, 1e6 * scale, warmUps, repeats)));
  results.speed = { timings, ratios: ratiosOf(timings) };
  print(`\n${formatTable(timingTable(timings), 2)}\n\n${formatTable(ratioTable(timings), 2)}\n`);
});
for (const [name, measure] of Object.entries(JOBS)) {
  await part(name, async () => {
    const figures = await measure(scale, scratch);
    results.figures.push(...figures.map((figure) => ({ job: name as JobName, ...figure })));
    for (const figure of figures) print(`${figure.name}: ${figure.value}`);
  });
}
await part("accuracy", () => {
  results.accuracy = measureAccuracy(scale);
});
await part("memory", () => {
  results.memory = outputOf<Row[]>("memory.main.js", options.quick ? 1e4 : 1e7);
  print(`\n${formatComparison(results.memory)}`);
  writeFileSync(
    join(out, "memory.svg"),
    `${memoryChart(results.memory)(720).replace("<svg ", '<svg xmlns="http://www.w3.org/2000/svg" ')}\n`,
  );
});

writeFileSync(join(out, "results.json"), `${JSON.stringify(results, null, 2)}\n`);
writeFileSync(join(out, "report.html"), benchmarkReport(results));
const conclusions = benchmarkConclusions(results).flatMap(({ sentences }) => sentences);
if (conclusions.length > 0) print(`\n${conclusions.join("\n")}\n`);
print(`Wrote ${join(out, "report.html")} and results.json`);
