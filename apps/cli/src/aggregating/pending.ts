const CAPACITY = 2 ** 19;

/** Turns counts into the offset at which each one's run starts. */
function accumulate(counts: Int32Array): void {
  let offset = 0;
  for (let i = 0; i < counts.length; i++) {
    const count = counts[i];
    counts[i] = offset;
    offset += count;
  }
}

/**
 * Hashes that wait for their groups' sketches. Added as they come, each misses the cache and is inserted into the
 * middle of a sparse sketch, which takes 30% of a run. So they are sorted by group, and within it by register.
 */
export class PendingHashes {
  private readonly registerMask: number;
  private readonly groups = new Int32Array(CAPACITY);
  private readonly hashes = new Int32Array(2 * CAPACITY);
  private readonly sortedGroups = new Int32Array(CAPACITY);
  private readonly sortedHashes = new Int32Array(2 * CAPACITY);
  private count = 0;

  constructor(precision: number) {
    this.registerMask = 2 ** precision - 1;
  }

  get isFull(): boolean {
    return this.count === CAPACITY;
  }

  push(group: number, low: number, high: number): void {
    const at = this.count++;
    this.groups[at] = group;
    this.hashes[2 * at] = low;
    this.hashes[2 * at + 1] = high;
  }

  /** Gives each group that has hashes all of them, as pairs of halves. Every group is below `groupCount`. */
  drain(groupCount: number, take: (group: number, hashes: Int32Array) => void): void {
    this.sortByRegister();
    const ends = this.sortByGroup(groupCount);
    this.count = 0;
    for (let group = 0, start = 0; group < groupCount; start = ends[group++]) {
      if (ends[group] > start) take(group, this.hashes.subarray(2 * start, 2 * ends[group]));
    }
  }

  private sortByRegister(): void {
    const { groups, hashes, sortedGroups, sortedHashes, count, registerMask } = this;
    const next = new Int32Array(registerMask + 1);
    for (let i = 0; i < count; i++) next[hashes[2 * i] & registerMask]++;
    accumulate(next);
    for (let i = 0; i < count; i++) {
      const to = next[hashes[2 * i] & registerMask]++;
      sortedGroups[to] = groups[i];
      sortedHashes[2 * to] = hashes[2 * i];
      sortedHashes[2 * to + 1] = hashes[2 * i + 1];
    }
  }

  /** Back into `hashes`, keeping their order within a group. Returns where each group's run ends. */
  private sortByGroup(groupCount: number): Int32Array {
    const { hashes, sortedGroups, sortedHashes, count } = this;
    const next = new Int32Array(groupCount);
    for (let i = 0; i < count; i++) next[sortedGroups[i]]++;
    accumulate(next);
    for (let i = 0; i < count; i++) {
      const to = next[sortedGroups[i]]++;
      hashes[2 * to] = sortedHashes[2 * i];
      hashes[2 * to + 1] = sortedHashes[2 * i + 1];
    }
    return next;
  }
}
