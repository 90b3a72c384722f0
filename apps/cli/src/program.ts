import { UsageError } from "@pds/input";
import { Command, CommanderError } from "commander";
import { version } from "../package.json";
import { declareBuild } from "./commands/build";
import { declareCount } from "./commands/count";
import { declareDedup } from "./commands/dedup";
import { examples, warnOfRepeats } from "./commands/flags/shared";
import { declareHas } from "./commands/has";
import { declareImport } from "./commands/import";
import { declareInspect } from "./commands/inspect";
import { declareLs } from "./commands/ls";
import { declareMerge } from "./commands/merge";
import { declarePlan } from "./commands/plan";
import { declareQuantiles } from "./commands/quantiles";
import { declareQuery, declareVisitors } from "./commands/query";
import { declareServe } from "./commands/serve";
import { declareTop } from "./commands/top";
import { ClosedPipe, clearProgress, maskPasswordsIn, tell } from "./printing/output";

/** In the order of the help. */
const COMMANDS = [
  declareCount,
  declareDedup,
  declareBuild,
  declareHas,
  declareTop,
  declareQuantiles,
  declareImport,
  declareLs,
  declareQuery,
  declareVisitors,
  declareServe,
  declareMerge,
  declareInspect,
  declarePlan,
];

function buildProgram(): Command {
  const program = new Command("pds")
    .description("Count, de-duplicate, filter and summarise large files, in little memory.")
    .version(version)
    .exitOverride()
    .configureOutput({
      outputError: (message) =>
        tell(
          message
            .replace(/^error: /, "")
            .trim()
            .replaceAll("\n", " "),
        ),
    })
    .addHelpText(
      "after",
      examples("pds count urls.txt", "pds count access.log --column ip --per day", "pds dedup urls.txt > unique.txt"),
    );

  for (const declare of COMMANDS) declare(program);
  for (const command of program.commands) warnOfRepeats(command);
  return program;
}

function exitCodeFor(error: unknown): number {
  if (error instanceof ClosedPipe) return 0;
  // Commander has printed its own message, or the help.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  tell((error as Error).message.replace("allowEviction: true", "--allow-eviction"));
  return error instanceof UsageError ? 2 : 1;
}

/** Runs a command line, without the program's name, and gives its exit code. */
export async function run(args: readonly string[]): Promise<number> {
  maskPasswordsIn([...args, process.env.PDS_STORE ?? ""]);
  try {
    await buildProgram().parseAsync(args, { from: "user" });
    return 0;
  } catch (error) {
    return exitCodeFor(error);
  } finally {
    clearProgress();
  }
}
