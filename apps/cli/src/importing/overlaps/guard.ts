import type { Overseer } from "@pds/analytics/internal";
import { UNNAMED_SOURCE } from "../names";
import { findInAnyOrder, isReordering } from "./any-order";
import { importedUnnamed, overlapping, shorter } from "./refusals";
import { findInSameOrder } from "./same-order";
import { type Intake, TraceStore } from "./trace-store";
import { type Days, type Trace, tracesOf, withTrace } from "./traces";
import { dayOf, Trail } from "./trail";

type Stretch = Parameters<Overseer["approve"]>[0];

/** What one counter is about to be given: the rows from `start` on. */
interface Plan {
  readonly store: TraceStore;
  readonly start: number;
  readonly traces: ReadonlyMap<number, Trace>;
}

/** How many of its source's rows some key of the counter may have. */
function reachOf({ cursor }: Intake): number {
  return cursor.begun.at(-1)?.[0] ?? cursor.done;
}

/** Stops the load of one source before it writes rows that a counter has from another, and leaves traces of its own. */
export class OverlapGuard implements Overseer {
  /** Whoever hands the load its rows puts them here first, with some that follow. */
  readonly trail = new Trail();
  private readonly file: string;
  private readonly label: string;
  private readonly origin: string;
  private intakes: readonly Intake[] = [];

  constructor(file: string, label: string, origin: string) {
    this.file = file;
    this.label = label;
    this.origin = origin;
  }

  /** How many of the source's rows the furthest counter may have. */
  get reach(): number {
    return Math.max(0, ...this.intakes.map(reachOf));
  }

  begin(intakes: readonly Intake[]): void {
    this.intakes = intakes;
  }

  /** What any of the counters has for these days. */
  async tracesOn(days: readonly number[], intakes = this.intakes): Promise<Trace[]> {
    const found = await Promise.all(intakes.map((intake) => new TraceStore(intake, this.label).read(days)));
    return found.flatMap((ofCounter) => [...ofCounter.values()].flat());
  }

  async approve(stretch: Stretch, writers: readonly Intake[], isLast: boolean): Promise<void> {
    if (isLast) await this.refuseIfShorter(stretch);
    if (this.label !== UNNAMED_SOURCE) await this.refuseIfImportedUnnamed(stretch, writers);
    const { end } = stretch;
    const tracesFrom = new Map<number, Map<number, Trace>>();
    const plans = writers.flatMap((intake) => {
      const start = Math.max(stretch.start, intake.done);
      if (start >= end) return [];
      const all = tracesFrom.get(start) ?? tracesOf(this.trail, this.origin, start, end);
      tracesFrom.set(start, all);
      const { retention, periods, now } = intake.parts;
      const oldest = retention.isEndless ? -Infinity : dayOf(retention.oldestOf(periods, now()).start);
      const traces = new Map([...all].filter(([day]) => day >= oldest));
      return { store: new TraceStore(intake, this.label), start, traces };
    });
    if (plans.length > 0) await this.announce(plans, isLast);
    this.trail.advanceTo(end);
  }

  private async announce(plans: readonly Plan[], isLast: boolean): Promise<void> {
    const days = this.trail.days();
    // A file that is refused leaves no trace, since that would get the right files refused later.
    const read = await Promise.all(plans.map(({ store }) => store.read(days)));
    const cleared = new Set<string>();
    for (const [i, { start }] of plans.entries()) this.refuseOverlap(start, read[i], isLast, cleared);

    // Of two imports that race, the later to change a day sees the other's trace there.
    const replaced = await Promise.all(
      plans.map(({ store, traces }) =>
        store.change(traces.keys(), (had, day) => withTrace(had, traces.get(day) as Trace)),
      ),
    );
    try {
      for (const [i, { start }] of plans.entries()) {
        this.refuseOverlap(start, new Map([...read[i], ...replaced[i]]), isLast, cleared);
      }
    } catch (error) {
      await Promise.all(plans.map(({ store }, i) => this.withdraw(store, replaced[i])));
      throw error;
    }
  }

  /** `cleared` names what has been compared with these rows already. Counters that are loaded together have the same. */
  private refuseOverlap(start: number, days: Days, isLast: boolean, cleared: Set<string>): void {
    const { trail } = this;
    const others = new Map(
      [...days].map(([day, traces]) => [day, traces.filter(({ origin }) => origin !== this.origin)]),
    );
    const traces = [...others.values()].flat();
    const name = JSON.stringify([start, traces]);
    if (traces.length === 0 || cleared.has(name)) return;
    const position =
      findInSameOrder(trail, start, traces) ??
      findInAnyOrder(trail, start, others, 2) ??
      (isLast && isReordering(trail, traces) ? start : undefined);
    if (position !== undefined) throw overlapping(this.file, trail.dayAt(position));
    cleared.add(name);
  }

  private withdraw(store: TraceStore, replaced: Days): Promise<unknown> {
    const isOwn = ({ origin }: Trace): boolean => origin === this.origin;
    return store.change(replaced.keys(), (traces, day) => [
      ...traces.filter((trace) => !isOwn(trace)),
      ...(replaced.get(day) ?? []).filter(isOwn),
    ]);
  }

  /** A --source overrules a doubt, but it is given for all of a command's files, and some may plainly be known ones. */
  private async refuseIfImportedUnnamed(stretch: Stretch, writers: readonly Intake[]): Promise<void> {
    const { trail } = this;
    const days = trail.days();
    for (const intake of writers) {
      const unnamed = await new TraceStore(intake, UNNAMED_SOURCE).read(days);
      const position = findInAnyOrder(trail, Math.max(stretch.start, intake.done), unnamed, 3);
      if (position !== undefined) throw importedUnnamed(this.file);
    }
  }

  /** A counter that is further on skips all these rows. That is right only if something shows that they are the same. */
  private async refuseIfShorter({ end }: Stretch): Promise<void> {
    const { trail } = this;
    const last = end - 1;
    const endsHere = ({ origin, edges }: Trace): boolean =>
      origin === this.origin && edges.some(([position, , sum]) => position === last && sum === trail.sumAt(last));
    for (const intake of this.intakes) {
      // The load has compared the rows with each digest.
      if (reachOf(intake) <= end || intake.cursor.digests.some(([rows]) => rows === end)) continue;
      const traces = await this.tracesOn([trail.dayAt(last)], [intake]);
      if (!traces.some(endsHere)) throw shorter(this.file, end, reachOf(intake));
    }
  }
}
