/** V8 keeps a longer array that starts out empty as a hash table. */
const LONGEST_FLAT_ARRAY = 0x200_0000;

/** How many items a collection has, if they can be read without running any of its owner's code. Otherwise 0. */
export function knownSize(items: Iterable<unknown>): number {
  if (Array.isArray(items) || ArrayBuffer.isView(items)) return (items as unknown as ArrayLike<unknown>).length ?? 0;
  return items instanceof Set ? items.size : 0;
}

/** An array to fill with an answer for each item. Growing a long one step by step costs more than the answers. */
export function answersFor(items: Iterable<unknown>): boolean[] {
  return new Array<boolean>(Math.min(knownSize(items), LONGEST_FLAT_ARRAY));
}
