// One of several processes of a news app. It prints a line of JSON for each batch that it sent or article that it assigned.
import { writeSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { SeenHistory } from "@pds/bloom";
import { StoryIndex } from "@pds/minhash";
import { seeded } from "@pds/testing/random";

const print = (line) => writeSync(1, `${JSON.stringify(line)}\n`);

async function push(store, { users }) {
  async function* cursor() {
    for (let user = 0; user < users; user++) yield user;
  }
  const history = new SeenHistory({ store, window: "30d" });
  for await (const sent of history.claimBatches(cursor(), "breaking")) print({ sent });
}

/** Even stories are in English and odd ones in Chinese. Each copy has one word of its own in 200. */
function copyOf(story, worker) {
  const random = seeded(story);
  const ranks = Array.from({ length: 200 }, () => Math.floor(3500 ** random.fraction()));
  ranks[20 * worker + random.below(20)] = 3500 + worker;
  if (story % 2 === 0) return ranks.map((rank) => `w${rank}`).join(" ");
  return String.fromCodePoint(...ranks.map((rank) => 0x4e00 + rank));
}

/** Waits until every worker has come this far, so that they race however the system schedules them. */
async function meet(store, key, workers) {
  await store.update([{ key, apply: (count) => Uint8Array.of((count?.[0] ?? 0) + 1) }]);
  while ((await store.read([key]))[0][0] < workers) await setTimeout(5);
}

async function assign(store, { stories, worker, workers }) {
  const index = new StoryIndex({ store, window: "2d" });
  for (let story = 0; story < stories; story++) {
    const text = copyOf(story, worker);
    if (story % 5 === 0) await meet(store, `meeting:${story}`, workers);
    print({ story, assigned: await index.assign(`${story}/${worker}`, text) });
  }
}

export async function work(openStore, settings) {
  await { push, assign }[settings.job](await openStore(settings.target, settings.worker), settings);
}
