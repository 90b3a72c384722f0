import { type Clock, decodeStored } from "@pds/core";
import type { Hasher } from "@pds/hash";
import type { Change, Store } from "@pds/storage";
import { bandKeysOf, bandWidthFor } from "../search/banding";
import type { MinHash } from "../signature/minhash";
import { UNSET } from "../signature/signer";
import {
  type Arrival,
  type Article,
  decodeArticle,
  decodeBand,
  encodeArticle,
  encodeBand,
  type Pending,
  SIGNATURE_SIZE,
} from "./records";

export interface StorySettings {
  readonly prefix: string;
  readonly window: number;
  readonly threshold: number;
  readonly hasher: Hasher;
  readonly now: Clock;
}

/**
 * The most articles that one band lists. A band that more stories share comes from a footer or a template, and says
 * little of any of them. Their copies find them by the bands of their own words.
 */
const BAND_MEMBERS = 16;

/** How long a key lives, in windows. The extra covers a store whose clock is ahead. */
const LIFETIME = 1.25;

/** Gives an article's next record, or its argument to change nothing. It may run again. */
type Edit = (current: Article | undefined) => Article | undefined;

/** A StoryIndex's keys: a record for each article, and for each band a list of the articles that have it. */
export class StoryStore {
  private readonly store: Store;
  private readonly settings: StorySettings;
  private readonly bandWidth: number;
  private readonly ttl: number | undefined;

  constructor(store: Store, settings: StorySettings) {
    this.store = store;
    this.settings = settings;
    this.bandWidth = bandWidthFor(SIGNATURE_SIZE, settings.threshold);
    this.ttl = settings.window === Infinity ? undefined : Math.ceil(LIFETIME * settings.window);
  }

  articleKey(id: string): string {
    return `${this.settings.prefix}:article:${id}`;
  }

  /** The whole signature is a band too, so that an exact copy is found even if all the others are full. */
  bandKeys({ slots }: MinHash): string[] {
    if (slots[0] === UNSET) return [];
    return [...new Set([this.bandWidth, SIGNATURE_SIZE])].flatMap((width) =>
      Array.from(
        bandKeysOf(slots, width),
        (hash, band) => `${this.settings.prefix}:band:${band}:${(hash >>> 0).toString(16)}`,
      ),
    );
  }

  /** An article's record and its bands' members, in one read. A replica may answer, so either may be out of date. */
  async glance(id: string, signature: MinHash): Promise<{ stored: Article | undefined; members: string[] }> {
    const keys = this.bandKeys(signature);
    const [value, ...bands] = await this.store.read([this.articleKey(id), ...keys]);
    const members = keys.flatMap((key, i) => this.openBand(key, bands[i]));
    return { stored: this.openArticle(id, value), members: members.map((member) => member.id) };
  }

  /** A record may be out of date, but is never missed: one that a replica lacks is asked for as a write would. */
  async articles(ids: readonly string[]): Promise<(Article | undefined)[]> {
    const values = await this.store.read(ids.map((id) => this.articleKey(id)));
    const missing = ids.filter((_, i) => !values[i]);
    const found = missing.length > 0 ? await this.edit(missing, (current) => current) : [];
    return ids.map((id, i) => (values[i] ? this.openArticle(id, values[i]) : found.shift()));
  }

  /** Changes each record atomically, and gives those that stand. */
  async edit(ids: readonly string[], edit: Edit): Promise<(Article | undefined)[]> {
    const standing: (Article | undefined)[] = [];
    await this.update(
      ids.map((id, i) => ({
        key: this.articleKey(id),
        ttl: this.ttl,
        apply: (value) => {
          const current = this.openArticle(id, value);
          const next = edit(current);
          standing[i] = next;
          return next && next !== current ? encodeArticle(next, this.settings.hasher) : undefined;
        },
      })),
    );
    return standing;
  }

  /** Adds an article to each of its bands that has room, and gives the members that each had at that very moment. */
  async announce(article: Pending): Promise<string[]> {
    const bands: Arrival[][] = [];
    await this.update(
      this.bandKeys(article.signature).map((key, i) => ({
        key,
        ttl: this.ttl,
        apply: (value) => {
          const members = this.openBand(key, value);
          bands[i] = members;
          const isDue = members.length < BAND_MEMBERS && !members.some(({ id }) => id === article.id);
          return isDue ? encodeBand([...members, article], this.settings.hasher) : undefined;
        },
      })),
    );
    return bands.flat().map(({ id }) => id);
  }

  private async update(changes: readonly Change[]): Promise<void> {
    for (const outcome of await this.store.update(changes)) if (outcome.status === "rejected") throw outcome.reason;
  }

  private openArticle(id: string, value: Uint8Array | undefined): Article | undefined {
    return value && decodeStored(this.articleKey(id), () => decodeArticle(id, value, this.settings.hasher));
  }

  /** Without the members that are past the window. */
  private openBand(key: string, value: Uint8Array | undefined): Arrival[] {
    if (!value) return [];
    const { hasher, now, window } = this.settings;
    const oldest = now() - window;
    return decodeStored(key, () => decodeBand(value, hasher)).filter(({ time }) => time >= oldest);
  }
}
