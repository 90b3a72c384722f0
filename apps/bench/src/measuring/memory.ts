import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

setFlagsFromString("--expose-gc");
export const collectGarbage: () => void = runInNewContext("gc");

/** Live heap plus array buffers. Buffers are released after the collection that finds them dead, hence the second. */
export async function memoryInUse(): Promise<number> {
  collectGarbage();
  await setImmediate();
  collectGarbage();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

/** The mean memory of many values kept at once, for those too small to see among the heap's own drift. */
export async function memoryOfEach(copies: number, make: () => unknown): Promise<number> {
  const kept = Array.from({ length: copies }, make);
  // What letting go frees is measured, since making them also compiles code that stays.
  const holding = await memoryInUse();
  kept.fill(undefined);
  return (holding - (await memoryInUse())) / kept.length;
}
