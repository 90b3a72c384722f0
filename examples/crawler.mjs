// A crawler's frontier: the number of URLs is unknown, so the filter grows.
import { ScalableBloomFilter } from "@pds/bloom";

// Stands in for fetching a page and reading its links: a site of 50,000 pages, full of cycles.
function linksOf(url) {
  const page = Number(url.split("/").at(-1));
  return [page + 1, 2 * page, 7 * page + 3].map((target) => `https://example.com/page/${target % 50_000}`);
}

// A false positive skips a page, so the rate is low.
const queued = new ScalableBloomFilter({ errorRate: 1e-7 });
const frontier = ["https://example.com/page/0"];
queued.addAll(frontier);
let fetched = 0;
while (frontier.length > 0) {
  fetched++;
  for (const link of linksOf(frontier.pop())) if (queued.add(link)) frontier.push(link);
}
console.log(`Fetched ${fetched} pages, remembered in ${Math.round(queued.byteLength / 1000)} KB`);
