/*
 * The catalogue as it is stored: JSON under one key, which never expires.
 *
 *   {"version":1,"entries":[{"kind":"visitors","prefix":"uv","per":"day","timeZone":"UTC","retain":null}]}
 *
 * JSON has no Infinity, so a `retain` of null is for ever. Entries and fields that this release does not know are kept.
 */
import { corrupt, describe, fromUtf8, incompatible, pdsError, settle, toUtf8 } from "@pds/core";

export const CATALOG_KEY = "pds-catalog";
const VERSION = 1;

/** One counter or history that a store holds. */
export interface CatalogEntry {
  kind: "visitors" | "history" | "sums" | "quantiles" | "top" | "audiences" | "stories";
  prefix: string;
  /** A counter's length of period. */
  per?: "minute" | "hour" | "day" | "week" | "month";
  /** A counter's zone, as its keys name it. */
  timeZone?: string;
  /** How long after its end a counter's period is kept, in milliseconds or Infinity. */
  retain?: number;
}

export interface StoredEntry extends Readonly<CatalogEntry> {
  /** Other names that counters gave the zone. They may have keys under them from before the entry. */
  readonly aliases?: readonly string[];
  /** The first writer's, unless that was the default. */
  readonly hasher?: string;
  /** The options that a counter's sketches must share to be merged, such as `k`. */
  readonly settings?: Readonly<Record<string, number>>;
}

const isText = (value: unknown): boolean => typeof value === "string";

function isEntry(entry: StoredEntry | null): boolean {
  const { kind, prefix, per = "", timeZone = "", retain = Infinity, aliases = [] } = entry ?? {};
  const hasRetain = typeof retain === "number" && retain > 0;
  return hasRetain && Array.isArray(aliases) && [kind, prefix, per, timeZone, ...aliases].every(isText);
}

export function decodeEntries(value: Uint8Array | undefined): StoredEntry[] {
  if (!value) return [];
  const withInfinity = (name: string, field: unknown): unknown => (name === "retain" ? (field ?? Infinity) : field);
  const parsed = settle(() => JSON.parse(fromUtf8(value), withInfinity));
  const { version, entries } = (parsed.status === "fulfilled" && parsed.value) || {};
  if (version === VERSION && Array.isArray(entries) && entries.every(isEntry)) return entries;
  if (version > VERSION) {
    throw pdsError("PDS_UNSUPPORTED_VERSION", `Key "${CATALOG_KEY}" has version ${version}. Upgrade pds.`);
  }
  throw corrupt(`Key "${CATALOG_KEY}" is not a catalogue. Delete it, and each writer records its settings again.`);
}

export function encodeEntries(entries: readonly StoredEntry[]): Uint8Array {
  return toUtf8(JSON.stringify({ version: VERSION, entries }));
}

/** True if some key could start with both texts. */
export function overlap(first: string, second: string): boolean {
  return first.startsWith(second) || second.startsWith(first);
}

function nameOf({ kind, prefix }: CatalogEntry): string {
  return `${describe(prefix)} (${kind})`;
}

/** A counter's keys end in a period, unlike a history's. An article's id may end in anything. */
function mayShareKeys(...kinds: CatalogEntry["kind"][]): boolean {
  return kinds.includes("stories") || (kinds[0] === "history") === (kinds[1] === "history");
}

/** Refuses a newcomer whose keys could be taken for those of an entry. */
export function checkPrefixIsFree(newcomer: CatalogEntry, entries: readonly CatalogEntry[]): void {
  const isOwn = ({ kind, prefix }: CatalogEntry): boolean => kind === newcomer.kind && prefix === newcomer.prefix;
  if (entries.some(isOwn)) return;
  const owner = entries.find(
    ({ kind, prefix }) => mayShareKeys(kind, newcomer.kind) && overlap(`${prefix}:`, `${newcomer.prefix}:`),
  );
  if (!owner) return;
  throw incompatible(
    `The prefix ${nameOf(newcomer)} would share keys with ${nameOf(owner)}, which the store has. ` +
      "Choose another, or free an abandoned one with removeFromCatalog.",
  );
}
