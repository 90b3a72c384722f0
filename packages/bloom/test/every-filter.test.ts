import { runInNewContext } from "node:vm";
import { BloomFilter, ScalableBloomFilter, WindowedBloomFilter } from "@pds/bloom";
import { murmur64a, xxhash64 } from "@pds/hash";
import { describe, expect, test } from "vitest";

const hashers = [murmur64a(), await xxhash64()];

describe.each([
  [BloomFilter, { capacity: 100 }],
  [ScalableBloomFilter, {}],
  [WindowedBloomFilter, { window: "1d" }],
])("%o", (Filter, options) => {
  test.each(hashers)("addLines drops a leading byte order mark with $algorithm", (hasher) => {
    const filter = new Filter({ ...options, hasher });
    expect(filter.addLines(Buffer.from("\ufefffirst.example\r\nsecond.example"))).toBe(2);
    expect(filter.hasEach(["first.example", "second.example", "\ufefffirst.example"])).toEqual([true, true, false]);
    expect(filter.addLines(Buffer.from("\ufeff\n"))).toBe(0);
  });

  test("a clone goes on by itself, and a cleared filter as a new one does", () => {
    const create = () => new Filter({ ...options, hasher: hashers[1], ...(options.window && { now: () => 0 }) });
    const [filter, fresh] = [create(), create()];
    const items = Array.from({ length: 5000 }, (_, i) => i);
    filter.addAll(items);
    const [copy, saved] = [filter.clone(), filter.toJSON()];
    filter.clear();
    expect([filter.toJSON(), filter.byteLength, copy.toJSON()]).toEqual([fresh.toJSON(), fresh.byteLength, saved]);
    copy.add("the copy's");
    for (const each of [filter, fresh]) each.addAll(items);
    expect([filter.toJSON(), filter.stats()]).toEqual([saved, fresh.stats()]);
  });

  test("fromBytes takes an ArrayBuffer of any realm, and keeps no hold on it", async () => {
    const filter = new Filter(options);
    filter.add("a");
    const bytes = filter.toBytes();
    const fetched = await new Response(bytes).arrayBuffer();
    const foreign = runInNewContext("Uint8Array.from(bytes).buffer", { bytes });
    for (const buffer of [fetched, foreign]) {
      const opened = Filter.fromBytes(buffer);
      new Uint8Array(buffer).fill(0);
      expect(opened.hasEach(["a", "b"])).toEqual([true, false]);
    }
  });
});

test.each([
  [BloomFilter, { capacity: 50_000 }],
  [BloomFilter, { capacity: 4_000_000 }],
  [ScalableBloomFilter, { initialCapacity: 500 }],
  [WindowedBloomFilter, { window: "1d", now: () => 0 }],
  [WindowedBloomFilter, { window: "1d", renew: false, now: () => 0 }],
])("long batches of %o at %j answer as single calls do, and keep the items before a bad one", (Filter, options) => {
  const [batched, single] = [new Filter(options), new Filter(options)];
  const ids = Uint32Array.from({ length: 80_000 }, (_, i) => (i * i) % 70_001);
  const asked = Array.from({ length: 80_000 }, (_, i) => i);
  expect(batched.addEach(ids).join()).toBe(Array.from(ids, (id) => single.add(id)).join());
  expect(batched.hasEach(asked).join()).toBe(asked.map((id) => single.has(id)).join());
  expect(() => batched.addAll([...asked, null, "after"])).toThrow(/index 80000/);
  for (const id of asked) single.add(id);
  expect(Buffer.compare(batched.toBytes(), single.toBytes())).toBe(0);
});

test("a large filter answers each of an iterator's byte items before the iterator goes on to add it", () => {
  const filter = new BloomFilter({ capacity: 4_000_000 });
  function* askedThenAdded() {
    for (const item of [1, 2, 1]) {
      yield Uint8Array.of(item);
      filter.add(Uint8Array.of(item));
    }
  }
  expect(filter.hasEach(askedThenAdded())).toEqual([false, false, true]);
});
