import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { formatBytes } from "@pds/input";
import { programPath } from "../measuring/program-path";
import { showProgress } from "../printing/terminal";
import { times } from "./figure";

const TIME = "/usr/bin/time";

/** Why commands cannot be measured here, if they cannot. */
export const obstacle = process.platform === "linux" && existsSync(TIME) ? undefined : `not run: it needs GNU ${TIME}`;

export interface Run {
  seconds: number;
  /** Of all its processes and threads together. */
  processorSeconds: number;
  peakBytes: number;
  output: string;
}

/** Node, the command, the file and the program that runs DuckDB reach the shell as $0 to $3, never as its text. */
export function run(script: string, file: string): Run {
  showProgress(script);
  const pds = createRequire(import.meta.url).resolve("@pds/cli/bin/pds.js");
  const duckdb = programPath("duckdb.main.js");
  const start = performance.now();
  const { stdout, stderr, status } = spawnSync(
    TIME,
    ["-f", "%M %U %S", "sh", "-c", script, process.execPath, pds, file, duckdb],
    {
      encoding: "utf8",
    },
  );
  const [kilobytes, user, system] = stderr.split(" ").map(Number);
  // Anything else on standard error is a warning, or a failure early in a pipeline.
  if (status !== 0 || Number.isNaN(kilobytes)) throw new Error(`${script} failed: ${stderr}`);
  return {
    seconds: (performance.now() - start) / 1000,
    processorSeconds: user + system,
    peakBytes: 1024 * kilobytes,
    output: stdout.trim(),
  };
}

/** Each script's median run. They take turns, so that a slow spell of the machine falls on all. */
export function medians(scripts: readonly string[], file: string, rounds: number): Run[] {
  const runs = scripts.map((): Run[] => []);
  for (let round = 0; round < rounds; round++)
    for (const [i, script] of scripts.entries()) runs[i].push(run(script, file));
  const median = (each: readonly Run[], figure: "seconds" | "processorSeconds"): Run =>
    each.toSorted((a, b) => a[figure] - b[figure])[rounds >> 1];
  return runs.map((each) => ({
    ...median(each, "seconds"),
    processorSeconds: median(each, "processorSeconds").processorSeconds,
  }));
}

/** What to say of a run's output. */
export type Verdict = (output: string) => string;

export function describeRun(run: Run, verdict: Verdict = (output) => `answer ${output}`): string {
  const { seconds, processorSeconds, peakBytes, output } = run;
  return `${seconds.toFixed(2)} s, ${processorSeconds.toFixed(2)} s of processor, ${formatBytes(peakBytes)}, ${verdict(output)}`;
}

export function versus(ours: Run, theirs: Run, verdict?: Verdict): string {
  const ratios = `${times(theirs.seconds / ours.seconds)} as fast, ${times(theirs.processorSeconds / ours.processorSeconds)} in processor time`;
  return `${ratios} (${describeRun(ours, verdict)}; against ${describeRun(theirs, verdict)})`;
}
