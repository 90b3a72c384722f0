// The command against DuckDB, which takes about 100 MB, and so is no dependency: it is used where it has been installed.
import { createRequire } from "node:module";
import { describeRun, medians, type Verdict, versus } from "./shell";

const DUCKDB = "@duckdb/node-api";

function isInstalled(): boolean {
  try {
    createRequire(import.meta.url).resolve(DUCKDB);
    return true;
  } catch {
    return false;
  }
}

/** The root mean square of the relative errors of rows that end in a count. */
function errorAgainst(exact: ReadonlyMap<string, number>): Verdict {
  return (output) => {
    const squares = output.split("\n").map((row) => {
      const cells = row.split("\t");
      const count = Number(cells.pop());
      const truth = exact.get(cells.join("\t"));
      if (truth === undefined) throw new Error(`The row ${row} is of no group in the file.`);
      return (count / truth - 1) ** 2;
    });
    return `error ${(100 * Math.sqrt(squares.reduce((a, b) => a + b) / squares.length)).toFixed(2)}%`;
  };
}

/** In `query`, $1 is the file. It has no single quotes. */
export function againstDuckDb(
  ours: string,
  query: string,
  file: string,
  exact: ReadonlyMap<string, number>,
  rounds: number,
): string {
  const peer = isInstalled() ? [`"$0" "$3" ${DUCKDB} '${query}' "$2"`] : [];
  const [ourRun, peerRun] = medians([ours, ...peer], file, rounds);
  const verdict = errorAgainst(exact);
  return peerRun ? versus(ourRun, peerRun, verdict) : `${describeRun(ourRun, verdict)}; ${DUCKDB} is not installed`;
}
