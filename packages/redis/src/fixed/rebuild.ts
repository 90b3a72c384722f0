/*
 * Replacing a filter that is in use. On a cluster no script reaches two keys, so all is decided by compare-and-set on the
 * manifest, and the shards only tell their users when to look at it.
 *
 *   1. Name a successor in the manifest, in place of any other. Make its shards, and say that it is ready.
 *   2. Mark every old shard.
 *   3. Only now read the items, and add them to the successor.
 *   4. Make it the filter, by one write that needs it to be the successor still. Delete the old shards.
 *
 * A handle that meets a marked or missing shard reads the manifest afterwards. It repeats its call on the filter in force
 * and, if it adds, on a ready successor, until a reading names nothing new (follower.ts).
 *
 * No add is missed. One that met no mark came before step 3, so it is the source's to give. One that met a mark read the
 * manifest after step 1, and wrote to the successor before it resolved. No answer is stale: a shard without a mark shows
 * that step 4 has not come, and for a marked one the manifest shows it.
 *
 * A dead rebuild cannot be told from a slow one, so a new one always takes over. The earlier one then fails at step 4 at the
 * latest, and has only ever written to shards of its own. Until step 4 the old filter gets every add, so a death harms
 * nothing. The successor is on a lease: its shards expire unless it is renewed, and then any writer takes the marks off.
 */
import type { PlanOptions } from "@pds/bloom";
import { designFor } from "@pds/bloom/internal";
import { describeHasher, incompatible, unavailable } from "@pds/core";
import type { Hasher, Item } from "@pds/hash";
import { randomHex } from "../hex";
import { checkSameSettings, ID_BYTES } from "../shards";
import { Bits, type Hash } from "./bits";
import { abandon, deleteOrphans, deleteRetired } from "./leftovers";
import {
  FIXED,
  type FixedManifest,
  type Generation,
  MAX_BYTES,
  type ManifestKey,
  REBUILD_VERSION,
  type Reading,
  type Successor,
} from "./manifest";
import { leaveMarker } from "./marker";

/** Long enough for a source that blocks the event loop while its query sorts. */
const LEASE = 300_000;
const RENEW_EVERY = 60_000;

const ITEMS_AT_ONCE = 4096;

/** A reading in which this rebuild is the successor. */
type OwnReading = Reading & { readonly manifest: FixedManifest & { readonly next: Successor } };

function generationOf({ id, isRebuilt, isReady, capacity, errorRate, shape, hasher }: Generation): Generation {
  return { id, isRebuilt, isReady, capacity, errorRate, shape, hasher };
}

/** A filter that is not ready holds nothing, and its name has only the successor's lease. */
function withSuccessor(manifest: FixedManifest | undefined, next: Successor): FixedManifest {
  const { attempts = 0, retired = [], next: overtaken } = manifest ?? {};
  const current = manifest?.isReady ? manifest : { version: REBUILD_VERSION, ...generationOf(next) };
  return { ...current, attempts: attempts + 1, next, retired: overtaken ? [...retired, overtaken] : retired };
}

export class Rebuild {
  private readonly key: ManifestKey;
  private readonly hasher: Hasher;
  private readonly bits: Bits;
  /** The id of the generation that it replaces, if there is one. */
  private readonly oldId: string | undefined;
  private until: number;

  private constructor(key: ManifestKey, hasher: Hasher, next: Successor, oldId: string | undefined) {
    this.key = key;
    this.hasher = hasher;
    this.bits = new Bits(key, next);
    this.oldId = oldId;
    this.until = next.until;
  }

  /** Names a successor. What `plan` leaves out is as the old filter has it. */
  static async begin(key: ManifestKey, hasher: Hasher, plan: Partial<PlanOptions>): Promise<Rebuild> {
    for (;;) {
      const reading = await key.read();
      const old = reading.manifest?.isReady ? reading.manifest : undefined;
      // Open handles could not follow to another hasher.
      if (old) checkSameSettings(FIXED, key.name, old, { ...old, hasher: describeHasher(hasher) });
      const { capacity = old?.capacity, errorRate = old?.errorRate } = plan;
      const next = {
        // A new one at each try, so that an id which has been retired never comes back.
        id: randomHex(ID_BYTES / 2),
        isRebuilt: true,
        isReady: false,
        ...designFor({ capacity, errorRate } as PlanOptions, MAX_BYTES),
        hasher: describeHasher(hasher),
        until: reading.now + LEASE,
      };
      const expiry = old ? undefined : { at: next.until };
      if (await key.swap(reading, withSuccessor(reading.manifest, next), expiry))
        return new Rebuild(key, hasher, next, old?.id);
    }
  }

  /** Without a `ttl`, the new filter expires when the old one would have. */
  async run(items: Iterable<Item> | AsyncIterable<Item>, ttl: number | undefined): Promise<void> {
    const { key, bits } = this;
    // What a failed renewal or a failed clearing up leaves undone, the lease or the next writer sees to.
    const ignore = (): void => undefined;
    const renewals = setInterval(() => this.renew().catch(ignore), RENEW_EVERY);
    (renewals as { unref?(): void }).unref?.();
    let mayBeInForce = false;
    try {
      await this.prepare();
      await this.load(items);
      mayBeInForce = true;
      await this.commit(ttl);
    } catch (error) {
      // These go first, since a server that is out of memory refuses to change the manifest.
      if (!mayBeInForce) await bits.delete().catch(ignore);
      await abandon(key, bits.generation.id).catch(ignore);
      throw error;
    } finally {
      clearInterval(renewals);
    }
    await deleteRetired(key).catch(ignore);
    await leaveMarker(key).catch(ignore);
  }

  private async prepare(): Promise<void> {
    const { key } = this;
    const { manifest } = await this.readOwn();
    // An unbroken line of rebuilds has left no orphans, so only the first needs the scan.
    if (!(manifest.isReady && manifest.isRebuilt)) await deleteOrphans(key);
    await deleteRetired(key);
    await this.bits.make(() => this.until);
    await this.changeSuccessor(() => ({ isReady: true }));
    if (manifest.isReady) await new Bits(key, manifest).mark(manifest.attempts ?? 0);
  }

  private async load(items: Iterable<Item> | AsyncIterable<Item>): Promise<void> {
    let batch: Hash[] = [];
    for await (const item of items) {
      // At once, since a source may reuse its buffer.
      const [low, high] = this.hasher.hashOne(item);
      batch.push({ low, high });
      if (batch.length < ITEMS_AT_ONCE) continue;
      await this.add(batch);
      batch = [];
    }
    await this.add(batch);
  }

  private async add(batch: readonly Hash[]): Promise<void> {
    if (!(await this.bits.fill(batch))) throw await this.explainLoss();
  }

  private async commit(ttl: number | undefined): Promise<void> {
    const { key, bits } = this;
    for (;;) {
      const reading = await key.read();
      // A swap that was resent has found its own work.
      if (reading.manifest?.isReady && reading.manifest.id === bits.generation.id) return;
      const { manifest, now, left } = this.own(reading);
      const life = ttl ?? (manifest.isReady && left >= 0 ? left : Infinity);
      const at = life === Infinity ? undefined : now + life;
      if (!(await bits.setExpiry(at))) throw await this.explainLoss();
      const retired = [...(manifest.retired ?? []), ...(manifest.isReady ? [generationOf(manifest)] : [])];
      const { version, next } = manifest;
      if (await key.swap(reading, { version, ...generationOf(next), retired }, { at })) return;
    }
  }

  private async renew(): Promise<void> {
    await this.changeSuccessor((now) => {
      this.until = now + LEASE;
      return { until: this.until };
    });
    await this.bits.extend(this.until);
  }

  private async changeSuccessor(change: (now: number) => Partial<Successor>): Promise<void> {
    for (;;) {
      const reading = await this.readOwn();
      const { manifest, now } = reading;
      const next = { ...manifest.next, ...change(now) };
      if (await this.key.swap(reading, { ...manifest, next }, manifest.isReady ? undefined : { at: next.until }))
        return;
    }
  }

  private async readOwn(): Promise<OwnReading> {
    return this.own(await this.key.read());
  }

  private own(reading: Reading): OwnReading {
    const { manifest } = reading;
    if (manifest?.next?.id === this.bits.generation.id) return reading as OwnReading;
    const isOvertaken = manifest?.next || (manifest?.isRebuilt && manifest.id !== this.oldId);
    throw isOvertaken ? this.overtaken() : this.lapsed();
  }

  private async explainLoss(): Promise<Error> {
    await this.readOwn();
    return this.lapsed();
  }

  private overtaken(): Error {
    return incompatible(`A later rebuild of the filter ${JSON.stringify(this.key.name)} has taken over from this one.`);
  }

  private lapsed(): Error {
    return unavailable(
      `The rebuild of the filter ${JSON.stringify(this.key.name)} has lost its keys: they were evicted or deleted, or it ` +
        `stalled for ${LEASE / 60_000} minutes. Run it again.`,
    );
  }
}
