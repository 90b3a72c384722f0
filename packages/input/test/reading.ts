import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { timeZoneNamed } from "@pds/calendar";
import { onTestFinished } from "vitest";
import type { InputOptions, Needs } from "../src/options";
import { readRows } from "../src/read";

/** A file that goes when the test ends. This module is loaded once for all the test files. */
function file(contents: string | Buffer): string {
  const folder = mkdtempSync(join(tmpdir(), "pds-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "in"), contents);
  return join(folder, "in");
}

export const lines = (...rows: string[]) => `${rows.join("\n")}\n`;

export const timeIn = (zone = "UTC", column = "time"): Needs => ({
  time: { column, zone: timeZoneNamed(zone), dateOrder: undefined },
});

/** Reads a file in this process. In the warnings it is called "in". */
export async function read(contents: string | Buffer, options: InputOptions, needs: Needs = {}) {
  const path = file(contents);
  const result = { keys: [], times: [], warnings: [], printed: "" };
  let lastHeader;
  const warn = (message) => result.warnings.push(message.replaceAll(path, "in"));
  for await (const batch of readRows([path], options, needs, { warn })) {
    for (let row = 0; row <= batch.count; row++) {
      for (const header of batch.asides.filter((each) => each.row === row)) {
        if (!header.isHeader || header.text !== lastHeader) result.printed += Buffer.from(header.text, "latin1");
        if (header.isHeader) lastHeader = header.text;
      }
      if (row === batch.count) break;
      result.keys.push(batch.keys.at(row).toString());
      if (needs.time) result.times.push(new Date(batch.times[row]).toISOString());
      result.printed += batch.text.subarray(batch.starts[row], batch.ends[row]);
    }
  }
  return result;
}

/** One column's values, and the warnings. */
export async function column(contents: string | Buffer, name: string, options: InputOptions = {}) {
  const { keys, warnings } = await read(contents, { column: [name], ...options });
  return [keys, warnings];
}
