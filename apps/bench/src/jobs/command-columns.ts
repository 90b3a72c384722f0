import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { formatCount } from "../printing/units";
import { againstDuckDb } from "./command-duckdb";
import type { Figure } from "./figure";
import { describeRun, medians, versus } from "./shell";
import { exactVisitors, writeVisits } from "./visit-files";

interface Contest {
  name: string;
  ours: string;
  /** A program that has to be installed, and the script that uses it. */
  peer?: { program: string; script: string };
  /** The same question to DuckDB. */
  query?: string;
}

const pds = (words: string): string => `"$0" "$1" ${words} "$2"`;
const importBy = (column: string): string =>
  `${pds(`import --store "sqlite:$2.db" --column user --by ${column}`)} | cut -d' ' -f2 && rm "$2.db"`;
const sorted = (cut: string): Contest["peer"] => ({
  program: "cut",
  script: `cut ${cut} "$2" | LC_ALL=C sort -u | wc -l`,
});

/** The day is cut from the time's text, which is right only where all times are in the wanted zone. */
function perPageAndDay(flags: string, visitor: string, pageAndDay: string, condition = ""): Contest["peer"] {
  const program = `${condition} { g = ${pageAndDay}; if (!seen[g, ${visitor}]++) n[g]++ } END { for (g in n) print g, n[g] }`;
  return { program: "mawk", script: `LC_ALL=C mawk ${flags} '${program}' "$2" | wc -l` };
}

const CONTESTS: Record<"csv" | "log" | "jsonl", Contest[]> = {
  csv: [
    { name: "count --column against cut | sort -u", ours: pds("count --column user"), peer: sorted("-d, -f2") },
    {
      name: "count --by --per against mawk",
      ours: `${pds("count --column user --by path --per day")} | tail -n +2 | wc -l`,
      peer: perPageAndDay("-F,", "$2", '$3 " " substr($4, 1, 10)', "NR > 1"),
    },
    {
      name: "count --column against DuckDB",
      ours: pds("count --column user"),
      query: "SELECT approx_count_distinct(user) FROM read_csv($1)",
    },
    {
      name: "count --by --per against DuckDB",
      ours: `${pds("count --column user --by path --per day")} | tail -n +2`,
      query:
        "SELECT path, make_timestamp(epoch_us(time))::DATE, approx_count_distinct(user) FROM read_csv($1) GROUP BY ALL",
    },
    {
      name: "dedup --column against mawk",
      ours: `${pds("dedup --column user")} | wc -l`,
      peer: { program: "mawk", script: `LC_ALL=C mawk -F, '!seen[$2]++' "$2" | wc -l` },
    },
    { name: "import --by into SQLite", ours: importBy("path") },
    { name: "import --by with a page for each row", ours: importBy("id") },
    {
      name: "count --by with a group for each row",
      ours: `${pds("count --column user --by id")} | tail -n +2 | wc -l`,
    },
  ],
  log: [
    { name: "count --column against cut | sort -u", ours: pds("count --column ip"), peer: sorted("-d' ' -f1") },
    {
      name: "count --by --per against mawk",
      ours: `${pds("count --column ip --by path --per day")} | tail -n +2 | wc -l`,
      peer: perPageAndDay("", "$1", '$7 " " substr($4, 2, 11)'),
    },
    {
      name: "count --log-format against cut | sort -u",
      ours: pds("count --column ip --log-format combined"),
      peer: sorted("-d' ' -f1"),
    },
  ],
  jsonl: [
    {
      name: "count --column against jq | sort -u",
      ours: pds("count --column user"),
      peer: { program: "jq", script: 'jq -r .user "$2" | LC_ALL=C sort -u | wc -l' },
    },
    {
      name: "count --column against DuckDB",
      ours: pds("count --column user"),
      query: "SELECT approx_count_distinct(user) FROM read_ndjson($1)",
    },
  ],
};

function isInstalled(program: string): boolean {
  return spawnSync("sh", ["-c", 'command -v "$0"', program]).status === 0;
}

function measure({ ours, peer }: Contest, file: string, rounds: number): string {
  const hasPeer = peer !== undefined && isInstalled(peer.program);
  const [ourRun, peerRun] = medians(hasPeer ? [ours, peer.script] : [ours], file, rounds);
  if (hasPeer) return versus(ourRun, peerRun);
  return describeRun(ourRun) + (peer ? `; ${peer.program} is not installed` : "");
}

/** Importing is measured against counting the same groups, which is all of its work but the store's. */
function manyPagesFigure(scale: number, folder: string, rounds: number): Figure {
  const traffic = { visits: 500_000 * scale, pages: 100_000 * scale, days: 1 };
  const file = join(folder, "pages.csv");
  writeVisits(file, "csv", traffic);
  const counting = `${pds("count --column user --by path --per day")} | tail -n +2 | wc -l`;
  const [importRun, countRun] = medians([importBy("path"), counting], file, rounds);
  rmSync(file);
  const name = `${formatCount(traffic.visits)} rows over ${formatCount(traffic.pages)} pages: pds import against count --by --per`;
  return { name, value: versus(importRun, countRun) };
}

export function columnFigures(scale: number, folder: string): Figure[] {
  const traffic = { visits: 2e6 * scale, pages: 100, days: 7 };
  const exact = exactVisitors(traffic);
  const rounds = scale < 1 ? 1 : 3;
  const figures = (["csv", "log", "jsonl"] as const).flatMap((format) => {
    const file = join(folder, `visits.${format}`);
    writeVisits(file, format, traffic);
    const ofFormat = CONTESTS[format].map((contest) => ({
      name: `${formatCount(traffic.visits)} rows of ${format}: pds ${contest.name}`,
      value: contest.query
        ? againstDuckDb(contest.ours, contest.query, file, exact, rounds)
        : measure(contest, file, rounds),
    }));
    rmSync(file);
    return ofFormat;
  });
  return [...figures, manyPagesFigure(scale, folder, rounds)];
}
