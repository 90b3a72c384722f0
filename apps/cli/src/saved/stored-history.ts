import { describeHistory, type HistoryFacts } from "@pds/bloom/internal";
import { type Hasher, murmur64a } from "@pds/hash";

/** One user's value from a SeenHistory's store. Its hashes are salted with the user, so it can only be described. */
export class StoredHistory {
  readonly facts: HistoryFacts;
  private readonly bytes: Uint8Array;

  private constructor(bytes: Uint8Array, hasher: Hasher) {
    this.facts = describeHistory(bytes, hasher);
    this.bytes = bytes;
  }

  static fromBytes(bytes: Uint8Array, { hasher = murmur64a() }: { hasher?: Hasher }): StoredHistory {
    return new StoredHistory(bytes, hasher);
  }

  toBytes(): Uint8Array {
    return this.bytes;
  }
}
