import { accessSync, constants, createReadStream, mkdirSync, type Stats, statSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { explainSystemError, InputError } from "@pds/input";
import { userPath } from "../printing/terminal";

/** From the repository's root, where npm runs its scripts and git ignores this folder. */
export const DEFAULT_REPORT = "bench-results/comparison.html";

const REPORT_START = /^<!doctype html>\n<html lang="en">\n(<meta .*>\n)+<meta name="generator" content="pds">/;

async function holdsOtherData(path: string, stats: Stats): Promise<boolean> {
  return stats.isFile() && stats.size > 0 && !REPORT_START.test(await text(createReadStream(path, { end: 500 })));
}

function isSameFile(stats: Stats, path: string): boolean {
  const other = statSync(path, { throwIfNoEntry: false });
  return stats.isFile() && other?.dev === stats.dev && other.ino === stats.ino;
}

/** Only an empty file or an earlier report is replaced: in `--report urls.txt`, the file was surely meant as the input. */
async function checkTarget(path: string, input?: string): Promise<void> {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats?.isDirectory()) throw new InputError(`${path}: it is a directory`);
  if (stats && input !== undefined && isSameFile(stats, userPath(input))) {
    throw new InputError(`${input}: the report would overwrite it`);
  }
  if (stats && (await holdsOtherData(path, stats))) {
    const advice =
      input === undefined ? "To measure it, put it first: npm start -- FILE --report" : "Name another file";
    throw new InputError(`${path}: it is not an earlier report, and the report would overwrite it. ${advice}`);
  }
  accessSync(stats ? path : dirname(path), constants.W_OK);
}

export interface ReportFile {
  path: string;
  write(html: string): Promise<void>;
}

/** Where `--report` writes. It is checked at once, so that a mistake does not wait for the measurements. */
export async function reportFile(option: string | true, input?: string): Promise<ReportFile> {
  if (option === "-") throw new InputError("To read standard input, put the - first: npm start -- - --report");
  const path = option === true ? resolve(DEFAULT_REPORT) : userPath(option);
  const explain = (error: unknown): never => {
    throw explainSystemError(error, path);
  };
  async function prepare(): Promise<void> {
    if (option === true) mkdirSync(dirname(path), { recursive: true });
    await checkTarget(path, input);
  }
  await prepare().catch(explain);
  // Again, since the measurements can take minutes.
  return {
    path,
    write: (html) =>
      prepare()
        .then(() => writeFileSync(path, html))
        .catch(explain),
  };
}
