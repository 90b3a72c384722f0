// What the commands' flags have in common.

import { type Command, Option } from "commander";
import { warn } from "../../printing/output";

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

/** An option whose repeats add up, under a parser of its own. */
export class RepeatedOption extends Option {}

/** Where repeats of an option do not add up, the last wins. The user is told, unless it is a switch that was only repeated. */
export function warnOfRepeats(command: Command): void {
  const latest = new Map<string, Option>();
  const warned = new Set<string>();
  for (const option of command.options.filter(
    (each) => each.parseArg !== collect && !(each instanceof RepeatedOption),
  )) {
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

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`;
}
