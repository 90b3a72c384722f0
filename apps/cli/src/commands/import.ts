import { Periods } from "@pds/calendar";
import { UniqueCounter } from "@pds/hyperloglog";
import type { Store } from "@pds/storage";
import { UsageError } from "../errors";
import { inputsOf } from "../files";
import type { InputOptions } from "../input/options";
import type { RowBatch } from "../input/row-batch";
import { readRows } from "../input/rows";
import { warn, write } from "../output";
import { CounterChoice, type CounterOptions, describeRetain, WHOLE_SITE } from "../stores/counter";
import { keepingExpiries, retainFor } from "../stores/expiry";
import { type StoreOptions, withStore } from "../stores/open";
import { decode, STRAY_BYTE_BASE } from "../text";
import type { DateOrder } from "../times/time-reader";

export interface ImportOptions extends InputOptions, StoreOptions, CounterOptions {
  by?: string[];
  time: string;
  dateOrder?: DateOrder;
}

/** The counter asks for a flush at half of this. The process takes several times as much, with V8's garbage. */
const BUFFER_BYTES = 32 * 2 ** 20;

/** What `decode` makes of a byte that is not UTF-8. */
const STRAY_BYTE = /[\u{dc80}-\u{dcff}]/gu;

function percentEscape(stray: string): string {
  return `%${(stray.charCodeAt(0) - STRAY_BYTE_BASE).toString(16).toUpperCase()}`;
}

/** Feeds rows to a counter, and keeps the figures for the closing lines. */
class Importer {
  imported = 0;
  tooOld = 0;
  renamed = 0;
  earliest = Infinity;
  latest = -Infinity;
  private readonly hasPages: boolean;
  private readonly oldestKept: number;

  constructor(hasPages: boolean, oldestKept: number) {
    this.hasPages = hasPages;
    this.oldestKept = oldestKept;
  }

  async add(counter: UniqueCounter, batch: RowBatch): Promise<void> {
    for (let row = 0; row < batch.count; row++) {
      const time = batch.times[row];
      if (time < this.oldestKept) {
        this.tooOld++;
        continue;
      }
      counter.add(this.hasPages ? this.pageOf(batch, row) : WHOLE_SITE, batch.keys.at(row), time);
      this.imported++;
      this.earliest = Math.min(this.earliest, time);
      this.latest = Math.max(this.latest, time);
      if (counter.needsFlush) await counter.flush();
    }
  }

  /** A store's keys are Unicode. Left to the counter, every stray byte would be U+FFFD, and different pages one. */
  private pageOf({ groups }: RowBatch, row: number): string {
    const name = decode(groups.textAt(row));
    const page = name.replace(STRAY_BYTE, percentEscape);
    if (page !== name) this.renamed++;
    return page;
  }
}

async function load(
  store: Store,
  choice: CounterChoice,
  paths: readonly string[],
  options: ImportOptions,
): Promise<void> {
  const { by = [], time, dateOrder, prefix } = options;
  const chosen = await choice.toWrite(store);
  const { per, zone } = chosen;
  const retain = await retainFor(store, chosen, options);
  const periods = new Periods(per, zone);
  const importer = new Importer(by.length > 0, retain === Infinity ? -Infinity : periods.at(Date.now() - retain).start);
  const counter = new UniqueCounter({
    store: keepingExpiries(store),
    prefix,
    per,
    timeZone: zone.name,
    retain,
    flushEvery: Infinity,
    maxBufferBytes: BUFFER_BYTES,
    // A period may expire while the import runs, which is all that this can hear of.
    onError: (error) => warn(error.message),
  });
  const needs = { by, time: { column: time, zone, dateOrder } };
  for await (const batch of readRows(paths, options, needs)) await importer.add(counter, batch);
  await counter.close();

  const { imported, tooOld, renamed, earliest, latest } = importer;
  if (tooOld > 0) warn(`${tooOld} row(s) are older than --retain ${describeRetain(retain)}, and were skipped`);
  if (renamed > 0) {
    warn(
      `${renamed} row(s) have a page that is not UTF-8, whose bytes are stored as %E9 and the like. Pass --encoding to decode them`,
    );
  }
  const range = imported > 0 ? `, from ${periods.at(earliest).label} to ${periods.at(latest).label}` : "";
  await write(`imported ${imported} row(s)${range}\n`);
}

export async function importVisits(files: readonly string[], options: ImportOptions): Promise<void> {
  if (!options.column) throw new UsageError("import needs --column, to name the visitor, as in --column ip");
  const choice = new CounterChoice(options);
  const paths = inputsOf(files);
  await withStore(options, { mayCreate: true }, (store) => load(store, choice, paths, options));
}
