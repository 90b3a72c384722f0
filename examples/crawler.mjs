// A crawler's frontier: the number of URLs is unknown, so the filter grows. crawler-redis.mjs shares one.
import { ScalableBloomFilter, WindowedBloomFilter } from "@pds/bloom";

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

// To crawl pages again after a month, use a window. Here a year goes by, and the home page is linked every day.
const DAY = 86_400_000;
let today = 0;
// By default every `add` starts the window again, so that page would be crawled only once.
const recent = new WindowedBloomFilter({ window: "30d", errorRate: 1e-7, renew: false, now: () => today * DAY });
const crawledOn = [];
for (; today < 365; today++) if (recent.add("https://example.com/")) crawledOn.push(today);
console.log(`The home page was crawled on days ${crawledOn.join(", ")}`);
