import { checkCollection, checkFunction, describe, normalizeKey, Pacer } from "@pds/core";
import type { Counter } from "../counter";
import type { Timeline } from "../timeline";
import { idOfSource, type Stretch } from "./cursor";
import type { Intake } from "./intake";
import { rowInHand } from "./row-in-hand";
import { WriteTimer } from "./write-timer";

/** Enough to share the cost of a write among many rows, and little to do again after a kill. */
const ROWS_PER_STRETCH = 2 ** 16;

/** Follows one load, and may stop it by throwing. */
export interface Overseer {
  /** Before the first row is asked for. */
  begin(intakes: readonly Intake<unknown>[]): void;
  /** Before any of `writers` records anything of the stretch. */
  approve(stretch: Stretch, writers: readonly Intake<unknown>[], isLast: boolean): Promise<void>;
}

export interface LoadOptions<Row> {
  /**
   * A 32-bit hash of a row. With it, a source that differs from what was loaded under its name is `PDS_INCOMPATIBLE`,
   * with that name as the error's `source`, and no counter that had it takes a row. One that is shorter than what was
   * loaded is compared up to its last power of two.
   */
  hashOf?: (row: Row) => number;
  /**
   * A counter records nothing of the source until a row adds to it. So a load that took the wrong column, and found no
   * value there, leaves the rows for the one that corrects it.
   */
  startsAtFirstAdd?: boolean;
  overseer?: Overseer;
}

export interface LoadResult {
  /** How many rows there were. */
  rows: number;
  /** How many of them this load was the first to finish, for at least one counter. */
  newRows: number;
}

type Batches<Row> = Iterable<Iterable<Row>> | AsyncIterable<Iterable<Row>>;

/** A hash of a sequence of hashes, in two words that are mixed differently. */
class RunningHash {
  private low = 0;
  private high = 0;

  /** 53 bits, which JSON keeps. */
  push(hash: number): number {
    const low = Math.imul(this.low ^ hash, 0x85ebca6b) + 1;
    this.low = low ^ (low >>> 15);
    const high = Math.imul(this.high + this.low, 0xc2b2ae35);
    this.high = high ^ (high >>> 13);
    return (this.high >>> 11) * 2 ** 32 + (this.low >>> 0);
  }
}

function timelinesOf(counters: Iterable<Counter>): Timeline<unknown>[] {
  checkCollection("counters", counters);
  const distinct = [...new Set(counters)];
  if (distinct.length === 0) throw new RangeError("counters must list every counter that the rows are added to.");
  return distinct.map((counter) => {
    if (counter?.timeline?.loads) return counter.timeline;
    throw new TypeError(`counters must hold only counters, such as a SumCounter, got ${describe(counter)}.`);
  });
}

/** Two that shared a cursor would each take the other's rows for their own. */
function checkDistinct(intakes: readonly Intake<unknown>[]): void {
  for (const [i, { archive, cursorKey }] of intakes.entries()) {
    if (intakes.slice(0, i).some((other) => other.archive.store === archive.store && other.cursorKey === cursorKey)) {
      throw new RangeError("Two of the counters have the same store, prefix, period and zone. Use one for both.");
    }
  }
}

async function takeAll<Row>(
  intakes: readonly Intake<unknown>[],
  batches: Batches<Row>,
  take: (row: Row) => unknown,
  { hashOf, startsAtFirstAdd = false, overseer }: LoadOptions<Row>,
): Promise<LoadResult> {
  const timer = new WriteTimer(Math.min(...intakes.map(({ parts }) => parts.interval)), write);
  const running = new RunningHash();
  const pacer = new Pacer();
  let stretch = { start: 0, end: 0, digests: [] as number[] };
  let firstWanted = Math.min(...intakes.map(({ done }) => done));
  let newRows = 0;
  const inHand = rowInHand();

  function hand(row: Row): unknown {
    inHand.isBeingTaken = true;
    try {
      return take(row);
    } finally {
      inHand.isBeingTaken = false;
    }
  }

  async function write(isLast = false): Promise<void> {
    for (const intake of intakes) intake.check(stretch);
    const writers = intakes.filter(({ isUnused }) => !(startsAtFirstAdd && isUnused));
    await overseer?.approve(stretch, writers, isLast);
    // All are waited for, so that no write goes on behind a load that has failed.
    const outcomes = await Promise.allSettled(writers.map((intake) => intake.write(stretch)));
    const moves = outcomes.map((outcome) => {
      if (outcome.status === "rejected") throw outcome.reason;
      return outcome.value;
    });
    newRows += Math.max(0, ...moves);
    firstWanted = Math.min(...intakes.map(({ done }) => done));
    stretch = { start: stretch.end, end: stretch.end, digests: [] };
  }

  try {
    for await (const batch of batches) {
      const writing = timer.stopWaiting();
      if (writing) await writing;
      for (const row of batch) {
        if (hashOf) stretch.digests.push(running.push(hashOf(row)));
        const position = stretch.end++;
        let isFull = stretch.end - stretch.start === ROWS_PER_STRETCH;
        if (position >= firstWanted) {
          for (const intake of intakes) intake.row = position;
          const taking = hand(row) as PromiseLike<unknown> | undefined;
          if (typeof taking?.then === "function") await taking;
          for (const intake of intakes) {
            intake.row = undefined;
            isFull ||= intake.isFull;
          }
        }
        if (isFull) await pacer.run(() => timer.writeNow());
      }
      if (timer.isDue) await timer.writeNow();
      else timer.startWaiting();
    }
  } finally {
    timer.cancel();
    await timer.stopWaiting();
  }
  await write(true);
  return { rows: stretch.end, newRows };
}

/** `loadOnce` for rows that come a batch at a time, which spares each of them a promise. A row's object may be reused. */
export async function loadBatches<Row>(
  source: string,
  batches: Batches<Row>,
  counters: Iterable<Counter>,
  take: (row: Row) => unknown,
  options: LoadOptions<Row> = {},
): Promise<LoadResult> {
  const name = normalizeKey(source, "source");
  const timelines = timelinesOf(counters);
  checkFunction("take", take);
  const loading = Promise.all(timelines.map(({ loads }) => loads.last)).then(async () => {
    const id = await idOfSource(name);
    const intakes: Intake<unknown>[] = [];
    for (const { loads } of timelines) intakes.push(await loads.begin(name, id));
    checkDistinct(intakes);
    options.overseer?.begin(intakes);
    return takeAll(intakes, batches, take, options);
  });
  for (const { loads } of timelines) loads.enqueue(loading);
  const result = await loading;
  // This writes what was added before the load, and tells of rows that were too old.
  await Promise.all(timelines.map((timeline) => timeline.flush()));
  return result;
}
