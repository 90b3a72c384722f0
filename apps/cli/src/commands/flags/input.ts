import { type Condition, DECIMAL_MARKS, FORMATS, type InputOptions, UsageError } from "@pds/input";
import { type Command, InvalidArgumentError, type Option } from "commander";
import { zoneFromOption } from "../../aggregating/zones";
import { warn } from "../../printing/output";
import { choice, collect, RepeatedOption } from "./shared";

const FORMAT_ALIASES = new Map([
  ["ndjson", "jsonl"],
  ["json", "jsonl"],
  ["apache", "log"],
  ["nginx", "log"],
  ["access-log", "log"],
  ["w3c", "log"],
  ["text", "lines"],
]);

/** Delimiters that are hard to type in a shell. */
const DELIMITER_NAMES = new Map([
  ["\\t", "\t"],
  ["tab", "\t"],
  ["space", " "],
]);

function parseDelimiter(text: string): string {
  if (!/^[^\r\n]+$/.test(text)) throw new InvalidArgumentError("Write one or more characters, or tab or space.");
  return DELIMITER_NAMES.get(text.toLowerCase()) ?? text;
}

function parseMark(text: string): string {
  const mark = text === "\\\\" ? "\\" : text;
  if (!/^[!-~]$/.test(mark)) throw new InvalidArgumentError("Write one ASCII character.");
  return mark;
}

function parseQuote(text: string): string {
  return text === "" || text.toLowerCase() === "none" ? "none" : parseMark(text);
}

function parseEncoding(text: string): string {
  // Other tools spell these with underscores, or without the dash.
  const name = text
    .toLowerCase()
    .replace(/^utf[-_]?(8|16)[-_]?(le|be)?(-sig)?$/, "utf-$1$2")
    .replace(/^latin[-_]1$/, "latin1");
  try {
    new TextDecoder(name);
    return name;
  } catch {
    throw new InvalidArgumentError("Write a name such as utf-8, utf-16le, windows-1252, gbk or shift_jis.");
  }
}

/** The first operator counts. Spaces on both sides of it belong to neither the column nor the text. */
function parseCondition(text: string): Condition {
  const [, column, , negation, operator, value] = /^(.+?)( ?)(!?)([=~])\2(.*)$/s.exec(text) ?? [];
  if (column === undefined || /[<>]$/.test(column)) {
    throw new InvalidArgumentError("Write COLUMN=TEXT, COLUMN!=TEXT, COLUMN~PATTERN or COLUMN!~PATTERN.");
  }
  try {
    return { column, expected: operator === "~" ? new RegExp(value) : value, isNegated: negation === "!" };
  } catch (error) {
    throw new InvalidArgumentError(`${(error as Error).message}.`);
  }
}

function refuseConflicts(options: InputOptions): void {
  const { delimiter, quote = '"' } = options;
  const tableOption = (["delimiter", "quote", "escape"] as const).find((name) => options[name] !== undefined);
  const isLog = options.logFormat !== undefined;
  const format = options.format ?? (isLog ? "log" : "csv");
  if (isLog && format !== "log") throw new UsageError(`--log-format does not go with --format ${format}`);
  if (tableOption && format !== "csv" && format !== "tsv") {
    throw new UsageError(
      `--${tableOption} is for tables, and does not go with ${isLog ? "--log-format" : `--format ${format}`}`,
    );
  }
  if (isLog && options.header) throw new UsageError("--header is for tables, and does not go with --log-format");
  if ([quote, options.escape].some((mark) => mark?.length === 1 && delimiter?.includes(mark))) {
    throw new UsageError("--delimiter must differ from --quote and --escape");
  }
}

/** Gives a command the files, and the flags that become its InputOptions. */
export function readingFiles(command: Command): Command {
  return command
    .hook("preAction", () => refuseConflicts(command.opts()))
    .argument(
      "[files...]",
      "text, also under gzip or zstd, or Parquet; standard input if none, or for -. A line may be up to 64 MiB",
    )
    .option(
      "--column <column>",
      "take this column as the item, by name or by number from 1; several make one item (default: the whole line)",
      collect,
    )
    .option("--ignore-case", "take items that differ only in case as one")
    .addOption(
      choice(
        "--format <format>",
        "how the input is written (default: inferred when a column is named)",
        FORMATS,
        FORMAT_ALIASES,
      ),
    )
    .option("--header", "a table's first row names its columns (default: inferred)")
    .option("--no-header", "a table's first row is data")
    .option(
      "--delimiter <text>",
      "what parts a table's cells, such as ';', tab or space (default: inferred)",
      parseDelimiter,
    )
    .option("--quote <character>", "what encloses a table's cell, or none (default: \")", parseQuote)
    .option(
      "--escape <character>",
      "what makes the next quote or delimiter text (default: a quote is doubled)",
      parseMark,
    )
    .option(
      "--log-format <format>",
      "alb, elb, s3, haproxy, envoy, or the format from the nginx or Apache configuration",
    )
    .option(
      "--encoding <name>",
      "such as gbk or windows-1252 (default: by the byte order mark, or else bytes)",
      parseEncoding,
    )
    .addOption(
      new RepeatedOption(
        "--where <condition>",
        "read only rows with COLUMN=TEXT, COLUMN!=TEXT, COLUMN~PATTERN or COLUMN!~PATTERN; all that are given must hold",
      ).argParser((text, earlier: Condition[] = []) => [...earlier, parseCondition(text)]),
    )
    .option(
      "--null <text>",
      "a text that is no value; several add up (default: a table's unquoted \\N and NULL)",
      collect,
    )
    .option(
      "--input-time-zone <zone>",
      "the zone of times without an offset, where times are read (default: that of the periods)",
      (name) => zoneFromOption(name, warn, "--input-time-zone"),
    );
}

export function dateOrder(): Option {
  return choice("--date-order <order>", "how to read a date such as 03/04/2026", ["dmy", "mdy"]);
}

const MARK_ALIASES = new Map([
  [".", "point"],
  ["dot", "point"],
  [",", "comma"],
]);

export function decimalMark(): Option {
  const help = "what starts a fraction, as in 1.5 or 1,5 (default: inferred)";
  return choice("--decimal-mark <mark>", help, DECIMAL_MARKS, MARK_ALIASES);
}
