import { BloomFilter } from "@pds/bloom";
import { SharedBloomFilter, SharedScalableBloomFilter } from "@pds/redis";
import { coded } from "@pds/testing/errors";
import { numbered } from "@pds/testing/vectors";
import { expect, test } from "vitest";
import { describeWithEachClient } from "./setups";

const SHARDED = { capacity: 5_000_000, errorRate: 0.01 };

describeWithEachClient("SharedBloomFilter", ({ open, isFirstClient, cli, allKeys }) => {
  test.each([{ capacity: 500, errorRate: 0.1 }, SHARDED])("answers as a BloomFilter of %j does", async (options) => {
    const [shared, local] = [await SharedBloomFilter.open(await open(), "urls", options), new BloomFilter(options)];
    const items = Array.from({ length: 3000 }, (_, i) => `url${(i * i) % 1999}`);
    expect(await shared.addEach(items)).toEqual(local.addEach(items));
    expect(await shared.hasEach(numbered("url", 3000))).toEqual(local.hasEach(numbered("url", 3000)));
    await expect(shared.addEach(["kept", null])).rejects.toThrow(/index 1/);
    local.add("kept");
    expect([await shared.has("kept"), await shared.add("kept"), await shared.stats()]).toEqual([
      true,
      false,
      local.stats(),
    ]);
    await shared.delete();
    expect(allKeys()).toEqual([]);
  });

  test("other parameters, and keys that hold something else, are refused", async () => {
    const client = await open();
    await SharedBloomFilter.open(client, "urls", { capacity: 100 });
    await expect(SharedBloomFilter.open(client, "urls", { capacity: 200 })).rejects.toThrow(
      coded("PDS_INCOMPATIBLE", /100.*200/),
    );
    cli("SET", "text", "kept");
    await expect(SharedBloomFilter.open(client, "text", { capacity: 100 })).rejects.toThrow(coded("PDS_CORRUPT"));
    expect(cli("GET", "text")).toBe("kept");
  });

  test.each([
    [SharedBloomFilter, { capacity: 100 }],
    [SharedScalableBloomFilter, {}],
  ])("delete takes no item, and spares a filter that replaced its own (%#)", async (Filter, options) => {
    const client = await open();
    const stale = await Filter.open(client, "skus", options);
    await stale.add("sku-1");
    for (const item of ["sku-1", undefined]) await expect(async () => stale.delete(item)).rejects.toThrow(TypeError);
    expect(await stale.has("sku-1")).toBe(true);
    await Filter.delete(client, "skus");
    const fresh = await Filter.open(client, "skus", options);
    await fresh.add("sku-2");
    await expect(stale.has("sku-2")).rejects.toThrow(coded("PDS_CORRUPT", /^(?!.*delete).*Open it again/));
    await stale.delete();
    expect(await (await Filter.open(client, "skus", options)).has("sku-2")).toBe(true);
  });

  test("a ttl covers every key, and reopening only extends it", async () => {
    const client = await open();
    for (const [ttl, hours] of [
      ["2h", 2],
      ["1h", 2],
      [undefined, 2],
      ["5h", 5],
    ]) {
      await (await SharedBloomFilter.open(client, "urls", { ...SHARDED, ttl })).addEach(numbered("url", 50));
      expect(allKeys().map((key) => Math.round(cli("TTL", key) / 3600))).toEqual(Array(5).fill(hours));
    }
  });

  test.runIf(isFirstClient)("a filter passes the 512 MB limit of a string", async () => {
    const filter = await SharedBloomFilter.open(await open(), "urls", { capacity: 470_000_000 });
    await filter.addEach(numbered("url", 2000));
    expect(await filter.hasEach(numbered("url", 4000))).toEqual([
      ...Array(2000).fill(true),
      ...Array(2000).fill(false),
    ]);
    expect((await filter.stats()).bits).toBeGreaterThan(2 ** 32);
    await filter.delete();
  });
});
