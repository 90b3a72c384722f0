// The catalogue as a whole: for users, and for moving data.
import { normalizeKey } from "@pds/core";
import { checkStore, type Store } from "../store";
import { type CatalogEntry, checkPrefixIsFree, overlap, type StoredEntry } from "./entries";
import { KnownCatalog } from "./known-catalog";
import { unlessRefused } from "./refusal";

/** The counters and histories that have written to a store, with their settings, in the order of their first writes. */
export async function readCatalog(store: Store): Promise<CatalogEntry[]> {
  return (await KnownCatalog.of(checkStore(store)).read()).map(
    ({ aliases: _aliases, hasher: _hasher, settings: _settings, ...entry }) => entry,
  );
}

/** Frees an abandoned prefix for another use. It removes the prefix's entries, and none of its data. */
export async function removeFromCatalog(store: Store, prefix: string): Promise<void> {
  const abandoned = normalizeKey(prefix, "prefix");
  await KnownCatalog.of(checkStore(store)).edit((entries) => {
    const kept = entries.filter((entry) => entry.prefix !== abandoned);
    return kept.length < entries.length ? kept : entries;
  });
}

/** The entries, or none if the store refuses the catalogue's key. `start` begins the keys that it does allow. */
export async function entriesIfAllowed(store: Store, start: string): Promise<readonly StoredEntry[]> {
  const entries = await unlessRefused(
    () => KnownCatalog.of(store).read(),
    () => store.read([start]),
  );
  return entries ?? [];
}

function isSameEntry(first: CatalogEntry, second: CatalogEntry): boolean {
  return (["kind", "prefix", "per", "timeZone"] as const).every((field) => first[field] === second[field]);
}

/** Gives `to` the entries of the keys that begin with `start`. Those that it has already stay as they are. */
export async function copyEntries(from: Store, to: Store, start: string): Promise<void> {
  const incoming = (await entriesIfAllowed(from, start)).filter(({ prefix }) => overlap(`${prefix}:`, start));
  if (incoming.length === 0) return;
  function withIncoming(entries: readonly StoredEntry[]): readonly StoredEntry[] {
    const missing = incoming.filter((entry) => !entries.some((other) => isSameEntry(entry, other)));
    for (const entry of missing) checkPrefixIsFree(entry, entries);
    return missing.length > 0 ? [...entries, ...missing] : entries;
  }
  await unlessRefused(
    () => KnownCatalog.of(to).edit(withIncoming),
    () => to.read([`${incoming[0].prefix}:`]),
  );
}
