import { ByteList, type ByteText, doubled, RowError, splitValues } from "@pds/input";

const MOST_GROUPS = 5_000_000;
const MOST_NAME_BYTES = 2 ** 30;
const FEWER = "Group by a column with fewer values, or by a longer period";

/** The golden ratio's odd multiplier, which spreads neighbouring periods over the table. */
const SPREAD = 0x9e3779b1;

/** Numbers the distinct pairs of a name and a period from 0. They live in typed arrays, at about 30 bytes besides the name. */
export class Groups {
  readonly names = new ByteList();
  /** Each group's period, by whatever number the caller gives it. */
  periods = new Int32Array(1024);
  private hashes = new Int32Array(1024);
  /** Open addressing, at most half full. A slot holds a group's number plus 1, or 0. */
  private slots = new Int32Array(2048);

  get count(): number {
    return this.names.count;
  }

  /** The number of the group whose name is `bytes` from `start` to `end`, and has the hash `nameHash`. */
  numberOf(bytes: Buffer, start: number, end: number, nameHash: number, period: number): number {
    const { slots } = this;
    const hash = nameHash ^ Math.imul(period, SPREAD);
    const mask = slots.length - 1;
    let slot = hash & mask;
    for (; slots[slot] !== 0; slot = (slot + 1) & mask) {
      const group = slots[slot] - 1;
      if (this.hashes[group] === hash && this.periods[group] === period && this.isNamed(group, bytes, start, end))
        return group;
    }
    const group = this.count;
    if (group === MOST_GROUPS) throw new RowError(`there are more groups than the limit of 5,000,000. ${FEWER}`);
    if (this.names.length > MOST_NAME_BYTES) throw new RowError(`the groups' names pass the limit of 1 GiB. ${FEWER}`);
    this.names.append(bytes, start, end);
    this.names.close();
    this.hashes[group] = hash;
    this.periods[group] = period;
    slots[slot] = group + 1;
    if (this.count === this.hashes.length) this.grow();
    return group;
  }

  /** The `count` values that make up a group's name. */
  valuesOf(group: number, count: number): ByteText[] {
    return count > 0 ? splitValues(this.names.textAt(group), count) : [];
  }

  /** Orders two groups' names by their bytes. */
  compareNames(a: number, b: number): number {
    const { names } = this;
    const { bytes, ends } = names;
    let [atA, atB] = [names.startOf(a), names.startOf(b)];
    for (; atA < ends[a] && atB < ends[b]; atA++, atB++) if (bytes[atA] !== bytes[atB]) return bytes[atA] - bytes[atB];
    return ends[a] - atA - (ends[b] - atB);
  }

  private isNamed(group: number, bytes: Buffer, start: number, end: number): boolean {
    const { names } = this;
    const own = names.bytes;
    const shift = names.startOf(group) - start;
    if (names.ends[group] - shift !== end) return false;
    for (let at = start; at < end; at++) if (own[at + shift] !== bytes[at]) return false;
    return true;
  }

  private grow(): void {
    this.hashes = doubled(this.hashes);
    this.periods = doubled(this.periods);
    const slots = new Int32Array(2 * this.hashes.length);
    const mask = slots.length - 1;
    for (let group = 0; group < this.count; group++) {
      let slot = this.hashes[group] & mask;
      while (slots[slot] !== 0) slot = (slot + 1) & mask;
      slots[slot] = group + 1;
    }
    this.slots = slots;
  }
}
