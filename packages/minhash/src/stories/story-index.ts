import { checkClock, checkOptions, normalizeKey, parseDuration, Turns } from "@pds/core";
import type { Hasher } from "@pds/hash";
import { resolveHasher } from "@pds/hash/internal";
import { type Clock, type Duration, memoryStore, type Store } from "@pds/storage";
import { checkStore } from "@pds/storage/internal";
import { checkThreshold } from "../search/banding";
import { checkComparable, MinHash, signatureAdapter } from "../signature/minhash";
import { Assignment } from "./assignment";
import { SIGNATURE_SIZE } from "./records";
import { DEFAULT_THRESHOLD, StoryListing } from "./story-listing";
import { type StorySettings, StoryStore } from "./story-store";

const localSignature = /* @__PURE__ */ signatureAdapter("a text or a MinHash");

/** Options for a `StoryIndex`. A prefix keeps its first threshold and hasher, and others are `PDS_INCOMPATIBLE`. */
export interface StoryIndexOptions {
  /** Where the stories live. Default: a `memoryStore` on the same clock. */
  store?: Store;
  /** How long after its first article a story takes in copies. */
  window: Duration;
  /** The least similarity of a copy to its story's first article: above 0, and at most 1. Default: 0.8. */
  threshold?: number;
  /** What every store key starts with. Default: `"story"`. */
  prefix?: string;
  /** Default: `murmur64a()`. */
  hasher?: Hasher;
  /** Default: `Date.now`. */
  now?: Clock;
}

/**
 * Gives an article and its near-duplicates one story id, in every process that shares the store.
 *
 * At the default threshold a story takes 23 small keys, and each further copy one. A footer that thousands of articles
 * share costs a bounded amount.
 *
 * @example
 * ```js
 * import { StoryIndex } from "@pds/minhash";
 *
 * const stories = new StoryIndex({ window: "2d" });
 * await stories.assign("wire-1", "Storm closes the harbour for a second day");
 * console.log(await stories.assign("paper-7", "STORM closes the harbour, for a second day!")); // wire-1
 * ```
 */
export class StoryIndex {
  private readonly settings: StorySettings;
  private readonly store: StoryStore;
  private readonly listing: StoryListing;
  /** Copies in one process go in the order of calling, so that only processes race. */
  private readonly turns = new Turns();

  constructor(options: StoryIndexOptions) {
    checkOptions(options, ["store", "window", "threshold", "prefix", "hasher", "now"]);
    const { now, store = memoryStore({ now }), threshold = DEFAULT_THRESHOLD, prefix = "story" } = options;
    this.settings = {
      prefix: normalizeKey(prefix, "prefix"),
      window: parseDuration("window", options.window),
      threshold: checkThreshold(threshold),
      hasher: resolveHasher(options.hasher),
      now: checkClock(now),
    };
    this.store = new StoryStore(checkStore(store), this.settings);
    this.listing = new StoryListing(store, this.settings);
  }

  /**
   * The id of the first article that this one most resembles, if that is within `threshold` and no older than `window`.
   * Otherwise it begins a story, and gets its own id. For 1.25 windows an id gets the same answer again, whatever its
   * text, so a call that failed can be repeated. A signature must have the default size and this index's hasher.
   */
  async assign(id: string, textOrSignature: string | MinHash): Promise<string> {
    const article = normalizeKey(id, "id");
    const signature = this.signatureOf(textOrSignature);
    const { store, settings, listing } = this;
    return this.turns.change([store.articleKey(article), ...store.bandKeys(signature)], async () => {
      await listing.beforeWrite();
      return new Assignment(store, settings).storyOf(article, signature);
    });
  }

  /** What `JSON.stringify` writes: which index this is. Its stories are in the store. */
  toJSON(): { type: "StoryIndex"; prefix: string } {
    return { type: "StoryIndex", prefix: this.settings.prefix };
  }

  private signatureOf(given: string | MinHash): MinHash {
    const { hasher } = this.settings;
    if (typeof given === "string") return MinHash.fromText(given, { size: SIGNATURE_SIZE, hasher });
    const signature = localSignature(given);
    checkComparable({ size: SIGNATURE_SIZE, hasher }, signature);
    // The caller may change its own while the call is under way.
    return signature.clone();
  }
}
