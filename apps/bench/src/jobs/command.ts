import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { formatCount } from "../printing/units";
import { columnFigures } from "./command-columns";
import type { Figure } from "./figure";
import { medians, obstacle, run, versus } from "./shell";

function lineFigures(scale: number, folder: string): Figure[] {
  const [distinct, file] = [1e7 * scale, join(folder, "lines.txt")];
  // Two strides through the ids, interleaved: each id comes twice, far apart.
  for (let first = 0; first < distinct; first += 10_000) {
    const pair = (i: number): string => `user_${(i * 7_368_787) % distinct}\nuser_${(i * 2_750_159) % distinct}\n`;
    appendFileSync(file, Array.from({ length: 10_000 }, (_, i) => pair(first + i)).join(""));
  }
  const lines = `${formatCount(2 * distinct)} lines, half of them distinct`;
  const [count, sort, dedup] = medians(
    ['"$0" "$1" count "$2"', 'LC_ALL=C sort -u "$2" | wc -l', `"$0" "$1" dedup --capacity ${distinct} "$2" | wc -l`],
    file,
    scale < 1 ? 1 : 3,
  );
  const growing = run('"$0" "$1" dedup "$2" | wc -l', file);
  const awk = run(`LC_ALL=C awk '!seen[$0]++' "$2" | wc -l`, file);
  rmSync(file);
  return [
    { name: `pds count against sort -u, ${lines}`, value: versus(count, sort) },
    { name: "pds dedup --capacity against awk, the same lines", value: versus(dedup, awk) },
    { name: "pds dedup, growing, against awk", value: versus(growing, awk) },
  ];
}

export function commandFigures(scale: number, folder: string): Figure[] {
  if (obstacle) return [{ name: "the pds command", value: obstacle }];
  return [...lineFigures(scale, folder), ...columnFigures(scale, folder)];
}
