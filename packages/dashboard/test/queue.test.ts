import { setTimeout } from "node:timers/promises";
import { forwarding } from "@pds/testing/stores";
import { expect, test } from "vitest";
import { dashboard } from "../src";
import { asking, shop } from "./shop";

/** A dashboard whose scans hang until they are let go. Each number is a question that takes a scan of its own. */
async function stalled() {
  const { store } = await shop();
  let scans = 0;
  let letGo;
  const gate = new Promise((resolve) => {
    letGo = resolve;
  });
  async function* keys(prefix) {
    scans++;
    await gate;
    yield* store.keys(prefix);
  }
  const { get } = asking(dashboard({ ...forwarding(store), keys }));
  const question = (number, init?) => {
    const from = new Date(Date.UTC(2015, 4, 1 - number)).toISOString().slice(0, 10);
    return get(`data=keys&counter=views&per=day&from=${from}&to=2015-05-10`, init);
  };
  return { question, letGo, scans: () => scans };
}

test("five scans run and sixty wait, and the next is told at once to try again", async () => {
  const { question, letGo } = await stalled();
  const taken = Array.from({ length: 65 }, (_, i) => question(i));
  const refused = await question(65);
  expect([refused.status, refused.headers.get("retry-after")]).toEqual([503, "5"]);
  letGo();
  expect(new Set((await Promise.all(taken)).map(({ status }) => status))).toEqual(new Set([200]));
  expect((await question(65)).status).toBe(200);
});

test("an aborted request's scan is not run, unless another request needs it", async () => {
  const { question, letGo, scans } = await stalled();
  const controller = new AbortController();
  const running = [0, 1, 2, 3, 4].map((i) => question(i));
  const aborted = [5, 6, 7].map((i) => question(i, { signal: controller.signal }));
  const sharing = question(5);
  await setTimeout(20);
  controller.abort();
  letGo();
  await Promise.all([...running, ...aborted]);
  expect([(await sharing).status, scans()]).toEqual([200, 6]);
});
