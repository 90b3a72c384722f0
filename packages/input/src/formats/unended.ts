// A last line without a line end is either how its file was saved, or one that is still being written.
import { open, stat } from "node:fs/promises";
import { MINUTE } from "@pds/calendar";
import { settle } from "@pds/core";
import { isPacked } from "../bytes/unpack";
import { nameOf } from "../errors";
import type { Needs } from "../options";
import type { FormatReader } from "./format-reader";
import { JsonLinesReader } from "./json/json-lines";
import { LogReader } from "./log/log-reader";
import type { Source } from "./source";

async function isCompressed(path: string): Promise<boolean> {
  const file = await open(path);
  try {
    return isPacked((await file.read(Buffer.alloc(4))).buffer);
  } finally {
    await file.close();
  }
}

/** Asks the command about the line, unless it is known to be whole. The user is told of one that is left out. */
export async function leavesOut(line: Buffer, source: Source, reader: FormatReader, needs: Needs): Promise<boolean> {
  const { path } = source;
  if (!needs.leavesUnended || line.toString().trim() === "") return false;
  if (reader instanceof JsonLinesReader && settle(() => JSON.parse(line.toString())).status === "fulfilled")
    return false;
  const facts = path === "-" ? undefined : await stat(path);
  if (facts?.isFile() && (await isCompressed(path))) return false;
  const isLog = reader instanceof LogReader;
  const isChanging = facts?.isFile() === true && Date.now() - facts.mtimeMs < MINUTE;
  if (!needs.leavesUnended({ isLog, isChanging })) return false;
  const cure = isLog ? "end it" : "end it, or run this again in a minute";
  source.report(
    `${nameOf(path)}: the last line has no line end, so it may be half written, and is left for the next run. If it is whole, ${cure}`,
  );
  return true;
}
