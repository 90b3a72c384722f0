// A feed that never repeats an article, even when one reader's requests race.
import { SeenHistory } from "@pds/bloom";

const history = new SeenHistory({ window: "30d", errorRate: 0.001 });
const ranked = Array.from({ length: 12 }, (_, i) => ({ id: 100 + i, title: `Story ${i + 1}` }));

function nextPage(reader) {
  return history.claim(reader, ranked, { id: (article) => article.id, limit: 5 });
}

await history.record("reader-1", [100]); // Opened from a search, so the feed should skip it.
const pages = await Promise.all([
  nextPage("reader-1"),
  nextPage("reader-1"),
  nextPage("reader-1"),
  nextPage("reader-2"),
]);
for (const page of pages) console.log(page.map((article) => article.id).join(" "));
