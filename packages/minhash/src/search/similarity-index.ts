import { checkOptions, refusal } from "@pds/core";
import { checkComparable, type MinHash, signatureAdapter } from "../signature/minhash";
import { checkThreshold } from "./banding";
import { Rows } from "./rows";

const localSignature = /* @__PURE__ */ signatureAdapter();

/** Options for a new `SimilarityIndex`. */
export interface SimilarityIndexOptions {
  /** The least similarity that a query reports: above 0, and at most 1. Default: 0.5. */
  threshold?: number;
}

/** One answer to a query. */
export interface SimilarityMatch<Id> {
  /** The id, as it was given to `add`. */
  id: Id;
  /** What `similarity` gives for the two signatures. */
  similarity: number;
}

/** An object would be told from others by identity, so an equal one could neither replace nor delete it. */
function checkId(id: unknown): void {
  if (typeof id === "string" || typeof id === "bigint" || Number.isFinite(id)) return;
  throw refusal("id", "a string, finite number or bigint", id, ["number"]);
}

/**
 * Finds the signatures that are similar to one, without comparing it with all. It lives in memory, and is rebuilt
 * from saved signatures.
 *
 * It holds up to 2^23 signatures of the default size, and larger ones up to the last power of two that fits 4 GiB. As
 * in a `Map`, the ids `42` and `"42"` differ.
 *
 * @example
 * ```js
 * import { MinHash, SimilarityIndex } from "@pds/minhash";
 *
 * const index = new SimilarityIndex();
 * index.add("wire-1", MinHash.fromText("Storm closes the harbour for a second day"));
 * console.log(index.query(MinHash.fromText("STORM closes the harbour, for a second day!"))); // [ { id: 'wire-1', similarity: 1 } ]
 * ```
 */
export class SimilarityIndex<Id extends string | number | bigint = string | number> {
  /** The least similarity that a query reports. */
  readonly threshold: number;
  private readonly rowOf = new Map<Id, number>();
  /** For each row, its id and how many adds came before it. */
  private entries: ({ id: Id; order: number } | undefined)[] = [];
  private adds = 0;
  /** Made for the size and hasher of the first signature. */
  private rows: Rows | undefined = undefined;

  constructor(options: SimilarityIndexOptions = {}) {
    checkOptions(options, ["threshold"]);
    const { threshold = 0.5 } = options;
    this.threshold = checkThreshold(threshold);
  }

  /** How many ids it holds. */
  get size(): number {
    return this.rowOf.size;
  }

  /** The memory that the signatures and their bands take, without the ids. */
  get byteLength(): number {
    return this.rows?.byteLength ?? 0;
  }

  /**
   * Keeps a copy of the signature, in place of any that the id had. Another size or hasher than those in the index
   * is `PDS_INCOMPATIBLE`.
   */
  add(id: Id, signature: MinHash): void {
    checkId(id);
    const checked = this.comparable(signature);
    this.delete(id);
    this.rows ??= new Rows(checked, this.threshold);
    const row = this.rows.insert(checked);
    this.rowOf.set(id, row);
    this.entries[row] = { id, order: this.adds++ };
  }

  /** False if the id was not there. */
  delete(id: Id): boolean {
    checkId(id);
    const row = this.rowOf.get(id);
    if (row === undefined) return false;
    this.rows?.remove(row);
    this.rowOf.delete(id);
    this.entries[row] = undefined;
    if (this.size === 0) this.clear();
    return true;
  }

  /**
   * The ids at or above the threshold, most similar first, and equals in the order of adding. One that is exactly at
   * the threshold is found at least 99% of the time, and more similar ones more often.
   *
   * Its time follows the number of similar signatures. By default it compares at most 42s³ of those whose similarity is
   * s: 1 in 24,000 at 0.01, but 1 in 24 at 0.1. Lower thresholds and fewer slots compare more.
   */
  query(signature: MinHash): SimilarityMatch<Id>[] {
    const checked = this.comparable(signature);
    const found = (this.rows?.similarTo(checked) ?? []).map(({ row, similarity }) => ({
      entry: this.entries[row] as { id: Id; order: number },
      similarity,
    }));
    found.sort((a, b) => b.similarity - a.similarity || a.entry.order - b.entry.order);
    return found.map(({ entry, similarity }) => ({ id: entry.id, similarity }));
  }

  /** Empties the index, and frees its memory. */
  clear(): void {
    this.rowOf.clear();
    this.entries = [];
    this.rows = undefined;
  }

  /** What `JSON.stringify` writes: a summary. To keep an index, save its signatures. */
  toJSON(): { type: "SimilarityIndex"; threshold: number; size: number } {
    return { type: "SimilarityIndex", threshold: this.threshold, size: this.size };
  }

  private comparable(signature: MinHash): MinHash {
    const local = localSignature(signature);
    if (this.rows) checkComparable(this.rows, local);
    return local;
  }
}
