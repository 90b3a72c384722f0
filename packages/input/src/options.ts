import type { TimeZone } from "@pds/calendar";
import { UsageError } from "./errors";

/** A column that the command needs, and the option that named it. */
export interface Wanted {
  option: "--column" | "--by" | "--time" | "--where" | "--sum" | "--quantiles" | "--top";
  name: string;
}

export type DateOrder = "dmy" | "mdy";

export const FORMATS = ["lines", "csv", "tsv", "jsonl", "log"] as const;
export type Format = (typeof FORMATS)[number];

/** A column is this text, or has a match of this pattern. No value counts as empty text. */
export interface Condition {
  column: string;
  expected: string | RegExp;
  isNegated: boolean;
}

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
  /** Only the rows that meet all of these are read. */
  where?: Condition[];
  /** The texts that are no value, in place of a table's unquoted `\N` and `NULL`. */
  null?: string[];
  /** The zone of times without an offset. */
  inputTimeZone?: TimeZone;
}

export interface TimeNeed {
  column: string;
  /** That of times without an offset, unless the options have one. */
  zone: TimeZone;
  dateOrder?: DateOrder;
}

/** What a command needs of each row, besides its key. */
export interface Needs {
  by?: readonly string[];
  time?: TimeNeed;
  /** The key will be read as a number. */
  numbers?: boolean;
  /** The key will be kept, and not only hashed. */
  keepsKeys?: boolean;
  /** Rows will be printed as they came: those with a key, or "all". */
  text?: "keyed" | "all";
  /** With `time`: a batch is to have `entries`, with these columns. */
  entries?: readonly Wanted[];
  /** Asked about a last line that has no line end. True leaves it out. Default: it is read. */
  leavesUnended?(file: UnendedFile): boolean;
}

/** What hints at whether a file's writer is still in the middle of its last line. */
export interface UnendedFile {
  /** Servers end every line. */
  isLog: boolean;
  /** It has changed in the last minute. False for a pipe. */
  isChanging: boolean;
}

/** Who is told how the reading goes. */
export interface Listener {
  warn(message: string): void;
  /** Called with the length of each piece of text. */
  advance?(bytes: number): void;
}

/** The key's columns, then the group's, the time's, the entries' and the conditions'. */
export function wantedColumns(
  { column = [], where = [] }: InputOptions,
  { by = [], time, entries = [] }: Needs,
): Wanted[] {
  return [
    ...column.map((name): Wanted => ({ option: "--column", name })),
    ...by.map((name): Wanted => ({ option: "--by", name })),
    ...(time ? [{ option: "--time", name: time.column } as const] : []),
    ...entries,
    ...where.map(({ column: name }): Wanted => ({ option: "--where", name })),
  ];
}

/** The format that the options name or imply. Undefined if it is left to be inferred. */
export function statedFormat(options: InputOptions, wanted: readonly Wanted[]): Format | undefined {
  const isTable = (options.delimiter ?? options.quote ?? options.escape) !== undefined;
  if (options.format === "lines" && wanted.length > 0) {
    throw new UsageError(`${wanted[0].option} needs columns, which --format lines has not`);
  }
  if (options.format) return options.format;
  if (options.logFormat !== undefined) return "log";
  return isTable ? "csv" : wanted.length === 0 ? "lines" : undefined;
}

/** True if each line is a key as it stands, so that a command may hash `readLines` without asking for rows. */
export function isPlainLines(options: InputOptions, needs: Needs = {}): boolean {
  return (
    statedFormat(options, wantedColumns(options, needs)) === "lines" &&
    !options.ignoreCase &&
    !options.header &&
    !options.null
  );
}
