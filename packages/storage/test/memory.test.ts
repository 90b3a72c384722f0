import { memoryStore } from "@pds/storage";
import { checkStoreContract } from "@pds/storage/testing";
import { manualClock } from "@pds/testing/clock";
import { expectCareful, forwarding, keysOf, put } from "@pds/testing/stores";
import { expect, test } from "vitest";

test("keeps the contract, also behind a wrapper", async () => {
  await checkStoreContract(memoryStore);
  await checkStoreContract(({ now }) => forwarding(memoryStore({ now })));
  await expectCareful(memoryStore());
});

test("a key lives to the millisecond, and a sweep spares the living", async () => {
  const { now, advance } = manualClock();
  const store = memoryStore({ now });
  await store.update([put("brief", 1, 100), put("longer", 1, 101)]);
  advance(99);
  expect(await keysOf(store)).toEqual(["brief", "longer"]);
  advance(1);
  expect([await store.read(["brief"]), await keysOf(store)]).toEqual([[undefined], ["longer"]]);
  await store.update([put("new", 1)]);
  advance(-1);
  expect(await keysOf(store)).toEqual(["longer", "new"]);
});
