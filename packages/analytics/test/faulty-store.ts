import { memoryStore } from "@pds/storage";
import { sparingCatalog } from "@pds/testing/stores";

export const OUTAGE = Object.assign(new Error("no answer"), { code: "PDS_UNAVAILABLE" });

const same = (a, b) => (a && b ? Buffer.compare(a, b) === 0 : a === b);

/** A store that does all that a real one may: `faults.rate` of its changes go wrong, each in one of six ways. */
export function faultyStore(random, now) {
  const inner = memoryStore({ now });
  const faults = { rate: 0.4, late: [], met: new Set() };
  async function dawdle() {
    for (let turns = random.below(60); turns > 0; turns--) await null;
  }
  async function write(change) {
    const [outcome] = await inner.update([change]);
    if (outcome.status === "rejected") throw outcome.reason;
  }
  /** Runs `apply` now, and returns a compare-and-set of its result. */
  async function prepare(change) {
    const [seen] = await inner.read([change.key]);
    const next = change.apply(seen && Buffer.from(seen));
    return () => write({ ...change, apply: (current) => (same(current, seen) ? next : undefined) });
  }
  const ways = {
    async "loses the write"(change) {
      if (random.below(2)) await prepare(change);
      throw OUTAGE;
    },
    async "loses the reply"(change) {
      await write(change);
      await dawdle();
      throw OUTAGE;
    },
    async "runs apply late"(change) {
      faults.late.push(() => write(change));
      throw OUTAGE;
    },
    async "lands a result late"(change) {
      faults.late.push(await prepare(change));
      throw OUTAGE;
    },
    async "runs apply twice"(change) {
      await prepare(change);
      await dawdle();
      await write(change);
    },
    async "resends a write that landed"(change) {
      await write(change);
      await dawdle();
      await write(change);
    },
  };
  const names = Object.keys(ways);
  faults.landOne = () => faults.late.splice(random.below(faults.late.length), 1)[0]?.();
  faults.end = async () => {
    faults.rate = 0;
    while (faults.late.length > 0) await faults.landOne();
  };
  const store = {
    ...inner,
    async read(keys) {
      await dawdle();
      const values = await inner.read(keys);
      await dawdle();
      return values;
    },
    async *keys(prefix) {
      await dawdle();
      for await (const key of inner.keys(prefix)) yield* random.below(4) ? [key] : [key, key];
      await dawdle();
    },
    update: (changes) =>
      Promise.allSettled(
        changes.map(async (change) => {
          await dawdle();
          if (random.below(4) === 0) await faults.landOne();
          const way = random.fraction() < faults.rate && names[random.below(names.length)];
          if (way) faults.met.add(way);
          await (way ? ways[way](change) : write(change));
          await dawdle();
        }),
      ),
  };
  return { store: sparingCatalog(store, inner), inner, faults, dawdle };
}
