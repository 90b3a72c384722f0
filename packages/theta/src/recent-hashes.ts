import type { HashList } from "./hash-list";

/** In a slot's high half. */
const FREE = -1;
const FEWEST_SLOTS = 64;

/** A set of hashes that wait to be sorted into a list: a table with linear probing, which never grows. */
export class RecentHashes {
  private readonly slots: Int32Array;
  count = 0;

  /** It holds at least half as many as the list, so that merging the two costs a few steps for each. */
  constructor(listed: number) {
    const slotCount = 1 << (32 - Math.clz32(Math.max(listed, FEWEST_SLOTS) - 1));
    this.slots = new Int32Array(2 * slotCount).fill(FREE);
  }

  get byteLength(): number {
    return this.slots.byteLength;
  }

  /** True once half of the slots are taken. */
  get isFull(): boolean {
    return 4 * this.count >= this.slots.length;
  }

  /** False if the hash was there. */
  add(low: number, high: number): boolean {
    const { slots } = this;
    const mask = slots.length - 1;
    let at = ((low ^ high) << 1) & mask;
    for (; slots[at + 1] !== FREE; at = (at + 2) & mask) {
      if (slots[at] === low && slots[at + 1] === high) return false;
    }
    slots[at] = low;
    slots[at + 1] = high;
    this.count++;
    return true;
  }

  toList(): HashList {
    const { slots } = this;
    const list = new Int32Array(2 * this.count);
    for (let at = 0, end = 0; end < list.length; at += 2) {
      if (slots[at + 1] === FREE) continue;
      list[end++] = slots[at];
      list[end++] = slots[at + 1];
    }
    // The engine sorts the words where they lie, and makes no BigInt.
    new BigUint64Array(list.buffer).sort();
    return list;
  }
}
