import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { expect } from "vitest";
import { RACERS, workersOpening } from "./workers";

/** LONG_FEEDS=1 is the long run. */
const [users, stories] = process.env.LONG_FEEDS ? [100_000, 300] : [8000, 20];
const BATCH = 500;
const KILLS = 3;

/** What a news app's processes are promised, on the store that `opener` opens. */
export async function feedsOpening(opener) {
  const { runWorkers, startWorker } = await workersOpening(opener, "feed-worker.mjs");
  return {
    async expectPushSurvivesKills(target) {
      const settings = { job: "push", target, users };
      const steps = [];
      for (let kill = 0; kill < KILLS; kill++) {
        const { child, ended } = startWorker({ ...settings, worker: kill });
        await once(child.stdout, "data");
        await setTimeout((kill * users) / 500);
        child.kill("SIGKILL");
        const killed = await ended;
        expect(killed.status).toBe(null);
        steps.push(...killed.steps);
      }
      steps.push(...(await runWorkers(1, settings)));
      const sent = steps.flatMap((step) => step.sent);
      expect(new Set(sent).size).toBe(sent.length);
      expect(users - sent.length).toBeLessThanOrEqual(KILLS * BATCH);
      if (process.env.LONG_FEEDS) console.log(`Reached ${sent.length} of ${users}`);
    },

    async expectStoriesAgreed(target) {
      const steps = await runWorkers(RACERS, { job: "assign", target, stories, workers: RACERS });
      expect(steps.filter(({ story, assigned }) => !assigned.startsWith(`${story}/`))).toEqual([]);
      expect([steps.length, new Set(steps.map(({ assigned }) => assigned)).size]).toEqual([RACERS * stories, stories]);
    },
  };
}
