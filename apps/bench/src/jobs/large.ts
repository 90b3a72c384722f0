import { BloomFilter } from "@pds/bloom";
import { formatBytes } from "@pds/input";
import { type Key, makeKeys } from "../measuring/keys";
import { formatCount } from "../printing/units";
import { type Figure, inTurns, times } from "./figure";

/** A full filter. Beside the members it holds integers, which are quick to make and set bits as any key does. */
function fullFilter(capacity: number, members: readonly Key[]): BloomFilter {
  const filter = BloomFilter.from(members, { capacity });
  for (let first = members.length; first < capacity; first += members.length)
    filter.addAll(new Uint32Array(members.length).map((_, i) => first + i));
  return filter;
}

function countHeld(filter: BloomFilter, keys: readonly Key[]): number {
  let held = 0;
  for (let i = 0; i < keys.length; i++) held += +filter.has(keys[i]);
  return held;
}

function countNew(filter: BloomFilter, keys: readonly Key[]): number {
  let added = 0;
  for (let i = 0; i < keys.length; i++) added += +filter.add(keys[i]);
  return added;
}

function versus(batch: number, single: number, keys: readonly Key[]): string {
  const nanoseconds = (seconds: number): string => formatCount((seconds * 1e9) / keys.length);
  return `${times(single / batch)} as fast (${nanoseconds(batch)} against ${nanoseconds(single)} ns a key)`;
}

async function asking(filter: BloomFilter, keys: readonly Key[]): Promise<string> {
  let answers: boolean[] = [];
  let held = 0;
  const [batch, single] = await inTurns([
    () => (answers = filter.hasEach(keys)),
    () => (held = countHeld(filter, keys)),
  ]);
  if (answers.filter(Boolean).length !== held) throw new Error("hasEach and has gave different answers.");
  return versus(batch, single, keys);
}

async function adding(filter: BloomFilter, keys: readonly Key[]): Promise<string> {
  const copy = filter.clone();
  // Each turn starts from the same bits, so that the keys are new every time.
  function restore(): void {
    copy.clear();
    copy.merge(filter);
  }
  let newInBatch = 0;
  let newSingly = 0;
  const [, batch, , single] = await inTurns([
    restore,
    () => (newInBatch = copy.addAll(keys)),
    restore,
    () => (newSingly = countNew(copy, keys)),
  ]);
  if (newInBatch !== newSingly) throw new Error("addAll and add gave different answers.");
  return versus(batch, single, keys);
}

/** Batches against single calls, on a filter that is too large for the processor's caches. */
export async function largeFigures(scale: number): Promise<Figure[]> {
  const count = 1e6 * scale;
  const [members, others] = [makeKeys("short", count), makeKeys("short", count, count)];
  const filter = fullFilter(50 * count, members);
  const subject = `A BloomFilter of ${formatCount(filter.capacity)} items (${formatBytes(filter.byteLength)})`;
  const size = formatCount(count);
  return [
    { name: `${subject}: hasEach of ${size} members, against has`, value: await asking(filter, members) },
    { name: `${subject}: hasEach of ${size} other keys, against has`, value: await asking(filter, others) },
    { name: `${subject}: addAll of ${size} new keys, against add`, value: await adding(filter, others) },
  ];
}
