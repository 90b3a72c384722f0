import { PERS } from "@pds/calendar";
import { type Command, Option } from "commander";
import { parseRetain } from "./amounts";
import { choice } from "./shared";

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
