// What the commands' flags have in common.
import { PERS } from "@pds/calendar";
import { type Command, InvalidArgumentError, Option } from "commander";
import { FORMATS } from "./input/options";
import { warn } from "./output";
import { parseRetain } from "./spellings";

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

/** One of a few words, in any case. */
export function choice(
  flags: string,
  description: string,
  words: readonly string[],
  aliases = new Map<string, string>(),
): Option {
  const option = new Option(flags, description).choices(words);
  const check = option.parseArg as (word: string, previous: unknown) => string;
  return option.argParser((word, previous) => check(aliases.get(word.toLowerCase()) ?? word.toLowerCase(), previous));
}

/** Parses an option whose repeats add up. Naming a column twice adds nothing. */
export function collect(name: string, earlier: readonly string[] = []): string[] {
  return [...new Set([...earlier, name])];
}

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

/** Gives a command the flags that become its StoreOptions and CounterOptions. */
export function usingStore(command: Command): Command {
  return command
    .addOption(
      new Option("--store <url>", "sqlite:FILE, redis://HOST or postgres://HOST/DATABASE")
        .env("PDS_STORE")
        .makeOptionMandatory(),
    )
    .option("--table <name>", 'the table in SQLite or PostgreSQL (default: "pds")')
    .option("--prefix <prefix>", "what the store's keys start with", "uv")
    .addOption(choice("--per <period>", "the length of a period (default: the store's, or else day)", PERS))
    .option(
      "--time-zone <zone>",
      "the zone of the periods, and of times without an offset (default: the store's, or else UTC)",
    )
    .option(
      "--retain <duration>",
      "how long periods are kept, such as 90d or forever (default: the store's, or else forever)",
      parseRetain,
    );
}

/** Where repeats of an option do not add up, the last wins. The user is told, unless it is a switch that was only repeated. */
export function warnOfRepeats(command: Command): void {
  const latest = new Map<string, Option>();
  const warned = new Set<string>();
  for (const option of command.options.filter(({ parseArg }) => parseArg !== collect)) {
    const setting = option.attributeName();
    command.on(`option:${option.name()}`, () => {
      const earlier = latest.get(setting);
      latest.set(setting, option);
      if (!earlier || warned.has(setting) || (earlier === option && !option.required)) return;
      warned.add(setting);
      const given =
        earlier === option
          ? `${option.long} is given more than once`
          : `${earlier.long} and ${option.long} are both given`;
      warn(`${given}, and the last one counts`);
    });
  }
}
