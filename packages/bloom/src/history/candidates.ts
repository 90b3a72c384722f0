import { checkCollection, checkFunction, isBytes } from "@pds/core";
import type { Hasher, Item } from "@pds/hash";
import { normalizeItem } from "@pds/hash/internal";
import type { Hash } from "./hash";

export interface Hashed<T> extends Hash {
  readonly candidate: T;
}

type Identify<T> = ((candidate: T) => Item) | undefined;

/** Below this, searching the candidates costs less than keeping a Set of them. */
const FEW = 64;

/** 53 bits of the hash tell apart the candidates of one call. */
function fingerprintOf({ low, high }: Hash): number {
  return high * 2 ** 21 + (low >>> 11);
}

/** A call's distinct candidates, in order. With a limit, each is hashed only when it may be needed, and then once. */
export class Candidates<T> {
  private readonly hasher: Hasher;
  private readonly id: Identify<T>;
  private readonly limit: number;
  private readonly hashed: Hashed<T>[] = [];
  private fingerprints: Set<number> | undefined = undefined;
  /** A copy, since the caller may change theirs while the store is being read. Empty if all were hashed at once. */
  private readonly given: readonly T[] = [];
  private position = 0;

  constructor(hasher: Hasher, candidates: Iterable<T>, id: Identify<T>, limit = Infinity) {
    checkCollection("candidates", candidates);
    if (id !== undefined) checkFunction("id", id);
    this.hasher = hasher;
    this.id = id;
    this.limit = limit;
    if (limit === Infinity) {
      for (const candidate of candidates) this.hash(candidate);
    } else {
      this.given = Array.isArray(candidates) ? candidates.slice() : [...candidates];
      // These are needed whatever the history holds, so a bad one is refused before the store is asked.
      this.reaches(limit - 1);
    }
  }

  /** The first `limit` of them that are wanted. */
  pick(isWanted: (item: Hash) => boolean = () => true): Hashed<T>[] {
    const picked: Hashed<T>[] = [];
    for (let i = 0; picked.length < this.limit && this.reaches(i); i++) {
      if (isWanted(this.hashed[i])) picked.push(this.hashed[i]);
    }
    return picked;
  }

  /** Hashes on until there is a distinct candidate at `index`. False if they run out. */
  private reaches(index: number): boolean {
    while (this.hashed.length <= index && this.position < this.given.length) this.hash(this.given[this.position]);
    return index < this.hashed.length;
  }

  private hash(candidate: T): void {
    const { id, position } = this;
    if (!id && typeof candidate === "object" && candidate !== null && !isBytes(candidate)) {
      throw new TypeError(
        `The candidate at index ${position} is an object. Say what identifies it, as in { id: (article) => article.id }.`,
      );
    }
    const halves = this.hasher.hashOne(normalizeItem(id ? id(candidate) : candidate, position));
    this.position++;
    const item = { candidate, low: halves[0], high: halves[1] };
    if (!this.isRepeat(item)) this.hashed.push(item);
  }

  private isRepeat(item: Hash): boolean {
    const { hashed } = this;
    if (hashed.length < FEW) return hashed.some(({ low, high }) => low === item.low && high === item.high);
    this.fingerprints ??= new Set(hashed.map(fingerprintOf));
    const known = this.fingerprints.size;
    return this.fingerprints.add(fingerprintOf(item)).size === known;
  }
}
