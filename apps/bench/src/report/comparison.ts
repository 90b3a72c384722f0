import { writeFileSync } from "node:fs";
import { explainSystemError } from "@pds/input";
import type { Row } from "../compare/measure";
import { cellsOf, HEADINGS, notesOf } from "../compare/table";
import { memoryChart } from "./charts";
import { figure, page, paragraph, table } from "./page";

export function comparisonParts(rows: readonly Row[]): string[] {
  return [figure(memoryChart(rows)), table([HEADINGS, ...rows.map(cellsOf)]), ...notesOf(rows).map(paragraph)];
}

export function writeComparisonReport(path: string, sourceName: string, rows: readonly Row[]): void {
  try {
    writeFileSync(path, page(`Memory for ${sourceName}`, comparisonParts(rows)));
  } catch (error) {
    throw explainSystemError(error, path);
  }
}
