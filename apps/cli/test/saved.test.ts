import { spawnSync } from "node:child_process";
import { readFileSync, symlinkSync, truncateSync } from "node:fs";
import { dirname } from "node:path";
import { BloomFilter, planBloomFilter, SeenHistory, WindowedBloomFilter } from "@pds/bloom";
import { CuckooFilter } from "@pds/cuckoo";
import { CountMinSketch, TopK } from "@pds/frequency";
import { murmur3, xxhash64 } from "@pds/hash";
import { HyperLogLog } from "@pds/hyperloglog";
import { MinHash } from "@pds/minhash";
import { QuantileSketch } from "@pds/quantiles";
import { RibbonFilter } from "@pds/ribbon";
import { memoryStore } from "@pds/storage";
import { scratchFiles } from "@pds/testing/scratch";
import { numbered, recorded } from "@pds/testing/vectors";
import { ThetaSketch } from "@pds/theta";
import { expect, test } from "vitest";
import { COMMAND, pds, printed, refused, spawnPds } from "./pds";

const file = scratchFiles();
const inspect = async (path) => JSON.parse((await pds(["inspect", path, "--json"])).stdout);
const redisValue = (name) =>
  Buffer.from(recorded("redis-hyperloglog").find((each) => each.name === name).value, "base64");

test("sketches of ours and of Redis merge, with or without redis-cli's newline", async () => {
  const ours = file();
  await pds(["count", "--save", ours, "--precision", "15"], numbered("user", 60_000, 40_000).join("\n"));
  const [dense, sparse] = ["40000 users", "100 users"].map((name) =>
    file(Buffer.concat([redisValue(name), Buffer.from("\n")])),
  );
  expect(await inspect(sparse)).toMatchObject({ kind: "HyperLogLog", format: "redis", count: 99 });
  expect(await pds(["merge", ours, ours, dense, sparse, file(redisValue("10 users"))])).toEqual(printed(""));
  expect(await inspect(ours)).toMatchObject({ format: "pds 1", count: 99_725, precision: 14 });
  expect(spawnPds(["inspect", "-"], readFileSync(ours)).stdout).toMatch(/^count +99725$/m);
});

test('a destination of "-" is a file, with a warning', () => {
  const saved = file(undefined, "-");
  const args = [COMMAND, "top", "--save", "-"];
  const { status, stderr } = spawnSync(process.execPath, args, { input: "a\n", cwd: dirname(saved), encoding: "utf8" });
  expect([status, stderr]).toEqual([0, expect.stringContaining('warning: this writes a file named "-"')]);
  expect(TopK.fromBytes(readFileSync(saved)).total).toBe(1);
});

test("filters merge under their own hasher, and a failed merge leaves the output alone", async () => {
  const options = { capacity: 100, hasher: await xxhash64(7n) };
  const [a, b, out] = [
    file(BloomFilter.from(["a"], options).toBytes()),
    file(JSON.stringify(BloomFilter.from(["b"], options))),
    file(),
  ];
  await pds(["merge", out, a, b]);
  for (const other of [redisValue("10 users"), BloomFilter.from(["c"]).toBytes(), "text"]) {
    expect(await pds(["merge", out, a, file(other, "other")])).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/^pds: \S+other: [^\n]+\n$/),
    });
  }
  expect(await inspect(out)).toMatchObject({
    kind: "BloomFilter",
    hasher: "xxhash64",
    seed: "0x7",
    approximateCount: 2,
  });
  expect(await inspect(file(new WindowedBloomFilter({ window: "1s" }).toBytes()))).toMatchObject({ window: 1000 });
});

function savedWith(structure, items) {
  structure.addAll(items);
  return file(structure.toBytes());
}

const hasher = murmur3();

test.each([
  ["CuckooFilter", () => new CuckooFilter({ capacity: 10, hasher }), { size: 4, approximateCount: 3 }],
  ["CountMinSketch", () => new CountMinSketch({ hasher }), { total: 4, error: 0.001, hasher: "murmur3" }],
  ["TopK", () => new TopK({ k: 1, hasher }), { total: 4, top: [{ item: "2", count: 2, lower: 2, upper: 2 }] }],
  ["QuantileSketch", () => new QuantileSketch(), { count: 4, min: 1, max: 3, sum: 8, mean: 2 }],
])("a %s adds up, so a file that is named twice is refused", async (kind, make, facts) => {
  const [a, b, link, out] = [savedWith(make(), [1, 2]), savedWith(make(), [2, 3]), file(), file()];
  expect(await pds(["merge", out, a, b])).toEqual(printed(""));
  symlinkSync(a, link);
  expect(await pds(["merge", out, a, b, link])).toEqual(refused(2, /is the same file as .* counts twice/));
  expect(await inspect(out)).toMatchObject({ kind, ...facts });
});

test("standard input may be the file that is named", () => {
  const saved = savedWith(new QuantileSketch(), [1]);
  const script = '"$0" "$1" merge "$2" - "$3" < "$3"';
  const { status, stderr } = spawnSync("sh", ["-c", script, process.execPath, COMMAND, file(), saved]);
  expect([status, `${stderr}`]).toEqual([2, expect.stringContaining("is the same file as standard input")]);
});

test("a set may be named twice", async () => {
  const [sketch, out] = [savedWith(new HyperLogLog({ hasher }), [1, 2]), file()];
  expect(await pds(["merge", out, sketch, sketch])).toEqual(printed(""));
  expect(await inspect(out)).toMatchObject({ count: 2, hasher: "murmur3" });
});

test("Theta sketches merge at the highest precision, in any order", async () => {
  const [a, b, c] = [4, 4, 12].map((precision, i) => {
    const sketch = new ThetaSketch({ precision });
    sketch.addAll(["shared", ...numbered(`${i}:`, 14)]);
    return file(sketch.toBytes());
  });
  const out = file();
  expect(await pds(["merge", out, a, b, c, a])).toEqual(printed(""));
  expect(await inspect(out)).toMatchObject({ kind: "ThetaSketch", count: 43, upper: 43, precision: 12, isExact: true });
});

test("signatures merge into that of the union", async () => {
  const [a, b, out] = [...[["a"], ["b"]].map((items) => file(MinHash.from(items, { size: 64 }).toBytes())), file()];
  expect(await pds(["merge", out, a, b, a])).toEqual(printed(""));
  expect(readFileSync(out).equals(MinHash.from(["a", "b"], { size: 64 }).toBytes())).toBe(true);
  expect(await inspect(out)).toMatchObject({ kind: "MinHash", size: 64 });
  expect(await pds(["merge", out, a, file(MinHash.from(["c"]).toBytes())])).toEqual(refused(1, /128/));
});

test("what cannot be merged is refused by name", async () => {
  const [ribbon, folded] = [file(RibbonFilter.from(["a"]).toBytes()), file()];
  await pds(["top", "--ignore-case", "--save", folded], "a\n");
  expect(await inspect(ribbon)).toMatchObject({ kind: "RibbonFilter", size: 1, errorRate: 2 ** -7 });
  expect((await inspect(folded)).keys).toContain("with --ignore-case");
  const top = savedWith(new TopK({ k: 1000 }), []);
  const quantiles = (relativeError) => savedWith(new QuantileSketch({ relativeError }), []);
  for (const [a, b, reason] of [
    [ribbon, ribbon, /RibbonFilter, which cannot be merged/],
    [top, quantiles(0.01), /QuantileSketch, and the files before it hold a TopK/],
    [top, savedWith(new TopK({ k: 5 }), []), /k 5 into one of k 1000/],
    [top, folded, /with --ignore-case, and the files before it/],
    [quantiles(0.01), quantiles(0.02), /relativeError 0.02/],
  ]) {
    expect(await pds(["merge", file(), a, b])).toEqual(refused(1, reason));
  }
});

test("a stored history is described, merged or not, but is neither merged nor asked", async () => {
  const store = memoryStore();
  const history = new SeenHistory({ store, window: "30d", prefix: "seen", hasher });
  await history.record("phone", ["a", "b"]);
  await history.record("ann", ["c"]);
  await history.merge("phone", "ann");
  const [phone, ann] = (await store.read(["seen:phone", "seen:ann"])).map((value) => file(value));
  expect(await inspect(phone)).toMatchObject({ kind: "SeenHistory", window: 30 * 86_400_000, approximateCount: 2 });
  expect(await inspect(ann)).toMatchObject({ kind: "SeenHistory", approximateCount: 3, mergedGenerations: 1 });
  expect(await pds(["merge", file(), phone, ann])).toEqual(refused(1, /SeenHistory, which cannot be merged/));
  expect(await pds(["has", ann], "c\n")).toEqual(refused(1, /SeenHistory/));
});

test("--save does not overwrite an input", async () => {
  const input = file("a\n");
  expect([(await pds(["count", input, "--save", input])).status, readFileSync(input, "utf8")]).toEqual([1, "a\n"]);
});

test("plan gives the size and the rates past capacity", async () => {
  const plan = JSON.parse((await pds(["plan", "--capacity", "10M", "--error-rate", "1%", "--json"])).stdout);
  expect(plan).toMatchObject(planBloomFilter({ capacity: 1e7, errorRate: 0.01 }));
  expect((await pds(["plan", "--capacity", "10M"])).stdout).toMatch(
    /12.0 MB.*hashes +7.*1.5x capacity +5.77%.*2x capacity +15.7%.*4x/s,
  );
  expect(await pds(["plan", "--capacity", "10M", "--error-rate", "5"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("write 5%"),
  });
  expect((await pds(["plan", "--capacity", "10M", "--error-rate", "60%"])).stderr).toMatch(/from 1e-12 to 50%\.\n$/);
});

test.each(["inspect", "has"])("%s refuses a file of another kind by its start", async (command) => {
  // No Buffer is this long, so it cannot have been read whole. It takes no room on the disk.
  const path = file("not a sketch");
  truncateSync(path, 2 ** 36);
  expect(await pds([command, path])).toEqual(refused(1, /signature/));
});
