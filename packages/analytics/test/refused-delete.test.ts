import { memoryStore, removeFromCatalog } from "@pds/storage";
import { forwarding } from "@pds/testing/stores";
import { describe, expect, test } from "vitest";
import { ALL, KINDS, VISITORS } from "./set-up";

describe.each([...KINDS, VISITORS])("a refused delete of $prefix", (kind) => {
  test("keeps what was added before it and meanwhile, under a prefix that clashes", async () => {
    const store = memoryStore();
    const owner = kind.open({ store, prefix: "site" });
    kind.add(owner, "/", 9);
    await owner.close();
    const counter = kind.open({ store, prefix: "site:de", flushEvery: Infinity });
    const deletions = [1, 2].map((event) => {
      kind.add(counter, "/", event);
      return counter.delete(ALL).catch(({ code }) => code);
    });
    kind.add(counter, "/", 3);
    await expect(counter.flush()).rejects.toThrow(/would share keys/);
    expect(await Promise.all(deletions)).toEqual(["PDS_INCOMPATIBLE", "PDS_INCOMPATIBLE"]);
    await removeFromCatalog(store, "site");
    await counter.close();
    expect(await kind.total(kind.open({ store, prefix: "site:de" }), "/")).toBe(3);
  });

  test("gives back nothing that a delete beside it has removed", async () => {
    const store = memoryStore();
    let failures = 2;
    const read = (keys) => (failures-- > 0 ? Promise.reject(new Error("busy")) : store.read(keys));
    const counter = kind.open({ store: { ...forwarding(store), read }, flushEvery: Infinity });
    kind.add(counter, "/", 1);
    const [first, second] = await Promise.allSettled([counter.delete("/"), counter.delete("/")]);
    await counter.flush();
    expect(first.status).toBe("rejected");
    expect(await kind.total(counter, "/")).toBe(second.status === "fulfilled" ? 0 : 1);
  });

  test("keeps what was added, for a bad range", async () => {
    const counter = kind.open({ flushEvery: Infinity });
    kind.add(counter, "/", 1);
    await expect(counter.delete("/", { from: "2026-02-01", to: "2026-01-01" })).rejects.toThrow(RangeError);
    expect(await kind.total(counter, "/")).toBe(1);
  });
});
