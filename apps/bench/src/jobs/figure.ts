import { spreadOf } from "../speed/race";

/** One measured statement. Its numbers all come from the same run. */
export interface Figure {
  name: string;
  value: string;
}

export async function secondsOf(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** The median seconds of each piece of work. They take turns, after one round to warm up. */
export async function inTurns(works: readonly (() => unknown)[], rounds = 5): Promise<number[]> {
  const samples = works.map((): number[] => []);
  for (let round = 0; round <= rounds; round++)
    for (const [i, work] of works.entries()) samples[i].push(await secondsOf(work));
  return samples.map((seconds) => spreadOf(seconds.slice(1)).median);
}

export function times(ratio: number): string {
  return `${ratio.toPrecision(3)}x`;
}

/** The ratio of two times, and each for one of `count` calls. */
export function timeAgainst(seconds: number, baseline: number, count: number): string {
  const [each, baselineEach] = [seconds, baseline].map((time) => Math.round((time * 1e9) / count));
  return `${times(seconds / baseline)} (${each} against ${baselineEach} ns)`;
}
