// Clearing up after rebuilds. Any process may do any of it, at any time and twice, since the one that should may have died.
import { findShards } from "../shards";
import { Bits } from "./bits";
import type { ManifestKey, Reading } from "./manifest";

export async function deleteRetired(key: ManifestKey): Promise<void> {
  for (;;) {
    const reading = await key.read();
    const { manifest } = reading;
    if (!manifest?.retired?.length) return;
    for (const generation of manifest.retired) await new Bits(key, generation).delete();
    if (await key.swap(reading, { ...manifest, retired: undefined })) return;
  }
}

/** Ends the rebuild that is filling `id`, unless it has ended, and puts the old filter back as it was. */
export async function abandon(key: ManifestKey, id: string): Promise<void> {
  let reading = await key.read();
  for (; reading.manifest?.next?.id === id; reading = await key.read()) {
    const { manifest } = reading;
    const next = reading.manifest.next;
    if (manifest.isReady)
      await key.swap(reading, { ...manifest, next: undefined, retired: [...(manifest.retired ?? []), next] });
    else if (await key.swap(reading, undefined)) await new Bits(key, next).delete();
  }
  const { manifest } = reading;
  // With no successor, every attempt so far is over.
  if (manifest?.isReady && !manifest.next) await new Bits(key, manifest).unmark(manifest.attempts ?? 0);
  await deleteRetired(key);
}

/** Clears up what a reading shows to be left over. A failure is left to the next caller, since no answer depends on this. */
export async function tidy(key: ManifestKey, { manifest, now }: Reading): Promise<void> {
  const ignore = (): void => undefined;
  if (manifest?.next && manifest.next.until < now) await abandon(key, manifest.next.id).catch(ignore);
  else if (manifest?.retired?.length) await deleteRetired(key).catch(ignore);
}

/**
 * Deletes the shards of manifests that were lost. Handles may still be using them, and no mark would reach those.
 * A generation is named in the manifest before it has a key, so one that is listed first and not named then is over.
 */
export async function deleteOrphans(key: ManifestKey): Promise<void> {
  const shards = await findShards(key.connection, key.name);
  const { manifest } = await key.read();
  const inUse = [manifest, manifest?.next].flatMap((generation) =>
    generation ? new Bits(key, generation).prefix : [],
  );
  await key.connection.delete(shards.filter((shard) => !inUse.includes(shard.replace(/\d+$/, ""))));
}
