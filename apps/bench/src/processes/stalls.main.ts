// Prints how long a flush and a count hold the event loop. It has a process of its own, so the garbage is its own too.
import { HyperLogLog, UniqueCounter } from "@pds/hyperloglog";
import { withStore } from "../jobs/stores";

async function longestStall(work: () => Promise<unknown>): Promise<number> {
  let last = performance.now();
  let longest = 0;
  function note(): void {
    longest = Math.max(longest, performance.now() - last);
    last = performance.now();
  }
  const timer = setInterval(note, 1);
  await work();
  note();
  clearInterval(timer);
  return longest;
}

const [name, size, folder] = process.argv.slice(2);
const pages = Array.from({ length: Number(size) }, (_, i) => `/page/${(i * 7_368_787) % Number(size)}`);
const crowd = new HyperLogLog();
for (let visitor = 0; visitor < 50_000; visitor++) crowd.add(visitor);

await withStore(name, folder, async (store) => {
  const visitors = new UniqueCounter({ store, per: "month", flushEvery: Infinity });
  const flushes: number[] = [];
  // The second flush meets what the first stored. The busy pages are neighbours, so that they fall into one batch.
  for (const round of [0, 1]) {
    for (const [i, page] of pages.entries()) {
      visitors.add(page, round + i);
      if (round === 0 && /^\/page\/10\d{3}$/.test(page)) visitors.merge(page, crowd);
    }
    flushes.push(await longestStall(() => visitors.flush()));
  }
  const count = await longestStall(() => visitors.count(pages));
  console.log(JSON.stringify({ flush: Math.max(...flushes), count }));
});
