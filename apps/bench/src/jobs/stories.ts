import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { MinHash, StoryIndex } from "@pds/minhash";
import type { Store } from "@pds/storage";
import { formatCount } from "../printing/units";
import { type Figure, inTurns, times } from "./figure";
import { storeObstacles, withStore } from "./stores";

const FILLED_AT_ONCE = 200;

/** A copy has 57 of its story's 60 items. */
function signatureOf(story: number, isCopy = false): MinHash {
  return MinHash.from(Array.from({ length: isCopy ? 57 : 60 }, (_, i) => 60 * story + i));
}

/** An index of so many articles, each its own story, and the work of giving it more: new ones and copies in turn. */
async function filled(store: Store, articles: number, calls: number): Promise<() => Promise<void>> {
  const stories = new StoryIndex({ store, window: "2d" });
  let count = 0;
  const assignNew = (): Promise<string> => stories.assign(`${count}`, signatureOf(count++));
  while (count < articles)
    await Promise.all(Array.from({ length: Math.min(FILLED_AT_ONCE, articles - count) }, assignNew));
  return async () => {
    for (let call = 0; call < calls; call += 2) {
      await assignNew();
      const story = (count * 7919) % articles;
      const assigned = await stories.assign(`copy-${count}`, signatureOf(story, true));
      if (assigned !== `${story}`) throw new Error(`A copy of story ${story} was given ${assigned}.`);
    }
  };
}

/** Each size has a server or file of its own, so that the two can take turns. */
export async function storiesFigure(name: string, scale: number, folder: string): Promise<Figure> {
  const [few, many, calls] = [1000 * scale, 100_000 * scale, 2 * Math.ceil(50 * scale)];
  const withOwn = <T>(work: (store: Store) => Promise<T>): Promise<T> =>
    withStore(name, mkdtempSync(join(folder, "stories-")), work);
  const [small, large] = await withOwn((first) =>
    withOwn(async (second) => inTurns([await filled(first, few, calls), await filled(second, many, calls)])),
  );
  const milliseconds = (seconds: number): string => ((seconds * 1000) / calls).toFixed(2);
  return {
    name: `assign among ${formatCount(many)} articles, against ${formatCount(few)}, in ${name}`,
    value: `${times(large / small)} the time (${milliseconds(large)} against ${milliseconds(small)} ms)`,
  };
}

export async function storiesFigures(scale: number, folder: string): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const [name, obstacle] of storeObstacles()) {
    figures.push(obstacle ? { name: `assign in ${name}`, value: obstacle } : await storiesFigure(name, scale, folder));
  }
  return figures;
}
