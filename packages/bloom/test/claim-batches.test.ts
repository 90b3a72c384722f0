import { keysOf, put, sparingCatalog } from "@pds/testing/stores";
import { numbered } from "@pds/testing/vectors";
import { describe, expect, test } from "vitest";
import { setUp } from "./histories";

async function drain(batches) {
  const yielded = [];
  try {
    for await (const batch of batches) yielded.push(batch);
  } catch (error) {
    return { yielded, error };
  }
  return { yielded };
}

describe.each(["sync", "async"])("claimBatches over a %s cursor", (kind) => {
  function cursorOver(users) {
    const state = { read: 0, isClosed: false };
    function* sync() {
      try {
        while (state.read < users.length) yield users[state.read++];
      } finally {
        state.isClosed = true;
      }
    }
    async function* async() {
      yield* sync();
    }
    return { state, cursor: { sync, async }[kind]() };
  }

  test("yields who had not seen the item, in order, once each and in no empty batch", async () => {
    const { history } = setUp();
    await history.claimFor(["c", "d"], "news");
    const { cursor } = cursorOver(["a", 7, "c", "d", "7", "e", "f"]);
    expect(await drain(history.claimBatches(cursor, "news", { size: 2 }))).toEqual({
      yielded: [["a", 7], ["e"], ["f"]],
    });
  });

  test("reads and claims nothing ahead, and closes the cursor when it is left", async () => {
    const { history, store } = setUp();
    const { cursor, state } = cursorOver(numbered("user", 2000));
    const batches = history.claimBatches(cursor, "news");
    expect([await keysOf(store), state.read]).toEqual([[], 0]);
    for await (const _ of batches) {
      await new Promise((resolve) => setTimeout(resolve, 20));
      break;
    }
    expect([(await keysOf(store)).length, state]).toEqual([500, { read: 500, isClosed: true }]);
  });

  test("a damaged history stops nobody else, and is reported at the end", async () => {
    const { history, store } = setUp();
    await store.update([put("seen:b", "rubbish")]);
    const { yielded, error } = await drain(history.claimBatches(cursorOver([..."abcd"]).cursor, "news", { size: 2 }));
    expect(yielded).toEqual([["a"], ["c", "d"]]);
    expect(error).toMatchObject({ code: "PDS_CORRUPT", claimed: [], failed: ["b"] });
  });

  test.each([
    ["an outage", "PDS_UNAVAILABLE", 300, 50],
    ["a store that refuses everybody", undefined, 800, 550],
  ])("%s ends it, after those who were claimed", async (_, code, read, failed) => {
    const { open, store } = setUp();
    let room = 250;
    const reason = Object.assign(new Error("No."), { code });
    const write = async (change) => (room-- > 0 ? (await store.update([change]))[0] : { status: "rejected", reason });
    const update = (changes) => Promise.all(changes.map(write));
    const history = open({ store: sparingCatalog({ ...store, update }, store) });
    const { cursor, state } = cursorOver(numbered("user", 2000));
    const { yielded, error } = await drain(history.claimBatches(cursor, "news", { size: 100 }));
    expect(yielded.flat()).toEqual(numbered("user", 250));
    expect([error.code, error.failed.length, state]).toEqual([code, failed, { read, isClosed: true }]);
  });

  test("a bad user is named by its place, and nobody of its batch is claimed", async () => {
    const { history, store } = setUp();
    const { cursor } = cursorOver(["a", "b", "c", null]);
    const { yielded, error } = await drain(history.claimBatches(cursor, "news", { size: 2 }));
    expect([yielded, await keysOf(store)]).toEqual([[["a", "b"]], ["seen:a", "seen:b"]]);
    expect(error.message).toMatch(/user at index 3/);
  });
});

test("a batch takes its turn among a user's calls when it is asked for", async () => {
  const { history } = setUp();
  const batches = history.claimBatches([..."abcd"], "news", { size: 2 });
  const first = Promise.all([history.record("a", ["news"]), batches.next(), history.claim("b", ["news"])]);
  expect(await first).toEqual([undefined, { done: false, value: ["b"] }, []]);
  const second = Promise.all([history.claim("c", ["news"]), batches.next(), history.unseen("d", ["news"])]);
  expect(await second).toEqual([["news"], { done: false, value: ["d"] }, []]);
});

test("bad arguments are refused at once", () => {
  const { history } = setUp();
  expect(() => history.claimBatches("user", "news")).toThrow(/cursor must be/);
  expect(() => history.claimBatches([], ["news"])).toThrow(TypeError);
  expect(() => history.claimBatches([], "news", { size: 0 })).toThrow(/size must be/);
});
