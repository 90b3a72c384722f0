import { type Hasher, murmur64a } from "@pds/hash";
import { hashPacked, type PackedItems } from "@pds/hash/internal";

/** Hashes batch after batch into one array of low and high halves that each call overwrites. */
export class BatchHasher {
  private readonly hasher: Hasher;
  private hashes = new Int32Array(0);

  constructor(hasher: Hasher = murmur64a()) {
    this.hasher = hasher;
  }

  hash(items: PackedItems): Int32Array {
    if (this.hashes.length < 2 * items.count) this.hashes = new Int32Array(4 * items.count);
    hashPacked(this.hasher, items, this.hashes);
    return this.hashes;
  }
}
