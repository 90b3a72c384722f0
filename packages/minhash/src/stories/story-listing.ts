import { describe, describeHasher, incompatible } from "@pds/core";
import { murmur64a } from "@pds/hash";
import type { Store } from "@pds/storage";
import { entriesIfAllowed, Listing, type StoredEntry } from "@pds/storage/internal";
import type { StorySettings } from "./story-store";

export const DEFAULT_THRESHOLD = 0.8;

/** An entry leaves out what is the default. */
function entryFor({ prefix, threshold, hasher }: StorySettings): StoredEntry {
  const name = describeHasher(hasher);
  return {
    kind: "stories",
    prefix,
    hasher: name === describeHasher(murmur64a()) ? undefined : name,
    settings: threshold === DEFAULT_THRESHOLD ? undefined : { threshold },
  };
}

function describeSettings({ settings, hasher = "the default hasher" }: StoredEntry): string {
  return `threshold ${settings?.threshold ?? DEFAULT_THRESHOLD} and ${hasher}`;
}

/** A StoryIndex's place in the catalogue. Another threshold or hasher gives other bands, which would miss the stories so far. */
export class StoryListing {
  private readonly store: Store;
  private readonly wanted: StoredEntry;
  private readonly listing: Listing;
  private isAgreed = false;

  constructor(store: Store, settings: StorySettings) {
    this.store = store;
    this.wanted = entryFor(settings);
    this.listing = new Listing(store, this.wanted, settings.now);
  }

  async beforeWrite(): Promise<void> {
    if (this.isAgreed && this.listing.mayWrite) return;
    this.isAgreed = false;
    await this.checkRecorded();
    await this.listing.beforeWrite();
    // Another process may have made the entry in between.
    await this.checkRecorded();
    this.isAgreed = true;
  }

  private async checkRecorded(): Promise<void> {
    const { kind, prefix } = this.wanted;
    const entries = await entriesIfAllowed(this.store, `${prefix}:`);
    const recorded = entries.find((entry) => entry.kind === kind && entry.prefix === prefix) ?? this.wanted;
    const [theirs, ours] = [recorded, this.wanted].map(describeSettings);
    if (theirs === ours) return;
    throw incompatible(
      `The store has ${describe(prefix)} with ${theirs}, and this index has ${ours}. Pass the same, or choose another prefix.`,
    );
  }
}
