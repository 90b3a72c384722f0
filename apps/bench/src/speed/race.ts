import { type ChildProcess, fork } from "node:child_process";
import type { KeyKind } from "../measuring/keys";
import { programPath } from "../measuring/program-path";
import { showProgress } from "../printing/terminal";
import { CONTESTANTS, ONLY_KIND, UNION, UNION_SIZE } from "./contestants";

/** Nanoseconds an item. */
export interface Spread {
  median: number;
  fastest: number;
  slowest: number;
}

export interface Timing extends Spread {
  library: string;
  operation: string;
  keys: KeyKind;
  items: number;
  /** In the order of the rounds. */
  samples: number[];
}

export function spreadOf(samples: readonly number[]): Spread {
  const sorted = samples.toSorted((a, b) => a - b);
  return { median: sorted[sorted.length >> 1], fastest: sorted[0], slowest: sorted[sorted.length - 1] };
}

function timeOnce(child: ChildProcess, operation: string): Promise<number> {
  return new Promise((resolve, reject) => {
    const fail = (): void => reject(new Error(`A contestant ended during ${operation}.`));
    child.once("exit", fail).once("message", ({ milliseconds }: { milliseconds: number }) => {
      child.off("exit", fail);
      resolve(milliseconds);
    });
    child.send(operation);
  });
}

/**
 * Times every contestant on one kind of key. They take turns, one repeat each,
 * so that a noisy moment on the machine falls on all of them.
 */
export async function race(keys: KeyKind, count: number, warmUps: number, repeats: number): Promise<Timing[]> {
  const runners = Object.entries(CONTESTANTS).map(([name, { operations, share = 1 }]) => {
    const items = Math.ceil(count * share);
    const script = programPath("contestant.main.js");
    const child = fork(script, [name, keys, `${items}`], { execArgv: ["--no-deprecation"] });
    return { library: name.split(":")[0], operations: Object.keys(operations), items, child };
  });
  const entries = runners
    .flatMap(({ operations, ...runner }) =>
      operations.map((operation) => ({ ...runner, operation, samples: [] as number[] })),
    )
    .filter(({ operation }) => (ONLY_KIND[operation] ?? keys) === keys)
    .map((entry) => (entry.operation === UNION ? { ...entry, items: UNION_SIZE } : entry))
    .sort((a, b) => a.operation.localeCompare(b.operation));
  try {
    for (let round = -warmUps; round < repeats; round++) {
      for (const { library, operation, child, items, samples } of entries) {
        showProgress(`${keys} keys, ${round < 0 ? "warming up" : `repeat ${round + 1}`}: ${library} ${operation}`);
        const milliseconds = await timeOnce(child, operation);
        if (round >= 0) samples.push((milliseconds * 1e6) / items);
      }
    }
  } finally {
    for (const { child } of runners) child.kill();
  }
  return entries.map(({ library, operation, items, samples }) => ({
    library,
    operation,
    keys,
    items,
    samples,
    ...spreadOf(samples),
  }));
}
