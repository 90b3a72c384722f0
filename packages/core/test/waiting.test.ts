import { setTimeout } from "node:timers/promises";
import { coded } from "@pds/testing/errors";
import { seeded } from "@pds/testing/random";
import { expect, onTestFinished, test, vi } from "vitest";
import { Pacer, within } from "../src";

/** Makes every reading of the clock `step` later than the last. */
function tickingClock(step) {
  let time = 0;
  const now = vi.spyOn(performance, "now").mockImplementation(() => {
    time += step;
    return time;
  });
  onTestFinished(() => now.mockRestore());
}

test("a wait ends with its answer, its error or the timeout", async () => {
  expect(await within(60_000, "It", Promise.resolve(1))).toBe(1);
  expect(await within(Infinity, "It", setTimeout(10, 2))).toBe(2);
  await expect(within(60_000, "It", Promise.reject(new Error("no")))).rejects.toThrow("no");
  await expect(within(5, "Redis", new Promise(() => {}))).rejects.toThrow(coded("PDS_UNAVAILABLE", /^Redis .* 5 ms/));
});

test("long work gives timers their turns, whether it comes in a loop or all at once", async () => {
  tickingClock(2);
  let turns = 0;
  const timer = setInterval(() => turns++, 0);
  onTestFinished(() => clearInterval(timer));
  const pacer = new Pacer();
  const items = Array(200).fill(0);
  const looped = await pacer.map(items, () => turns);
  const together = await Promise.all(items.map(() => pacer.run(() => turns)));
  for (const seen of [looped, together]) expect(new Set(seen).size).toBeGreaterThan(5);
});

test("two long jobs at once still let input in", async () => {
  let turns = 0;
  const nextTurn = () =>
    setImmediate(() => {
      turns++;
      waiting = nextTurn();
    });
  let waiting = nextTurn();
  onTestFinished(() => clearImmediate(waiting));
  const holdLoop = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20) && turns;
  const jobs = await Promise.all([1, 2].map(() => new Pacer().map(Array(6).fill(0), holdLoop)));
  for (const seen of jobs) expect(new Set(seen).size).toBe(6);
});

test("short work is done before the call returns", () => {
  tickingClock(0);
  const work = vi.fn();
  new Pacer().map([1, 2], work);
  expect(work.mock.calls).toEqual([
    [1, 0],
    [2, 1],
  ]);
});

test("the first work is done before the call returns, also after a stall", () => {
  tickingClock(100);
  const work = vi.fn();
  new Pacer().run(work);
  expect(work).toHaveBeenCalledOnce();
});

test.each([0, 1, 4096, 4097, 30_000])("%i texts are sorted as sort() does", async (count) => {
  tickingClock(4);
  const random = seeded(count);
  const texts = Array.from({ length: count }, () => String.fromCharCode(random.below(65_536), random.below(3)));
  expect(await new Pacer().sorted(texts)).toEqual(texts.toSorted());
});
