import type { TimeZone } from "@pds/calendar";
import { UsageError } from "./errors";

/** A column that the command needs, and the option that named it. */
export interface Wanted {
  option: "--column" | "--by" | "--time";
  name: string;
}

export type DateOrder = "dmy" | "mdy";

export const FORMATS = ["lines", "csv", "tsv", "jsonl", "log"] as const;
export type Format = (typeof FORMATS)[number];

/** What the user says about the input. Every command that reads files takes these, and what is left out is inferred. */
export interface InputOptions {
  /** The columns that make up a row's key. Default: the whole row. */
  column?: string[];
  ignoreCase?: boolean;
  format?: Format;
  encoding?: string;
  header?: boolean;
  delimiter?: string;
  /** One character, or "none". */
  quote?: string;
  escape?: string;
  logFormat?: string;
}

export interface TimeNeed {
  column: string;
  /** That of times without an offset. */
  zone: TimeZone;
  dateOrder?: DateOrder;
}

/** What a command needs of each row, besides its key. */
export interface Needs {
  by?: readonly string[];
  time?: TimeNeed;
  /** The key will be read as a number. */
  numbers?: boolean;
}

/** Who is told how the reading goes. */
export interface Listener {
  warn(message: string): void;
  /** Called with the length of each piece of text. */
  advance?(bytes: number): void;
}

/** The key's columns, then the group's, then the time's. */
export function wantedColumns({ column = [] }: InputOptions, { by = [], time }: Needs): Wanted[] {
  return [
    ...column.map((name): Wanted => ({ option: "--column", name })),
    ...by.map((name): Wanted => ({ option: "--by", name })),
    ...(time ? [{ option: "--time", name: time.column } as const] : []),
  ];
}

/** The format that the options name or imply. Undefined if it is left to be inferred. */
export function statedFormat(options: InputOptions, wanted: readonly Wanted[]): Format | undefined {
  const tableOption = (["delimiter", "quote", "escape"] as const).find((name) => options[name] !== undefined);
  const isLog = options.logFormat !== undefined;
  const implied = isLog ? "log" : tableOption ? "csv" : wanted.length === 0 ? "lines" : undefined;
  const format = options.format ?? implied;
  if (isLog && format !== "log") throw new UsageError(`--log-format does not go with --format ${format}`);
  if (tableOption && format !== "csv" && format !== "tsv") {
    throw new UsageError(
      `--${tableOption} is for tables, and does not go with ${isLog ? "--log-format" : `--format ${format}`}`,
    );
  }
  if (isLog && options.header) throw new UsageError("--header is for tables, and does not go with --log-format");
  if (format === "lines" && wanted.length > 0) {
    throw new UsageError(`${wanted[0].option} needs columns, which --format lines has not`);
  }
  const { delimiter, quote = '"' } = options;
  if (
    delimiter !== undefined &&
    [quote, options.escape].some((mark) => mark?.length === 1 && delimiter.includes(mark))
  ) {
    throw new UsageError("--delimiter must differ from --quote and --escape");
  }
  return format;
}

/** True if each line is a key as it stands, so that a command may hash `readPlainLines` without asking for rows. */
export function isPlainLines(options: InputOptions, needs: Needs = {}): boolean {
  return statedFormat(options, wantedColumns(options, needs)) === "lines" && !options.ignoreCase && !options.header;
}
