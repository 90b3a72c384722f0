import { readCatalog } from "@pds/storage";
import type { Command } from "commander";
import { toCell, toJson } from "../printing/escapes";
import { warn, write, writeAll } from "../printing/output";
import { describeRetain } from "../stores/counter";
import { type StoreOptions, withStore } from "../stores/open";
import { examples } from "./flags/shared";
import { usingStore } from "./flags/store";

async function ls(options: StoreOptions & { json?: boolean }): Promise<void> {
  const entries = await withStore(options, { mayCreate: false }, readCatalog);
  if (entries.length === 0)
    warn("the store lists nothing. A counter is listed from its first write; check --table too");
  if (options.json) return write(`${toJson(entries)}\n`);
  const rows = entries.map(({ kind, prefix, per = "", timeZone = "", retain }) =>
    [kind, prefix, per, timeZone, retain === undefined ? "" : describeRetain(retain)].map(toCell),
  );
  return writeAll([["kind", "prefix", "per", "timeZone", "retain"], ...rows].map((cells) => `${cells.join("\t")}\n`));
}

export function declareLs(program: Command): void {
  usingStore(program.command("ls"))
    .summary("list what a store holds")
    .description("Print the store's counters and histories, with the settings that they were written with.")
    .option("--json", "print JSON, with retain in milliseconds, or null for ever")
    .addHelpText("after", examples("pds ls --store sqlite:site.db"))
    .action(ls);
}
