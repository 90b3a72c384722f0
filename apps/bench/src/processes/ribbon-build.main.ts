// Builds a RibbonFilter from keys that are made as it reads them, and prints the time and the memory that it took.
import { RibbonFilter } from "@pds/ribbon";
import { KEY_KINDS, type Key } from "../measuring/keys";

const [count, distinct] = process.argv.slice(2).map(Number);

function* keys(): Iterable<Key> {
  for (let i = 0; i < count; i++) yield KEY_KINDS.short(i % distinct);
}

const bytesBefore = process.memoryUsage.rss();
const start = performance.now();
const filter = RibbonFilter.from(keys(), { errorRate: 1 / 256 });
const seconds = (performance.now() - start) / 1000;
const addedBytes = 1024 * process.resourceUsage().maxRSS - bytesBefore;

let missed = 0;
for (let i = 0; i < distinct; i++) missed += Number(!filter.has(KEY_KINDS.short(i)));
console.log(JSON.stringify({ size: filter.size, missed, seconds, addedBytes }));
