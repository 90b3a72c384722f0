// Writes what counters still hold when a program runs out of work, in runtimes that say so.
import { pause } from "@pds/core";

/** A counter with adds that are not written yet. */
export interface Unflushed {
  readonly hasPending: boolean;
  /** Tries once, and calls `noteProgress` whenever the store answers. It never rejects. */
  flushAtExit(noteProgress: () => void): Promise<void>;
  /** The process is ending, and nothing more can be written. */
  reportLoss(): void;
}

interface Process {
  prependListener(event: "beforeExit" | "exit", listener: () => void): unknown;
  listenerCount(event: "beforeExit"): number;
  exit(): void;
}

/** How long a silent store may keep a finished program from ending. */
const PATIENCE = 15_000;

/** How long a connection that the last flush opened may do so, in a program that has nothing else to do. */
const GRACE = 1000;

interface Watch {
  readonly unflushed: Set<Unflushed>;
  /** Those that have not had their last flush. Each gets one, or a dead store would be tried for ever. */
  readonly untried: Set<Unflushed>;
  ending?: ReturnType<typeof setTimeout>;
}

/** Each package has its own copy of this file. They share one watch, or one could end the process under another's flush. */
const WATCH: unique symbol = /* @__PURE__ */ Symbol.for("@pds/timeline last flush");

const shared = globalThis as { [WATCH]?: Watch; process?: Process };

/** Starts a timer that does not itself keep the process alive. Not every runtime's timers can. */
export function idleTimer(action: () => void, delay: number): ReturnType<typeof setTimeout> {
  const timer = setTimeout(action, delay);
  (timer as { unref?(): void }).unref?.();
  return timer;
}

async function flushAll(process: Process, watch: Watch): Promise<void> {
  const { untried } = watch;
  const counters = [...untried].filter(({ hasPending }) => hasPending);
  if (counters.length === 0) return;
  for (const counter of counters) untried.delete(counter);
  // The program had ended, so what keeps it alive now is the store's doing, unless another listener begins something.
  const isAlone = process.listenerCount("beforeExit") === 1;
  function endAfter(delay: number): void {
    clearTimeout(watch.ending);
    watch.ending = idleTimer(() => process.exit(), delay);
  }
  endAfter(PATIENCE);
  await Promise.all(counters.map((counter) => counter.flushAtExit(() => endAfter(PATIENCE))));
  if (isAlone) endAfter(GRACE);
  else if (!counters.some(({ hasPending }) => hasPending)) clearTimeout(watch.ending);
}

function startWatch(): Watch {
  const watch: Watch = { unflushed: new Set(), untried: new Set() };
  const { process } = shared;
  if (typeof process?.prependListener !== "function") return watch;
  // First, so that it still sees the listeners that run only once.
  process.prependListener("beforeExit", () => flushAll(process, watch));
  process.prependListener("exit", () => {
    for (const counter of watch.unflushed) if (counter.hasPending) counter.reportLoss();
  });
  return watch;
}

export function flushBeforeExit(counter: Unflushed): void {
  shared[WATCH] ??= startWatch();
  const { unflushed, untried } = shared[WATCH];
  // The program may be in a listener for its end. Only a further turn of the event loop brings that event again.
  if (!untried.has(counter)) void pause(0);
  unflushed.add(counter);
  untried.add(counter);
}

export function cancelFlushBeforeExit(counter: Unflushed): void {
  shared[WATCH]?.unflushed.delete(counter);
  shared[WATCH]?.untried.delete(counter);
}
