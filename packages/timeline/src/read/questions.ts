import { type DateRange, isEarlierLabel, type Per, type Period, type Periods, periodsIn } from "@pds/calendar";
import { type Clock, checkLimit, formatDuration, Pacer } from "@pds/core";
import type { SketchKind } from "../sketch-kind";
import type { Archive } from "../store/archive";
import type { ArchiveGate, Stored } from "../store/archive-gate";
import { type PendingBuffer, withEarlier } from "../write/buffer";
import { Leaders } from "./leaders";
import { SHARE_BYTES, scanPages } from "./page-scan";
import { Reader, type Slot } from "./reader";
import { RollingUnion } from "./rolling-union";
import { type Keys, Selection } from "./selection";
import { planSeries, type SeriesOptions } from "./series";

interface Parts<Sketch> {
  readonly kind: SketchKind<Sketch>;
  readonly buffer: PendingBuffer<Sketch>;
  readonly gate: ArchiveGate<Sketch>;
  readonly periods: Periods;
  readonly now: Clock;
}

/** Makes a row of an answer from a key or a period's label, and a sketch that is its to keep. */
type RowOf<Sketch, Row> = (name: string, sketch: Sketch) => Row;

/** The pages and periods of one union. */
type Group = readonly [pages: Iterable<string>, periods: readonly Period[]];

/** All that can be asked of a timeline. */
export class Questions<Sketch> {
  /** The memory for page names in one scan. */
  shareBytes = SHARE_BYTES;
  private readonly parts: Parts<Sketch>;

  constructor(parts: Parts<Sketch>) {
    this.parts = parts;
  }

  async keys(range: DateRange): Promise<string[]> {
    const periods = this.periodsIn(range);
    const archive = this.retaining(periods[0], await this.parts.gate.toScan());
    const pages = new Set(this.parts.buffer.pagesIn(periods));
    const labels = new Set(periods.map(({ label }) => label));
    for await (const batch of archive.list("", periods)) {
      for (const { page, label } of batch) if (labels.has(label)) pages.add(page);
    }
    return new Pacer().sorted(pages);
  }

  /** All that the keys had in the range. */
  async union(keys: Keys, range: DateRange): Promise<Sketch> {
    const unions: Sketch[] = [];
    await this.forEachStep([this.periodsIn(range)], new Selection(keys), (union) => unions.push(union));
    return unions[0];
  }

  async series<Row>(keys: Keys, range: DateRange, options: SeriesOptions, rowOf: RowOf<Sketch, Row>): Promise<Row[]> {
    const { steps, rolling } = planSeries(this.periodsIn(range), this.parts.periods, options);
    const window = new RollingUnion(this.parts.kind, rolling);
    const rows: Row[] = [];
    const stepPeriods = steps.map(({ periods }) => periods);
    await this.forEachStep(stepPeriods, new Selection(keys), (union, step) => {
      const rolled = window.push(union);
      if (rolled !== undefined) rows.push(rowOf(steps[step].label, rolled));
    });
    return rows;
  }

  /** A row for each key: in the order given, or sorted if only their start is. */
  async each<Row extends object>(keys: Keys, range: DateRange, rowOf: RowOf<Sketch, Row>): Promise<Row[]> {
    const periods = this.periodsIn(range);
    const selection = new Selection(keys);
    const rows = new Map<string, Row>();
    const take = (page: string, union: Sketch): unknown => rows.set(page, rowOf(page, union));
    if (!selection.named) {
      await this.forEachListedPage(periods, selection.start, () => true, take);
      return [...rows.values()];
    }
    const pages = [...selection.named];
    const groups = pages.map((page): Group => [[page], periods]);
    await this.forEachNamed(periods[0], groups, (union, group) => take(pages[group], union));
    return selection.given.map((page) => ({ ...(rows.get(page) as Row) }));
  }

  /** The rows with the highest scores, and of equals the first by key. Only keys that `where` picks are read. */
  async top<Row>(
    range: DateRange,
    { limit = 10, where = () => true }: { limit?: number; where?: (key: string) => boolean },
    rowOf: RowOf<Sketch, Row>,
    scoreOf: (row: Row) => number,
  ): Promise<Row[]> {
    const leaders = new Leaders(checkLimit(limit), scoreOf);
    await this.forEachListedPage(this.periodsIn(range), "", where, (page, union) => leaders.offer(rowOf(page, union)));
    return leaders.ranked();
  }

  /** `top`, and by label the unions of a `series` of all keys, for the price of reading the keys once. */
  async survey<Row>(
    range: DateRange,
    { limit, per }: { limit: number; per: Per },
    rowOf: RowOf<Sketch, Row>,
    scoreOf: (row: Row) => number,
  ): Promise<{ top: Row[]; unions: Map<string, Sketch> }> {
    const { kind, buffer, gate } = this.parts;
    const { steps } = planSeries(this.periodsIn(range), this.parts.periods, { per });
    const periods = steps.flatMap((step) => step.periods);
    const unions = new Map(steps.map(({ label }) => [label, kind.empty()]));
    const unionOfPeriod = steps.flatMap((step) => step.periods.map(() => unions.get(step.label) as Sketch));
    const leaders = new Leaders(checkLimit(limit), scoreOf);
    const archive = this.retaining(periods[0], await gate.toScan());
    const scan = { buffer, archive, periods, start: "", where: () => true, shareBytes: this.shareBytes };
    for await (const { pages, slots } of scanPages(scan, (page) => page)) {
      const rank = (union: Sketch, page: number): void => {
        if (kind.weightOf(union) > 0) leaders.offer(rowOf(pages[page], union));
      };
      await new Reader(archive).forEachUnion(pages.length, slots, rank, (sketch, period) =>
        kind.merge(unionOfPeriod[period], sketch),
      );
    }
    return { top: leaders.ranked(), unions };
  }

  /** The labels of the retained periods that are stored for the keys, in order. */
  async storedPeriods(keys: Keys): Promise<string[]> {
    const selection = new Selection(keys);
    const { gate, periods, now } = this.parts;
    const { archive, retention } = await gate.toScan();
    const stored = new Set<string>();
    for await (const batch of archive.list(selection.start)) {
      for (const { page, label } of batch) if (selection.has(page)) stored.add(label);
    }
    const oldest = retention.isEndless ? undefined : retention.oldestOf(periods, now()).label;
    const labels = [...stored].filter((label) => oldest === undefined || !isEarlierLabel(periods.per, label, oldest));
    return labels.sort((a, b) => (isEarlierLabel(periods.per, a, b) ? -1 : 1));
  }

  /** Gives `take` the union of the selected pages in each step's periods, in order. */
  private async forEachStep(
    steps: readonly (readonly Period[])[],
    selection: Selection,
    take: (union: Sketch, step: number) => void,
  ): Promise<void> {
    const { kind, buffer, gate } = this.parts;
    const { named } = selection;
    if (named) {
      const groups = steps.map((periods): Group => [named, periods]);
      await this.forEachNamed(steps[0][0], groups, take);
      return;
    }
    const archive = this.retaining(steps[0][0], await gate.toScan());
    const stepOfPeriod = steps.flatMap((periods, step) => periods.map(() => step));
    const unions = new Array<Sketch | undefined>(steps.length);
    const { start } = selection;
    const scan = { buffer, archive, periods: steps.flat(), start, where: () => true, shareBytes: this.shareBytes };
    for await (const { slots } of scanPages(scan, (_, period) => stepOfPeriod[period])) {
      await new Reader(archive).gather(slots, unions);
    }
    await new Pacer().map(steps, (_, step) => take(unions[step] ?? kind.empty(), step));
  }

  /** Reads keys by their names, with no scan. */
  private async forEachNamed(
    first: Period,
    groups: readonly Group[],
    take: (union: Sketch, group: number) => void,
  ): Promise<void> {
    const { buffer, gate } = this.parts;
    const archive = this.retaining(first, await gate.toRead());
    function* slots(): Iterable<Slot<Sketch>> {
      for (const [group, [pages, periods]] of groups.entries()) {
        for (const page of pages) {
          for (const period of periods) {
            const latest = buffer.find(page, period);
            const stored = archive.keys.keysOf(page, period.label).map((key) => ({ key, value: undefined }));
            yield { group, stored, buffered: latest ? withEarlier(latest) : [] };
          }
        }
      }
    }
    await new Reader(archive).forEachUnion(groups.length, slots(), take);
  }

  /** Gives `take` each page that had anything in the periods, in order. */
  private async forEachListedPage(
    periods: readonly Period[],
    start: string,
    where: (page: string) => boolean,
    take: (page: string, union: Sketch) => void,
  ): Promise<void> {
    const { kind, buffer, gate } = this.parts;
    const archive = this.retaining(periods[0], await gate.toScan());
    const scan = { buffer, archive, periods, start, where, shareBytes: this.shareBytes };
    for await (const { pages, slots } of scanPages(scan, (page) => page)) {
      await new Reader(archive).forEachUnion(pages.length, slots, (union, page) => {
        if (kind.weightOf(union) > 0) take(pages[page], union);
      });
    }
  }

  private periodsIn(range: DateRange): Period[] {
    return periodsIn(range, this.parts.periods, this.parts.now());
  }

  /** Refuses a question that starts in a period which has expired. That would count as empty, which is a wrong answer. */
  private retaining(first: Period, { archive, retention }: Stored<Sketch>): Archive<Sketch> {
    const { kind, periods, now } = this.parts;
    if (retention.keeps(first, now())) return archive;
    throw new RangeError(
      `${first.label} is older than retain, which is ${formatDuration(retention.milliseconds)}, so its ` +
        `${kind.names.event}s are gone. The oldest period is ${retention.oldestOf(periods, now()).label}.`,
    );
  }
}
