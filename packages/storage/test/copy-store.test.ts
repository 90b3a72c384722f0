import { copyStore, memoryStore, sqliteStore } from "@pds/storage";
import { DAY, manualClock } from "@pds/testing/clock";
import { forwarding, keysOf, put } from "@pds/testing/stores";
import { numbered } from "@pds/testing/vectors";
import Database from "libsql";
import { expect, test, vi } from "vitest";

const KEYS = numbered("uv:", 1000).sort();

async function setUp() {
  const clock = manualClock();
  const from = memoryStore({ now: clock.now });
  await from.update([...KEYS, "seen:1"].map((key) => put(key, key)));
  return { clock, from, to: sqliteStore(new Database(":memory:"), { now: clock.now }) };
}

test("copies the keys with a prefix, and overwrites none", async () => {
  const { from, to, clock } = await setUp();
  await to.update([put("uv:7", "theirs", DAY)]);
  expect(await copyStore(from, to, { prefix: "uv:", ttl: "2d" })).toEqual({ copied: 999, skipped: 1 });
  expect((await to.read(KEYS)).map(String)).toEqual(KEYS.map((key) => (key === "uv:7" ? "theirs" : key)));
  expect(await copyStore(from, to)).toEqual({ copied: 1, skipped: 1000 });
  clock.advance(DAY);
  expect(await keysOf(to)).toHaveLength(1000);
  clock.advance(DAY);
  expect(await keysOf(to)).toEqual(["seen:1"]);
});

test("a key that is gone by the time it is read is not copied", async () => {
  const { from, to } = await setUp();
  const read = async (keys) => {
    await from.delete(["seen:1"]);
    return from.read(keys);
  };
  expect(await copyStore({ ...from, read }, to, { prefix: "seen:" })).toEqual({ copied: 0, skipped: 0 });
});

test("a failed write stops the copy, and running it again finishes it", async () => {
  const { from, to } = await setUp();
  const update = vi.fn(to.update).mockImplementationOnce(to.update);
  update.mockResolvedValueOnce([{ status: "rejected", reason: new Error("disk full") }]);
  await expect(copyStore(from, { ...to, update })).rejects.toThrow("disk full");
  const { copied, skipped } = await copyStore(from, to);
  expect([copied + skipped, skipped > 0, await keysOf(to, "uv:")]).toEqual([1001, true, KEYS]);
});

test("bad arguments are refused before anything is copied", async () => {
  const { from, to } = await setUp();
  await expect(copyStore(from, "visits.db")).rejects.toThrow(/^to must have the methods/);
  await expect(copyStore(from, to, { ttl: "soon" })).rejects.toThrow(RangeError);
  await expect(copyStore(from, to, { overwrite: true })).rejects.toThrow(TypeError);
  expect(await keysOf(to)).toEqual([]);
});

test("without a ttl each key keeps the life that it has left, and a source that cannot tell is refused", async () => {
  const { from, to, clock } = await setUp();
  await from.update([put("brief", 1, DAY), put("long", 1, 9 * DAY)]);
  clock.advance(1000);
  await expect(copyStore(forwarding(from), to)).rejects.toThrow(/does not tell when its keys expire.*ttl/);
  expect(await keysOf(to)).toEqual([]);
  await copyStore(from, to);
  expect(await to.expiries(["brief", "long", "seen:1", "none"])).toEqual([
    DAY - 1000,
    9 * DAY - 1000,
    Infinity,
    undefined,
  ]);
  expect(await copyStore(forwarding(from), memoryStore(), { prefix: "seen:", ttl: Infinity })).toEqual({
    copied: 1,
    skipped: 0,
  });
});
