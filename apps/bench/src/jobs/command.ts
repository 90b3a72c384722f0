import { spawnSync } from "node:child_process";
import { appendFileSync, existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { formatBytes } from "@pds/input";
import { showProgress } from "../terminal";
import { formatCount } from "../units";
import { type Figure, times } from "./figure";

const TIME = "/usr/bin/time";

interface Run {
  seconds: number;
  peakBytes: number;
  output: string;
}

/** The command line's arguments reach the shell as $0, $1 and $2, never as its text. */
function run(script: string, file: string): Run {
  showProgress(script);
  const pds = createRequire(import.meta.url).resolve("@pds/cli/bin/pds.js");
  const start = performance.now();
  const { stdout, stderr, status } = spawnSync(TIME, ["-f", "%M", "sh", "-c", script, process.execPath, pds, file], {
    encoding: "utf8",
  });
  if (status !== 0) throw new Error(`${script} failed: ${stderr}`);
  return { seconds: (performance.now() - start) / 1000, peakBytes: 1024 * Number(stderr), output: stdout.trim() };
}

function median(script: string, file: string): Run {
  return [1, 2, 3].map(() => run(script, file)).sort((a, b) => a.seconds - b.seconds)[1];
}

function versus(ours: Run, theirs: Run): string {
  const [a, b] = [ours, theirs].map(
    (each) => `${each.seconds.toFixed(2)} s, ${formatBytes(each.peakBytes)}, ${each.output} lines`,
  );
  return `${times(theirs.seconds / ours.seconds)} faster (${a}; against ${b})`;
}

export function commandFigures(scale: number, folder: string): Figure[] {
  if (process.platform !== "linux" || !existsSync(TIME))
    return [{ name: "the pds command", value: `not run: it needs GNU ${TIME}` }];
  const [distinct, file] = [1e7 * scale, join(folder, "lines.txt")];
  // Two strides through the ids, interleaved: each id comes twice, far apart.
  for (let first = 0; first < distinct; first += 10_000) {
    const pair = (i: number): string => `user_${(i * 7_368_787) % distinct}\nuser_${(i * 2_750_159) % distinct}\n`;
    appendFileSync(file, Array.from({ length: 10_000 }, (_, i) => pair(first + i)).join(""));
  }
  const lines = `${formatCount(2 * distinct)} lines, half of them distinct`;
  const count = median('"$0" "$1" count "$2"', file);
  const sort = median('LC_ALL=C sort -u "$2" | wc -l', file);
  const dedup = median(`"$0" "$1" dedup --capacity ${distinct} "$2" | wc -l`, file);
  const growing = run('"$0" "$1" dedup "$2" | wc -l', file);
  const awk = run(`LC_ALL=C awk '!seen[$0]++' "$2" | wc -l`, file);
  return [
    { name: `pds count against sort -u, ${lines}`, value: versus(count, sort) },
    { name: "pds dedup --capacity against awk, the same lines", value: versus(dedup, awk) },
    { name: "pds dedup, growing, against awk", value: versus(growing, awk) },
  ];
}
