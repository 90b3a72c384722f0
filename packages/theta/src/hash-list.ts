/**
 * Ascending 63-bit hashes, each as its low and then its high half. Both are signed 32-bit integers, and a high half is
 * never negative. A list does not change once it is filled, so sketches can share one.
 *
 * Most sketches are tiny, and an empty typed array alone costs 200 bytes, so a short list is a plain array.
 */
export type HashList = number[] | Int32Array;

export const MOST_PLAIN = 32;
export const NO_HASHES: HashList = [];

export function allocateList(count: number): HashList {
  return count <= MOST_PLAIN ? new Array<number>(2 * count) : new Int32Array(2 * count);
}

export function countOf(list: HashList): number {
  return list.length >> 1;
}

export function firstOf(list: HashList, count: number): HashList {
  return count === countOf(list) ? list : list.slice(0, 2 * count);
}

/** A short list's copy with one more hash, whose low half goes at `at`. `toSpliced` takes several times as long. */
export function withHash(list: readonly number[], at: number, low: number, high: number): HashList {
  const longer = new Array<number>(list.length + 2);
  for (let i = 0; i < list.length; i++) longer[i < at ? i : i + 2] = list[i];
  longer[at] = low;
  longer[at + 1] = high;
  return longer;
}

export function isBelow(low: number, high: number, otherLow: number, otherHigh: number): boolean {
  return high < otherHigh || (high === otherHigh && low >>> 0 < otherLow >>> 0);
}

/** How many of the list's hashes are below this one, which is where it is or would go. */
export function countBelow(list: HashList, low: number, high: number): number {
  let start = 0;
  let end = countOf(list);
  while (start < end) {
    const middle = (start + end) >> 1;
    if (isBelow(list[2 * middle], list[2 * middle + 1], low, high)) start = middle + 1;
    else end = middle;
  }
  return start;
}

/** Which hashes of two lists go into a third. */
export interface Operation {
  readonly keepsFirstOnly: boolean;
  readonly keepsSecondOnly: boolean;
  readonly keepsShared: boolean;
}

export const UNION: Operation = { keepsFirstOnly: true, keepsSecondOnly: true, keepsShared: true };
export const INTERSECTION: Operation = { keepsFirstOnly: false, keepsSecondOnly: false, keepsShared: true };
export const DIFFERENCE: Operation = { keepsFirstOnly: true, keepsSecondOnly: false, keepsShared: false };

/** The smallest hashes that the operation keeps, up to `most` of them. */
export function combineLists(first: HashList, second: HashList, operation: Operation, most: number): HashList {
  const { keepsFirstOnly, keepsSecondOnly, keepsShared } = operation;
  const result = allocateList(Math.min(most, countOf(first) + (keepsSecondOnly ? countOf(second) : 0)));
  let i = 0;
  let j = 0;
  let end = 0;
  while (end < result.length && (i < first.length || j < second.length)) {
    // Each is written, and then either kept or left to be overwritten.
    if (j === second.length || (i < first.length && isBelow(first[i], first[i + 1], second[j], second[j + 1]))) {
      result[end] = first[i++];
      result[end + 1] = first[i++];
      if (keepsFirstOnly) end += 2;
    } else {
      const isShared = i < first.length && first[i + 1] === second[j + 1] && first[i] === second[j];
      result[end] = second[j++];
      result[end + 1] = second[j++];
      if (isShared) i += 2;
      if (isShared ? keepsShared : keepsSecondOnly) end += 2;
    }
  }
  return firstOf(result, end / 2);
}
