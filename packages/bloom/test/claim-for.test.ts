import { keysOf, put, sparingCatalog } from "@pds/testing/stores";
import { numbered } from "@pds/testing/vectors";
import { expect, test } from "vitest";
import { setUp } from "./histories";

test("claimFor returns who had not seen the item, in order and once each", async () => {
  const { history } = setUp();
  await history.record("b", ["news"]);
  expect(await history.claimFor(new Set(["c", 7, "b", "7", "a"]), "news")).toEqual(["c", 7, "a"]);
  expect([await history.claimFor(["a", "d"], "news"), await history.unseen("c", ["news", "other"])]).toEqual([
    ["d"],
    ["other"],
  ]);
  expect(await history.claimFor([], "news")).toEqual([]);
});

test("racing calls share 20,000 users between them, in bounded batches", async () => {
  const { open, store } = setUp();
  const sizes = new Set();
  const update = (changes) => sizes.add(changes.length) && store.update(changes);
  const history = open({ store: sparingCatalog({ ...store, update }, store) });
  const users = numbered("user", 20_000);
  const claimed = await Promise.all([users, users.toReversed()].map((order) => history.claimFor(order, "news")));
  expect(claimed.flat().sort()).toEqual(users.toSorted());
  expect(sizes).toEqual(new Set([500]));
});

test("a bad user or item is refused before anything is written", async () => {
  const { history, store } = setUp();
  const users = numbered("user", 2000);
  await expect(history.claimFor([...users, undefined], "news")).rejects.toThrow(/The user at index 2000 must be/);
  await expect(history.claimFor("user", "news")).rejects.toThrow(/users must be an array/);
  await expect(history.claimFor(users, ["news"])).rejects.toThrow(TypeError);
  expect(await keysOf(store)).toEqual([]);
});

test("one user's damaged history stops no other, and the error says who was claimed", async () => {
  const { history, store } = setUp();
  const users = numbered("user", 1200);
  await store.update([put("seen:user3", "rubbish")]);
  await history.record("user4", ["news"]);
  const error = await history.claimFor(users, "news").catch((thrown) => thrown);
  expect(error).toMatchObject({ code: "PDS_CORRUPT", claimed: users.toSpliced(3, 2), failed: ["user3"] });
  expect(error.message).toMatch(/failed for 1 .* 1198 in error.claimed.*seen:user3/);
  expect(error.errors).toEqual([error.cause]);
});

test("an outage ends the call, and trying its failed users again reaches everybody once", async () => {
  const { history, open, store } = setUp();
  const users = numbered("user", 3000);
  let calls = 0;
  async function update(changes) {
    if (++calls > 2) throw Object.assign(new Error("No answer."), { code: "PDS_UNAVAILABLE" });
    return store.update(changes);
  }
  const failing = open({ store: sparingCatalog({ ...store, update }, store) });
  const { code, claimed, failed, errors } = await failing.claimFor(users, "news").catch((thrown) => thrown);
  expect([code, calls, errors.length, claimed.length]).toEqual(["PDS_UNAVAILABLE", 3, 1, 1000]);
  expect([...claimed, ...(await history.claimFor(failed, "news"))]).toEqual(users);
});

test("a cause that many users share is listed once", async () => {
  const { open, store } = setUp();
  const refuse = ({ key }) => ({ status: "rejected", reason: new Error(key === "seen:user7" ? "Locked." : "Full.") });
  const update = async (changes) => changes.map(refuse);
  const failing = open({ store: sparingCatalog({ ...store, update }, store) });
  const { errors, failed } = await failing.claimFor(numbered("user", 1200), "news").catch((thrown) => thrown);
  expect([errors.map(({ message }) => message), failed.length]).toEqual([["Full.", "Locked."], 1200]);
});
