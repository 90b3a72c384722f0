import { forwarding } from "@pds/testing/stores";
import { afterEach, expect, test, vi } from "vitest";
import { dashboard } from "../src";
import { Memo } from "../src/reading/memo";
import { asking, shop } from "./shop";

afterEach(() => vi.useRealTimers());

/** The clock stands still, so that nothing expires by itself. */
async function watched() {
  vi.useFakeTimers({ toFake: ["Date"] });
  const counters = await shop();
  const store = forwarding(counters.store);
  const [read, update, remove] = (["read", "update", "delete"] as const).map((name) => vi.spyOn(store, name));
  const sketchesRead = () =>
    read.mock.calls.splice(0).flatMap(([keys]) => keys.filter((key) => key.includes(":2015-")));
  return {
    ...counters,
    ...asking(dashboard(store)),
    read,
    sketchesRead,
    writes: () => [...update.mock.calls, ...remove.mock.calls],
  };
}

test("a view reads each sketch once, a second view reads none, and none writes", async () => {
  const { ask, sketchesRead, writes } = await watched();
  const view = (more = "") =>
    Promise.all(["total", "series", "actives", "keys"].map((data) => ask(`data=${data}&counter=uv${more}`)));
  const first = await view();
  expect(sketchesRead()).toHaveLength(20);
  expect(await view()).toEqual(first);
  await view("&from=2015-05-01&to=2015-05-10&per=week&search=x");
  expect([sketchesRead(), writes()]).toEqual([[], []]);
});

test("what is added shows when it is asked for afresh, or a few seconds later", async () => {
  const { ask, views } = await watched();
  const total = async (init?) => (await ask("data=total&counter=views", init)).total.sum;
  const add = () => {
    views.add("/", 1, "2015-05-03");
    return views.flush();
  };
  expect(await total()).toBe(65);
  await add();
  expect([await total(), await total({ headers: { "cache-control": "no-cache" } })]).toEqual([65, 66]);
  await add();
  vi.advanceTimersByTime(5000);
  expect(await total()).toBe(67);
});

test("a question that hangs holds up no other, and one that fails is asked again", async () => {
  const { ask, get, read, store } = await watched();
  let fail;
  const hanging = new Promise((_, reject) => {
    fail = reject;
  });
  read.mockImplementation((keys) => (keys[0].startsWith("views:/") ? hanging : store.read(keys)));
  const slow = get("data=keys&counter=views");
  expect((await ask("data=keys&counter=uv")).matches).toBe(2);
  fail(new Error("The disk is gone."));
  expect([(await slow).status, await (await slow).json()]).toEqual([503, { error: "The disk is gone." }]);
  read.mockImplementation((keys) => store.read(keys));
  expect((await ask("data=keys&counter=views")).matches).toBe(2);
});

test("the memo lets go of what was used longest ago when it is full", async () => {
  const memo = new Memo();
  const keep = (name) => memo.keep(name, Promise.resolve(name), { sizeOf: () => 30 * 2 ** 20 });
  await keep("a");
  await keep("b");
  memo.find("a", false);
  await keep("c");
  expect(["a", "b", "c"].filter((name) => memo.find(name, false))).toEqual(["a", "c"]);
});
