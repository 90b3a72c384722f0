import { PERS } from "@pds/calendar";
import { type Command, Option } from "commander";
import { parseRetain } from "./amounts";
import { choice } from "./shared";

/** Gives a command the flags that become its StoreOptions. */
export function usingStore(command: Command): Command {
  return command
    .addOption(
      new Option("--store <url>", "sqlite:FILE, redis://HOST or postgres://HOST/DATABASE")
        .env("PDS_STORE")
        .makeOptionMandatory(),
    )
    .option("--table <name>", 'the table in SQLite or PostgreSQL (default: "pds")');
}

/** Those, and the flags that become its CounterOptions. */
export function usingCounter(command: Command): Command {
  return usingStore(command)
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

export function visitorsPrefix(): Option {
  return new Option("--prefix <prefix>", "the name of the visitors' counter, which its keys start with").default("uv");
}
