import { getHeapStatistics } from "node:v8";
import { InputError } from "@pds/input";

/** The part of V8's limit that only short-lived objects can use. */
const YOUNG_HEAP_BYTES = 48 * 2 ** 20;

/** How many sketches may be made or changed between two calls of `checkHeap`. */
export const SKETCHES_PER_CHECK = 1000;

/** V8 ends a process that fills its heap with a fatal error, which cannot be caught. So the run stops short of that. */
export function checkHeap(held: string, remedy: string): void {
  const { used_heap_size: used, heap_size_limit: limit } = getHeapStatistics();
  if (used < 0.8 * (limit - YOUNG_HEAP_BYTES)) return;
  const advice = `Use ${remedy}, or raise NODE_OPTIONS=--max-old-space-size`;
  throw new InputError(`${held} reach the limit of Node's memory. ${advice}`);
}
