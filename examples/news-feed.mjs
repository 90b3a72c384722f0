// A feed that never repeats a story, even when one reader's requests race or the story comes again under another id.
import { SeenHistory } from "@pds/bloom";
import { StoryIndex } from "@pds/minhash";
import { memoryStore } from "@pds/storage";

const RATES =
  "The central bank held its main rate at four percent on Thursday, and hinted at a cut in spring if prices keep cooling.";
const PORT = "受台风影响，港口今天继续关闭，所有渡轮停航。气象部门预计风力将在夜间减弱，航线有望在周五上午恢复通行。";
const ranked = [
  { id: "100", text: RATES },
  { id: "101", text: PORT },
  { id: "200", text: `UPDATE: ${RATES}` },
  { id: "201", text: `快讯：${PORT}` },
  ...Array.from({ length: 10 }, (_, i) => ({ id: `${102 + i}`, text: `Story ${i + 3}` })),
];

// With a store on SQLite, PostgreSQL or Redis, any number of processes share the stories and the history.
const store = memoryStore();

// Once, as each article arrives. Keep the answer with the article, since the index forgets it.
const stories = new StoryIndex({ store, window: "2d" });
const storyOf = new Map();
for (const { id, text } of ranked) storyOf.set(id, await stories.assign(id, text));

// The history holds stories, so a reader who has seen one copy is shown no other.
const history = new SeenHistory({ store, window: "30d", errorRate: 0.001 });

function nextPage(reader) {
  return history.claim(reader, ranked, { id: (article) => storyOf.get(article.id), limit: 5 });
}

await history.record("reader-1", [storyOf.get("200")]); // Opened from a search, so the feed should skip it, and 100 too.
const pages = await Promise.all([
  nextPage("reader-1"),
  nextPage("reader-1"),
  nextPage("reader-1"),
  nextPage("reader-2"),
]);
for (const page of pages) console.log(page.map((article) => article.id).join(" "));
for (const [id, story] of storyOf) if (id !== story) console.log(`Skipped ${id}, a near-duplicate of ${story}`);
