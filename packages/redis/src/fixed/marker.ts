/*
 * A rebuilt filter's shards are not where `open` makes its own. With the manifest lost, `open` would meet nothing and make
 * an empty filter beside them. So a marker stands where its first shard would go, and is refused as another filter's.
 * No answer depends on it, and it is deleted with the generation that it names.
 */
import { shardPrefix } from "../shards";
import type { ManifestKey } from "./manifest";

/** ARGV: the marker, a time of expiry or "". */
const LEAVE = `
if redis.call('EXISTS', KEYS[1]) == 1 and redis.call('GETRANGE', KEYS[1], 0, 31) ~= ARGV[1] then return 0 end
redis.call('SET', KEYS[1], ARGV[1])
if ARGV[2] ~= '' then redis.call('PEXPIREAT', KEYS[1], ARGV[2]) end
return 1`;
const REMOVE = "if redis.call('GETRANGE', KEYS[1], 0, 31) == ARGV[1] then redis.call('UNLINK', KEYS[1]) end return 1";

function run({ connection, name }: ManifestKey, script: string, id: string, ...args: string[]): Promise<unknown> {
  return connection.run(script, `${shardPrefix(name)}0`, [`rebuilt:${id}`, ...args]);
}

export async function removeMarker(key: ManifestKey, id: string): Promise<void> {
  await run(key, REMOVE, id);
}

/** Gives the filter in force its marker, if it was rebuilt, with the manifest's expiry. */
export async function leaveMarker(key: ManifestKey): Promise<void> {
  const { manifest, now, left } = await key.read();
  if (!(manifest?.isRebuilt && manifest.isReady)) return;
  await run(key, LEAVE, manifest.id, left < 0 ? "" : `${now + left}`);
  // Whoever deleted or replaced the filter meanwhile may have found no marker to remove.
  if ((await key.read()).manifest?.id !== manifest.id) await removeMarker(key, manifest.id);
}
