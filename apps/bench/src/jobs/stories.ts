import { MinHash, StoryIndex } from "@pds/minhash";
import { memoryStore, type Store } from "@pds/storage";
import { formatCount } from "../printing/units";
import { type Entry, withCopy } from "./bulk-copy";
import { type Figure, inTurns, times } from "./figure";
import { storeObstacles } from "./stores";

const WINDOW = 2 * 86_400_000;
const FILLED_AT_ONCE = 500;

/** A copy has 57 of its story's 60 items. */
function signatureOf(story: number, isCopy = false): MinHash {
  return MinHash.from(Array.from({ length: isCopy ? 57 : 60 }, (_, i) => 60 * story + i));
}

interface Contents {
  articles: number;
  entries: Entry[];
}

/**
 * What an index stores for so many articles, each its own story: 23 keys for each. Stories that are not alike share
 * next to no key, so they are assigned in small stores, which spares the garbage collector.
 */
async function contentsFor(articles: number): Promise<Contents> {
  const entries: Entry[] = [];
  for (let first = 0; first < articles; first += FILLED_AT_ONCE) {
    const store = memoryStore();
    const stories = new StoryIndex({ store, window: WINDOW });
    for (let story = first; story < Math.min(articles, first + FILLED_AT_ONCE); story++)
      await stories.assign(`${story}`, signatureOf(story));
    const keys: string[] = [];
    for await (const key of store.keys("story:")) keys.push(key);
    for (const [i, value] of (await store.read(keys)).entries()) if (value) entries.push({ key: keys[i], value });
  }
  // The databases take them far sooner in order.
  entries.sort((a, b) => (a.key < b.key ? -1 : 1));
  return { articles, entries: entries.filter(({ key }, i) => key !== entries[i - 1]?.key) };
}

/** The work of giving a filled index more articles: new ones and copies in turn. */
function assigning(store: Store, { articles }: Contents, calls: number): () => Promise<void> {
  const stories = new StoryIndex({ store, window: WINDOW });
  let count = articles;
  return async () => {
    for (let call = 0; call < calls; call += 2) {
      await stories.assign(`${count}`, signatureOf(count++));
      const story = (count * 7919) % articles;
      const assigned = await stories.assign(`copy-${count}`, signatureOf(story, true));
      if (assigned !== `${story}`) throw new Error(`A copy of story ${story} was given ${assigned}.`);
    }
  };
}

export async function storiesFigures(scale: number, folder: string): Promise<Figure[]> {
  const [few, many] = [await contentsFor(1000 * scale), await contentsFor(100_000 * scale)];
  const calls = 2 * Math.ceil(20 * scale);
  const milliseconds = (seconds: number): string => ((seconds * 1000) / calls).toFixed(2);

  /** Each size has a server or file of its own, so that the two can take turns. */
  async function slowdownIn(store: string): Promise<string> {
    const [small, large] = await withCopy(store, folder, few.entries, WINDOW, (first) =>
      withCopy(store, folder, many.entries, WINDOW, (second) =>
        inTurns([assigning(first, few, calls), assigning(second, many, calls)]),
      ),
    );
    return `${times(large / small)} the time (${milliseconds(large)} against ${milliseconds(small)} ms)`;
  }

  const figures: Figure[] = [];
  for (const [store, obstacle] of storeObstacles()) {
    figures.push({
      name: `assign among ${formatCount(many.articles)} articles, against ${formatCount(few.articles)}, in ${store}`,
      value: obstacle || (await slowdownIn(store)),
    });
  }
  return figures;
}
