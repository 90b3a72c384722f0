import { resolve } from "node:path";

/** Shows one line of progress, on a terminal only. An empty text clears it. */
export function showProgress(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text.slice(0, (process.stderr.columns || 80) - 1)}`);
}

/** npm runs scripts from the repository's root, but a user's paths start from where the command was typed. */
export function userPath(path: string): string {
  return path === "-" ? path : resolve(process.env.INIT_CWD ?? ".", path);
}

/** Lays rows out in columns: the first `textColumns` to the left, the numbers to the right. An empty row is a gap. */
export function formatTable(
  rows: readonly (readonly string[])[],
  textColumns: number,
  leastWidths: readonly number[] = [],
): string {
  const widths = rows[0].map((_, column) =>
    Math.max(leastWidths[column] ?? 0, ...rows.map((row) => row[column]?.length ?? 0)),
  );
  const pad = (cell: string, column: number): string =>
    column < textColumns ? cell.padEnd(widths[column]) : cell.padStart(widths[column]);
  return rows.map((row) => row.map(pad).join("  ").trimEnd()).join("\n");
}
