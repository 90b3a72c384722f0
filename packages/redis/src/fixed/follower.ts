// A handle's side of a rebuild. rebuild.ts has the argument.
import { damaged, replaced } from "../shards";
import { type Answer, Bits } from "./bits";
import { abandon, tidy } from "./leftovers";
import { FIXED, type FixedManifest, type Generation, type ManifestKey, missing } from "./manifest";

/** Puts calls to whichever generation is in force. */
export class Follower {
  readonly key: ManifestKey;
  private readonly mayCreate: boolean;
  private readonly opened: Generation;
  /** The last that was seen in force. */
  private bits: Bits;

  constructor(key: ManifestKey, generation: Generation, mayCreate: boolean) {
    this.key = key;
    this.mayCreate = mayCreate;
    this.opened = generation;
    this.bits = new Bits(key, generation);
  }

  /** The answer of the filter in force. A write reaches its successor too, even if that filter is damaged or missing. */
  async call<T>(kind: "read" | "write", work: (bits: Bits) => Promise<Answer<T>>): Promise<T> {
    const { key, bits } = this;
    const first = await work(bits);
    if ("value" in first && !first.isMarked) return first.value;
    const answers = new Map([[bits.generation.id, first]]);
    for (;;) {
      const reading = await key.read();
      const { manifest } = reading;
      const current = this.follows(manifest) ? manifest : undefined;
      const next = kind === "write" && this.follows(manifest?.next) ? manifest.next : undefined;
      if (current && current.id !== this.bits.generation.id) this.bits = new Bits(key, current);
      const due = [current, next].find((generation) => generation && !answers.has(generation.id));
      if (due) {
        answers.set(due.id, await work(new Bits(key, due)));
      } else if (next && "lostShard" in (answers.get(next.id) ?? {})) {
        // It has missed this write, so it must never come into force. If it just has, the next reading shows that.
        await abandon(key, next.id);
      } else {
        if (kind === "write") await tidy(key, reading);
        const answer = current && answers.get(current.id);
        if (!answer) throw this.gone(manifest);
        if ("lostShard" in answer) throw damaged(FIXED.className, key.name, `has lost shard ${answer.lostShard}`);
        return answer.value;
      }
    }
  }

  /** The manifest goes last, so that an opener in between finds a damaged filter and does not mix a new one into it. */
  async delete(): Promise<void> {
    const { key } = this;
    await this.bits.delete();
    for (let reading = await key.read(); this.follows(reading.manifest); reading = await key.read()) {
      const { next, retired = [] } = reading.manifest;
      for (const generation of [reading.manifest, ...(next ? [next] : []), ...retired])
        await new Bits(key, generation).delete();
      if (await key.swap(reading, undefined)) return;
    }
  }

  /** Never a filter that `open` has made anew: that is empty, and would deny every item. */
  private follows<G extends Generation>(generation: G | undefined): generation is G {
    const { id, hasher } = this.opened;
    if (!generation?.isReady) return false;
    return generation.id === id || (generation.isRebuilt === true && generation.hasher === hasher);
  }

  private gone(manifest: FixedManifest | undefined): Error {
    const isMissing = !manifest?.isReady && (!this.mayCreate || manifest?.next !== undefined);
    return isMissing ? missing(this.key.name, manifest) : replaced(this.key.name);
  }
}
