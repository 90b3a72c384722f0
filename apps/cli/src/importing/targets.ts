// The counters that an import writes to.
import { type OpenedCounter, openCounter } from "@pds/analytics/internal";
import { isSameZone, Periods, type TimeZone } from "@pds/calendar";
import { UsageError, type Wanted } from "@pds/input";
import type { Store } from "@pds/storage";
import { warn } from "../printing/output";
import { CounterChoice, type CounterOptions, type Kind } from "../stores/counter";
import { keepingExpiries, retainFor } from "../stores/expiry";

/** A counter that the flags ask for. */
export interface Goal {
  readonly kind: Kind;
  readonly prefix: string;
  /** What it takes of each row. Visitors and `--count` have none. */
  readonly column?: Wanted;
}

export interface Target extends Goal {
  readonly opened: OpenedCounter;
  readonly periods: Periods;
  readonly retain: number;
  /** Rows before this time are not kept. */
  readonly oldestKept: number;
}

/** Pages reach the visitors' counter whole and in order, so a larger buffer would save no write. */
const VISITORS_BYTES = 2 ** 21;

/** Checks the flags at once, before any connection is made. The function that it returns opens the counters. */
export function planTargets(
  goals: readonly Goal[],
  options: CounterOptions & { inputTimeZone?: TimeZone },
): (store: Store) => Promise<Target[]> {
  const repeated = goals.find((goal, i) => goals.findIndex(({ prefix }) => prefix === goal.prefix) < i);
  if (repeated) {
    throw new UsageError(`two counters would be called ${repeated.prefix}. Name one, as in --sum NAME=COLUMN`);
  }
  const choice = new CounterChoice(options);

  return async (store) => {
    const found = [];
    for (const goal of goals) found.push({ goal, counter: await choice.toWrite(store, goal) });
    // A new counter takes the zone of those that are imported with it, or the same day would mean two things.
    const [zone = choice.zoneOfNew, ...others] = found.flatMap(({ counter }) => counter.zone ?? []);
    const otherZone = others.find((other) => !isSameZone(zone, other));
    if (otherZone && !options.inputTimeZone) {
      const zones = `${zone.name} and ${otherZone.name}`;
      throw new UsageError(`the counters are in ${zones}. Pass --input-time-zone, for times without an offset`);
    }
    const targets: Target[] = [];
    for (const { goal, counter } of found) {
      const { kind, prefix } = goal;
      const periods = new Periods(counter.per, counter.zone ?? zone);
      const retain = await retainFor(store, { ...counter, zone: periods.zone }, { ...options, prefix });
      const isVisitors = kind === "visitors";
      const opened = await openCounter(
        isVisitors ? keepingExpiries(store) : store,
        { kind, prefix, per: periods.per, timeZone: periods.zone.name, retain },
        {
          flushEvery: Infinity,
          maxBufferBytes: isVisitors ? VISITORS_BYTES : undefined,
          // A period may expire while the import runs, which is all that this can hear of.
          onError: (error) => warn(error.message),
        },
      );
      const oldestKept = retain === Infinity ? -Infinity : periods.at(Date.now() - retain).start;
      targets.push({ ...goal, opened: opened as OpenedCounter, periods, retain, oldestKept });
    }
    return targets;
  };
}
