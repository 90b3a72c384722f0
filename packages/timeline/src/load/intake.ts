import type { Period, Periods } from "@pds/calendar";
import { batchesOf, type Clock, describe, incompatible, normalizeKey, Pacer } from "@pds/core";
import type { Add } from "../sketch-kind";
import { type Archive, BATCH } from "../store/archive";
import type { ArchiveGate } from "../store/archive-gate";
import type { Retention } from "../store/retention";
import { combineErrors, type Reports } from "../write/reports";
import { type Cursor, decodeCursor, encodeCursor, firstDifference, type Stretch, withBegun, withDone } from "./cursor";
import { KeyLoad, type RowAdd } from "./key-load";

export interface Parts<Sketch> {
  readonly gate: ArchiveGate<Sketch>;
  readonly reports: Reports;
  readonly retention: Retention;
  readonly periods: Periods;
  readonly now: Clock;
  /** The counter's `flushEvery`. */
  readonly interval: number;
  readonly flushAtBytes: number;
}

/** The heap that a recorded add takes, besides its text. */
const ADD_BYTES = 150;

class Recorded<Sketch, Value> implements RowAdd<Sketch> {
  readonly row: number;
  readonly key: string;
  /** Undefined if it was given no time. */
  readonly period: Period | undefined;
  private readonly add: Add<Sketch, Value>;
  private readonly value: Value;

  constructor(row: number, key: string, period: Period | undefined, add: Add<Sketch, Value>, value: Value) {
    this.row = row;
    this.key = key;
    this.period = period;
    this.add = add;
    this.value = value;
  }

  addTo(sketch: Sketch): void {
    this.add(sketch, this.value);
  }
}

type Journal<Sketch> = (RowAdd<Sketch> & Pick<Recorded<Sketch, unknown>, "key" | "period">)[];

/** One counter's part in one load. It keeps adds with their rows, as each key may turn out to have some of them already. */
export class Intake<Sketch> {
  /** The row whose adds are coming, if any is. */
  row: number | undefined = undefined;
  readonly parts: Parts<Sketch>;
  readonly archive: Archive<Sketch>;
  readonly cursorKey: string;
  /** As it was last read or written. */
  cursor: Cursor;
  private readonly id: bigint;
  /** Of the zone, in the cursor's key and in those of the counts. */
  private readonly spelling: number;
  private journal: Journal<Sketch> = [];
  private bytes = 0;

  constructor(parts: Parts<Sketch>, archive: Archive<Sketch>, source: string, id: bigint, spelling: number) {
    this.parts = parts;
    this.archive = archive;
    this.cursorKey = archive.keys.cursorOf(id, spelling);
    this.spelling = spelling;
    this.id = id;
    this.cursor = { source, done: 0, begun: [], digests: [] };
  }

  /** How many of the source's rows the counter is known to have. */
  get done(): number {
    return this.cursor.done;
  }

  get hasBegun(): boolean {
    return this.cursor.done > 0 || this.cursor.begun.length > 0;
  }

  /** No row of the source has added to the counter, in this load or an earlier one. */
  get isUnused(): boolean {
    return !this.hasBegun && this.journal.length === 0;
  }

  get isFull(): boolean {
    return this.bytes >= this.parts.flushAtBytes;
  }

  record<Value>(row: number, key: string, period: Period | undefined, add: Add<Sketch, Value>, value: Value): void {
    if (row < this.cursor.done) return;
    this.journal.push(new Recorded(row, key, period, add, value));
    const { byteLength = 0 } = typeof value === "object" ? (value as { byteLength?: number }) : {};
    this.bytes += ADD_BYTES + byteLength + 2 * (key.length + (typeof value === "string" ? value.length : 0));
  }

  /** Through `update`, since a read may be answered by a replica. */
  readCursor(): Promise<void> {
    return this.changeCursor(() => undefined);
  }

  /** Refuses rows that are not those which were loaded under this name. */
  check(stretch: Stretch, cursor = this.cursor): void {
    const rows = firstDifference(cursor, stretch);
    if (rows === undefined) return;
    const message = `The first ${rows} rows of ${describe(cursor.source)} differ from those that were loaded under that name.`;
    throw Object.assign(incompatible(message), { source: cursor.source });
  }

  /** Writes what was recorded, and returns by how many rows that moved the cursor. */
  async write(stretch: Stretch): Promise<number> {
    const { journal } = this;
    this.journal = [];
    this.bytes = 0;
    if (stretch.end <= this.done) return 0;
    await this.parts.gate.toWrite();
    const ttl = this.cursorTtl(journal);
    const time = this.parts.now();
    await this.changeCursor((cursor) => {
      this.check(stretch, cursor);
      return withBegun(cursor, stretch, time);
    }, ttl);
    const pacer = new Pacer();
    for (const batch of batchesOf(await this.byKey(journal, pacer), BATCH)) await pacer.run(() => this.send(batch));
    let moved = 0;
    await this.changeCursor((cursor) => {
      if (cursor.done < stretch.end) moved = stretch.end - Math.max(cursor.done, stretch.start);
      return withDone(cursor, stretch.end);
    }, ttl);
    return moved;
  }

  /** A cursor lives until its rows would be dropped as too old, which those without a time never are. */
  private cursorTtl(journal: Journal<Sketch>): number | undefined {
    if (this.parts.retention.isEndless) return undefined;
    const now = this.parts.now();
    let latest = now;
    for (const { period } of journal) latest = Math.max(latest, period?.end ?? Infinity);
    const ttl = latest + this.parts.retention.milliseconds - now;
    return ttl === Infinity ? undefined : ttl;
  }

  /** In order of key, which a B-tree takes fastest. */
  private async byKey(journal: Journal<Sketch>, pacer: Pacer): Promise<KeyLoad<Sketch>[]> {
    const { periods, retention, reports } = this.parts;
    const { done, begun } = this.cursor;
    const now = this.parts.now();
    const byPeriod = new Map<Period, Map<string, KeyLoad<Sketch>>>();
    const byKey = new Map<string, KeyLoad<Sketch>>();
    const loadOf = (page: string, period: Period): KeyLoad<Sketch> => {
      const key = this.archive.keys.keyOf(normalizeKey(page), period.label, this.spelling);
      const load = byKey.get(key) ?? new KeyLoad<Sketch>(key, retention.ttlOf(period, now));
      byKey.set(key, load);
      byPeriod.set(period, (byPeriod.get(period) ?? new Map()).set(page, load));
      return load;
    };
    await pacer.map([...batchesOf(journal, BATCH)], (adds) => {
      for (const add of adds) {
        if (add.row < done) continue;
        // Whoever began the row first chose its time, so a rerun after midnight puts it in the same day.
        const period = add.period ?? periods.at(begun.find(([end]) => end > add.row)?.[1] ?? now);
        if (!retention.keeps(period, now)) reports.drop("old");
        else (byPeriod.get(period)?.get(add.key) ?? loadOf(add.key, period)).adds.push(add);
      }
    });
    return (await pacer.sorted(byKey.keys())).map((key) => byKey.get(key) as KeyLoad<Sketch>);
  }

  private async send(batch: readonly KeyLoad<Sketch>[]): Promise<void> {
    const { archive, id } = this;
    for (let left = batch; left.length > 0; ) {
      const outcomes = await archive.store.update(left.map((load) => load.change(archive, id, this.done)));
      const errors = outcomes.flatMap((outcome) => (outcome.status === "rejected" ? [outcome.reason] : []));
      if (errors.length > 0) throw combineErrors(errors);
      left = left.filter(({ doubt }) => doubt);
      if (left.length > 0) await this.clearDoubts(left);
    }
  }

  private async clearDoubts(loads: readonly KeyLoad<Sketch>[]): Promise<void> {
    const { store, keys } = this.archive;
    const sources = [...new Set(loads.flatMap(({ doubt }) => [...(doubt?.loads.keys() ?? [])]))];
    const cursorKeys = sources.map((source) => keys.cursorOf(source, this.spelling));
    const [values] = await Promise.all([store.read(cursorKeys), this.readCursor()]);
    const progress = new Map(
      values.map((value, i) => [sources[i], value ? decodeCursor(cursorKeys[i], value).done : 0]),
    );
    for (const load of loads) load.clear(progress);
  }

  /** `change` gives undefined to write nothing. A cursor that has expired meanwhile goes on from what is known here. */
  private async changeCursor(change: (cursor: Cursor) => Cursor | undefined, ttl?: number): Promise<void> {
    const { cursorKey: key, cursor: known } = this;
    let latest = known;
    const apply = (current: Uint8Array | undefined): Uint8Array | undefined => {
      const stored = current ? decodeCursor(key, current) : known;
      const changed = change(stored);
      latest = changed ?? stored;
      return changed && encodeCursor(changed);
    };
    const [outcome] = await this.archive.store.update([{ key, ttl, apply }]);
    if (outcome.status === "rejected") throw outcome.reason;
    this.cursor = latest;
  }
}
