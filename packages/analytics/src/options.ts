import { checkOptions } from "@pds/core";
import { type CounterOptions, OPTION_NAMES } from "@pds/timeline";

/** The options of a `SumCounter`, which the other counters take too. */
export interface NamedCounterOptions extends CounterOptions {
  /** The figure's name, such as `"views"`. Every store key starts with it. */
  prefix: string;
}

/** `more` names the options of the counter's sketch. */
export function checkCounterOptions(options: NamedCounterOptions, more: readonly string[] = []): void {
  if (options !== undefined) checkOptions(options, [...OPTION_NAMES, ...more]);
  if (options?.prefix === undefined) throw new TypeError('A prefix must name the figure, as in { prefix: "views" }.');
}
