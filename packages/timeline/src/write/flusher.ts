import type { Period } from "@pds/calendar";
import { batchesOf, type Clock, hasCode, LONGEST_TIMER, Pacer, unavailable } from "@pds/core";
import type { Change } from "@pds/storage";
import type { Selection } from "../read/selection";
import { BATCH } from "../store/archive";
import type { ArchiveGate } from "../store/archive-gate";
import type { Retention } from "../store/retention";
import type { Pending, PendingBuffer } from "./buffer";
import { Delivery } from "./delivery";
import { cancelFlushBeforeExit, flushBeforeExit, idleTimer, type Unflushed } from "./last-flush";
import { combineErrors, type Reports } from "./reports";

interface Parts<Sketch> {
  readonly buffer: PendingBuffer<Sketch>;
  readonly gate: ArchiveGate<Sketch>;
  readonly reports: Reports;
  readonly retention: Retention;
  readonly now: Clock;
}

/** Deletions that wait for the catalogue share its answer, or a refused one could give back what another should delete. */
interface Inquiry<Sketch> {
  /** What each of them took from the buffer. */
  readonly taken: (readonly Pending<Sketch>[])[];
  readonly verdict: ReturnType<ArchiveGate<Sketch>["toScan"]>;
}

function isOutage(error: unknown): boolean {
  return hasCode(error, "PDS_UNAVAILABLE");
}

/** Moves the buffer into the store, one write at a time: when asked, on a timer, and when the program ends. */
export class Flusher<Sketch> implements Unflushed {
  private readonly parts: Parts<Sketch>;
  private readonly interval: number;
  private timer: ReturnType<typeof setTimeout> | undefined = undefined;
  private isStopped = false;
  /** The write that was asked for last, until it ends. It gives its errors. */
  private lastWrite: Promise<unknown[]> | undefined = undefined;
  /** The batch that the store has been sent, until it answers. It too gives its errors. */
  private batchOnItsWay: Promise<unknown[]> | undefined = undefined;
  private lastTurn: Promise<unknown> = Promise.resolve();
  private inquiry: Inquiry<Sketch> | undefined = undefined;
  private refusals = 0;
  private noteProgress = (): void => {};
  /** Drawn at the first write: some runtimes give no randomness while a module loads, or copy a process after it has. */
  private writer: bigint | undefined = undefined;
  private sequence = 0;

  constructor(parts: Parts<Sketch>, interval: number) {
    this.parts = parts;
    this.interval = interval;
  }

  get hasPending(): boolean {
    return this.parts.buffer.bytes > 0;
  }

  async flush(): Promise<void> {
    const { reports } = this.parts;
    // Told first, as the write may be stuck for a long time.
    reports.deliver();
    const errors = [...(await this.write()), ...reports.takeUndelivered()];
    if (errors.length > 0) throw combineErrors(errors);
  }

  /** The timer runs only while there is work, so an idle counter can be collected. */
  schedule(): void {
    if (this.timer !== undefined || this.interval === Infinity || this.isStopped) return;
    this.timer = idleTimer(() => this.tick(), Math.min(this.interval, LONGEST_TIMER));
    flushBeforeExit(this);
  }

  async flushAtExit(noteProgress: () => void): Promise<void> {
    this.noteProgress = noteProgress;
    // Retries could keep the process alive between them. A later add starts the timer again.
    clearTimeout(this.timer);
    this.timer = undefined;
    await this.writeUnasked();
    this.noteProgress = () => {};
  }

  reportLoss(): void {
    this.parts.reports.tellOfLoss();
  }

  /**
   * Deletes once the batch on its way to the store has arrived, and holds back the next until it ends. What is buffered
   * goes at once, so that later adds stay, and comes back if the catalogue refuses.
   */
  async delete(selection: Selection, periods: readonly Period[] | undefined): Promise<void> {
    const batch = this.batchOnItsWay;
    const entries = this.parts.buffer.take(selection, periods);
    this.inquiry ??= this.inquire();
    const { taken, verdict } = this.inquiry;
    taken.push(entries);
    await this.alone(async () => (await verdict).archive.deletePages(selection, periods));
    const outage = (await batch?.catch((error) => [error]))?.find(isOutage);
    if (outage) throw unavailable("A flush that met an outage may yet write these pages. Delete them again.", outage);
  }

  stopTimer(): void {
    this.isStopped = true;
    clearTimeout(this.timer);
    cancelFlushBeforeExit(this);
  }

  private inquire(): Inquiry<Sketch> {
    const { buffer, gate } = this.parts;
    const taken: Inquiry<Sketch>["taken"] = [];
    const verdict = this.alone(async () => {
      try {
        return await gate.toScan();
      } catch (error) {
        if (!isOutage(error) && taken.some((entries) => entries.length > 0)) {
          for (const entries of taken) buffer.putBack(entries);
          this.refusals++;
          this.schedule();
        }
        throw error;
      } finally {
        this.inquiry = undefined;
      }
    });
    return { taken, verdict };
  }

  private alone<T>(work: () => Promise<T>): Promise<T> {
    const turn = this.lastTurn.then(work, work);
    this.lastTurn = turn;
    return turn;
  }

  /** The timer is free again before the write, so that an add dropped while that is stuck starts it and is reported. */
  private async tick(): Promise<void> {
    this.timer = undefined;
    this.parts.reports.deliverUnasked();
    if (!this.lastWrite) await this.writeUnasked();
    if (this.hasPending) this.schedule();
    else if (this.timer === undefined) cancelFlushBeforeExit(this);
  }

  /** A write that nobody awaits, so its errors go to the reports. */
  private async writeUnasked(): Promise<void> {
    const { reports } = this.parts;
    const errors = await this.write();
    if (errors.length > 0) reports.tellOfFailure(combineErrors(errors));
    reports.deliverUnasked();
  }

  /** Writes the buffer once earlier writes have ended. If they met an outage, it is not waited out a second time. */
  private write(): Promise<unknown[]> {
    const earlier = this.lastWrite ?? Promise.resolve([]);
    const written = earlier
      .then((errors) => (errors.some(isOutage) ? errors.filter(isOutage) : this.writeBuffer()))
      .finally(() => {
        if (this.lastWrite === written) this.lastWrite = undefined;
      });
    this.lastWrite = written;
    return written;
  }

  /** A deletion that is refused meanwhile gives back entries that the write has passed over. */
  private async writeBuffer(): Promise<unknown[]> {
    const { refusals } = this;
    const errors = await this.writeEntries();
    if (errors.length > 0) return errors;
    await Promise.allSettled([this.inquiry?.verdict]);
    return refusals === this.refusals ? errors : this.writeBuffer();
  }

  private async writeEntries(): Promise<unknown[]> {
    const pacer = new Pacer();
    const errors: unknown[] = [];
    try {
      for (const batch of batchesOf(await this.parts.buffer.inKeyOrder(pacer), BATCH)) {
        const failures = await pacer.run(() => this.alone(() => this.send(batch)));
        this.noteProgress();
        errors.push(...failures.filter((failure) => !isOutage(failure)));
        // Every batch after it would wait as long, and fail in the same way.
        if (failures.some(isOutage)) return [failures.find(isOutage), ...errors];
      }
    } catch (error) {
      errors.push(error);
    }
    return errors;
  }

  private send(batch: readonly Pending<Sketch>[]): Promise<unknown[]> {
    this.batchOnItsWay = this.writeBatch(batch).finally(() => {
      this.batchOnItsWay = undefined;
    });
    return this.batchOnItsWay;
  }

  /** What an earlier flush left sealed goes first. The entry behind it waits until that has arrived. */
  private async writeBatch(batch: readonly Pending<Sketch>[]): Promise<unknown[]> {
    const unconfirmed = batch.flatMap(({ earlier }) => earlier ?? []);
    const failures = unconfirmed.length > 0 ? await this.deliver(unconfirmed) : [];
    if (failures.some(isOutage)) return failures;
    return [...failures, ...(await this.deliver(batch.filter(({ earlier }) => !earlier)))];
  }

  private async deliver(batch: readonly Pending<Sketch>[]): Promise<unknown[]> {
    const { buffer, gate, reports, retention } = this.parts;
    const { archive } = await gate.toWrite();
    const now = this.parts.now();
    this.writer ??= crypto.getRandomValues(new BigUint64Array(1))[0];
    this.sequence++;
    const entries: Pending<Sketch>[] = [];
    const changes: Change[] = [];
    for (const entry of batch) {
      if (!buffer.holds(entry)) continue;
      const { page, period, sketch } = entry;
      if (retention.keeps(period, now)) {
        entry.delivery ??= new Delivery(archive.keys.keyOf(page, period.label), this.writer, this.sequence);
        const { delivery } = entry;
        entries.push(entry);
        changes.push({
          key: delivery.key,
          ttl: retention.ttlOf(period, now),
          apply: delivery.applying(archive, sketch),
        });
      } else {
        buffer.remove(entry);
        reports.drop("expired");
      }
    }
    const results = await archive.store.update(changes);
    const failures: unknown[] = [];
    for (const [i, entry] of entries.entries()) {
      const result = results[i];
      if (result.status === "rejected") {
        failures.push(result.reason);
      } else {
        buffer.remove(entry);
        if (entry.delivery?.isInDoubt) reports.drop("doubtful");
      }
    }
    return failures;
  }
}
