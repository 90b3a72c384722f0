// Loads the counters that add up. Each file is a source of `loadOnce`, named by its first row.
import { isUtf8 } from "node:buffer";
import { loadBatches, type Overseer } from "@pds/analytics/internal";
import { type Entries, type NumberOptions, nameOf, type RowBatch, type Wanted } from "@pds/input";
import { storedName, UNNAMED_SOURCE, WHOLE_SITE } from "./names";
import { OverlapGuard } from "./overlaps/guard";
import { JoinedFiles } from "./overlaps/joined-files";
import { differing } from "./overlaps/refusals";
import { RowCount } from "./row-count";
import { type Row, RowMaker } from "./rows";
import type { Target } from "./targets";

export interface OnceOptions extends NumberOptions {
  source?: string;
}

/** Half of a SHA-256, in hex. */
const ORIGIN_LENGTH = 32;

export function columnsOf(targets: readonly Target[]): Wanted[] {
  return targets.flatMap(({ column }) => column ?? []);
}

/** What adds a row to one counter. `index` is its column's among the row's cells. */
function adderFor({ opened, oldestKept }: Target, index: number): (row: Row, page: string) => void {
  const amountOf = (row: Row): number | undefined => (index < 0 ? 1 : (row.cells[index] as number | undefined));
  return (row, page) => {
    if (row.time < oldestKept) return;
    if (opened.kind === "top") {
      const item = row.cells[index] as string | undefined;
      if (item !== undefined) opened.counter.add(WHOLE_SITE, storedName(item), row.time);
      return;
    }
    const amount = amountOf(row);
    if (page !== "" && amount !== undefined) opened.counter.add(page, amount, row.time);
  };
}

function hasStrayBytes(text: unknown): boolean {
  return typeof text === "string" && text !== "" && /[\x80-\xff]/.test(text) && !isUtf8(Buffer.from(text, "latin1"));
}

export class OnceLoader {
  readonly count = new RowCount();
  /** The imported rows that some counter did not have. */
  newRows = 0;
  private readonly targets: readonly Target[];
  private readonly options: OnceOptions;
  private readonly maker: RowMaker;
  private readonly adders: ReturnType<typeof adderFor>[];
  /** The first time that any counter keeps, and the first that all do. */
  private readonly keptByAny: number;
  private readonly keptByAll: number;
  private readonly needsPage: boolean;

  constructor(targets: readonly Target[], options: OnceOptions) {
    const columns = columnsOf(targets);
    this.targets = targets;
    this.options = options;
    this.maker = new RowMaker(columns, options);
    this.adders = targets.map((target) => adderFor(target, target.column ? columns.indexOf(target.column) : -1));
    this.keptByAny = Math.min(...targets.map(({ oldestKept }) => oldestKept));
    this.keptByAll = Math.max(...targets.map(({ oldestKept }) => oldestKept));
    this.needsPage = options.by !== undefined && targets.every(({ kind }) => kind !== "top");
  }

  /** The batches of one file are one object, and the next file's another. */
  async load(batches: AsyncIterable<RowBatch>): Promise<void> {
    const iterator = batches[Symbol.asyncIterator]();
    let step = await iterator.next();
    const { maker } = this;
    async function* rowsOf(file: RowBatch): AsyncIterable<Row[]> {
      for (; step.value === file; step = await iterator.next()) yield maker.add(file);
      yield maker.release();
      maker.refuseWords();
    }
    while (!step.done) {
      const file = step.value;
      if (file.entries?.count) await this.loadFile(file, this.counted(rowsOf(file)));
      else {
        // Its header may settle how to read the numbers below it.
        maker.add(file);
        step = await iterator.next();
      }
    }
    maker.finish();
  }

  private isImported({ time, group }: Row): boolean {
    return time >= this.keptByAny && !(this.needsPage && group === "");
  }

  private async *counted(batches: AsyncIterable<Row[]>): AsyncIterable<Row[]> {
    const { count } = this;
    for await (const rows of batches) {
      for (const row of rows) {
        if (row.time < this.keptByAll) count.tooOld++;
        if (!this.isImported(row)) continue;
        count.add(row.time);
        if (hasStrayBytes(row.group) || row.cells.some(hasStrayBytes)) count.renamed++;
      }
      yield rows;
    }
  }

  private async loadFile({ source, entries }: RowBatch, batches: AsyncIterable<Row[]>): Promise<void> {
    const { origin, hasText } = entries as Entries;
    const parts = new JoinedFiles(origin.slice(0, ORIGIN_LENGTH), batches);
    const { source: label = UNNAMED_SOURCE } = this.options;
    let rowsBefore = 0;
    while (parts.origin !== undefined) {
      const file = nameOf(source.path) + (rowsBefore > 0 ? `, after ${rowsBefore} rows that are now imported` : "");
      const name = `${label} ${parts.origin}`;
      const guard = hasText ? new OverlapGuard(file, label, parts.origin) : undefined;
      await this.loadSource(name, parts.next(guard), guard).catch((error: Error & { source?: string }) => {
        throw error.source === name ? differing(file) : error;
      });
      rowsBefore += guard?.trail.end ?? 0;
    }
  }

  private async loadSource(name: string, batches: AsyncIterable<Row[]>, overseer?: Overseer): Promise<void> {
    let taken = 0;
    const take = (row: Row): void => {
      if (!this.isImported(row)) return;
      taken++;
      const page = this.options.by ? storedName(row.group) : WHOLE_SITE;
      for (const add of this.adders) add(row, page);
    };
    const counters = this.targets.map(({ opened }) => opened.counter);
    const { newRows } = await loadBatches(name, batches, counters, take, {
      hashOf: ({ hash }) => hash,
      startsAtFirstAdd: true,
      overseer,
    });
    // Another import of the same file may have got to some of those that were taken first.
    this.newRows += Math.min(taken, newRows);
  }
}
