import { FORMATS } from "@pds/input";
import { type Command, InvalidArgumentError, type Option } from "commander";
import { choice, collect } from "./shared";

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

/** Gives a command the files, and the flags that become its InputOptions. */
export function readingFiles(command: Command): Command {
  return command
    .argument("[files...]", "text files, gzipped or not; standard input if none, or for -. A line may be up to 64 MiB")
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
    .option("--log-format <format>", "the log's format, from the nginx or Apache configuration")
    .option(
      "--encoding <name>",
      "such as gbk or windows-1252 (default: by the byte order mark, or else bytes)",
      parseEncoding,
    );
}

export function dateOrder(): Option {
  return choice("--date-order <order>", "how to read a date such as 03/04/2026", ["dmy", "mdy"]);
}
