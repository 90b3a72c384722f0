import { existsSync, readFileSync } from "node:fs";
import { BloomFilter, ScalableBloomFilter, WindowedBloomFilter } from "@pds/bloom";
import { CuckooFilter } from "@pds/cuckoo";
import { murmur3, murmur64a, xxhash64 } from "@pds/hash";
import { HyperLogLog } from "@pds/hyperloglog";
import { RibbonFilter } from "@pds/ribbon";
import { scratchFiles } from "@pds/testing/scratch";
import { numbered } from "@pds/testing/vectors";
import { expect, test } from "vitest";
import { lines, pds, printed, refused, spawnPds } from "./pds";

const file = scratchFiles();

async function built(input, ...args) {
  const out = file();
  expect(await pds(["build", "--out", out, ...args], input)).toEqual(printed(""));
  return out;
}

test("build saves what the library builds, and has answers as the library does", async () => {
  const members = [...numbered("用户", 20_000), " padded "];
  const filter = RibbonFilter.from(members);
  const out = await built(`\ufeff${[...members, "", ...members].join("\r\n")}`);
  expect(readFileSync(out).equals(filter.toBytes())).toBe(true);
  const asked = numbered("用户", 40_000);
  expect(spawnPds(["has", out], lines(...asked))).toEqual(printed(lines(...asked.filter((item) => filter.has(item)))));
  expect(await pds(["has", out, "--invert"], lines(...asked))).toEqual(
    printed(lines(...asked.filter((item) => !filter.has(item)))),
  );
});

test("has prints a table's header and its rows as they came, repeats too", async () => {
  const out = await built("ann\n张\n", "--error-rate", "1e-9");
  const table = 'id;name\r\n1;"ann"\r\n2;bob\r\n3;张\r\n4;王\r\n5; ann\r\n';
  expect(await pds(["has", out, "--column", "name"], table)).toEqual(
    printed('id;name\r\n1;"ann"\r\n3;张\r\n5; ann\r\n'),
  );
  expect(await pds(["has", out, "--column", "name", "--invert"], "id,name\n1,ann\n")).toEqual(printed("id,name\n"));
});

test("text that is not UTF-8 is never missed in silence", async () => {
  const [gbk, own] = [Buffer.from("ann\n\xd5\xc5\n\xcd\xf5\n", "latin1"), file()];
  const stderr = expect.stringMatching(/^pds: warning: standard input:2: .* is not UTF-8.*--encoding[^\n]*\n$/);
  const utf8 = await built("张\n", "--error-rate", "1e-9");
  expect(await pds(["has", utf8], gbk)).toEqual({ status: 0, stdout: "", stderr });
  expect(await pds(["has", utf8, "--encoding", "gbk"], gbk)).toEqual(printed("张\n"));
  expect(await pds(["build", "--out", own], gbk)).toEqual({ status: 0, stdout: "", stderr });
  expect(await pds(["has", own], gbk, "latin1")).toEqual(printed(gbk.toString("latin1")));
  expect(await pds(["has", utf8, "--column", "张"], gbk.subarray(4))).toEqual(refused(2, /no column.*--encoding/));
});

test("has reads every kind of filter, under any hasher", async () => {
  const [errorRate, capacity] = [1e-6, 10];
  const filters = [
    new BloomFilter({ capacity, errorRate, hasher: murmur3() }),
    new ScalableBloomFilter({ errorRate, hasher: await xxhash64(7n) }),
    new WindowedBloomFilter({ window: "1d", errorRate, hasher: murmur64a(9n) }),
    new CuckooFilter({ capacity, errorRate, hasher: murmur3(77n) }),
  ];
  for (const filter of filters) filter.addAll(["a", 42]);
  const ribbon = RibbonFilter.from(["a", 42], { errorRate, hasher: await xxhash64() });
  for (const saved of [...filters.map((filter) => filter.toBytes()), JSON.stringify(ribbon)]) {
    expect(await pds(["has", file(saved)], "a\nb\n42\n")).toEqual(printed("a\n42\n"));
  }
});

test("has asks a dedup's state without changing it", async () => {
  const state = file();
  spawnPds(["dedup", "--state", state, "--ignore-case"], "Ann\n");
  const before = readFileSync(state);
  expect(await pds(["has", state, "--ignore-case"], "ANN\nbob\n")).toEqual(printed("ANN\n"));
  expect([readFileSync(state), existsSync(`${state}.lock`)]).toEqual([before, false]);
});

test("a filter of another kind of key is refused", async () => {
  const table = "a,b\nX,y\n";
  const pairs = await built(table, "--column", "a", "--column", "b", "--ignore-case");
  const both = ["--column", "a", "--column", "b"];
  expect(await pds(["has", pairs, ...both, "--ignore-case"], "b,a\nY,x\n")).toEqual(printed("b,a\nY,x\n"));
  expect(await pds(["has", pairs, ...both], table)).toEqual(
    refused(1, /from 2 --column options, with --ignore-case, and not/),
  );
  expect(await pds(["has", pairs, "--column", "a", "--ignore-case"], table)).toEqual(refused(1, /not one --column/));
  expect(await pds(["has", await built("X\n"), "--ignore-case"], "X\n")).toEqual(
    refused(1, /without --ignore-case, and not/),
  );
});

test("has warns of an overfull or expired filter, and refuses what is no filter", async () => {
  const overfull = new BloomFilter({ capacity: 10 });
  overfull.addAll(numbered("", 1000));
  expect((await pds(["has", file(overfull.toBytes())], "a\n")).stderr).toMatch(/capacity of 10, .* 100% of the items/);
  const expired = new WindowedBloomFilter({ window: "1h", now: () => 0 });
  expired.add("a");
  expect(await pds(["has", file(expired.toBytes())], "a\n")).toMatchObject({
    stdout: "",
    stderr: expect.stringContaining("holds nothing now"),
  });
  expect(await pds(["has", file(new HyperLogLog().toBytes())], "a\n")).toEqual(refused(1, /HyperLogLog, not a filter/));
  expect(await pds(["has", file("a\nb\n")], "a\n")).toEqual(refused(1, /signature/));
  expect(await pds(["has", "-"], "a\n")).toEqual(refused(2, /standard input/));
});

test("a failed build leaves its file alone, and an empty one is warned of", async () => {
  const [input, out] = [file("a\n"), file("old")];
  expect(await pds(["build", input, "--out", input])).toEqual(refused(1, /also an input/));
  expect(await pds(["build", input])).toEqual(refused(2, /--out/));
  expect(await pds(["build", input, "--out", "-"])).toEqual(refused(2, /not standard output/));
  expect(await pds(["build", input, "--out", out, "--error-rate", "1e-12"])).toEqual(
    refused(2, /--error-rate.*from 2.33e-10 to 50%/),
  );
  expect(await pds(["build", "--out", out, "--column", "a"], 'a\n1\n"2\n')).toEqual(refused(1, /not closed/));
  expect([input, out].map((path) => readFileSync(path, "utf8"))).toEqual(["a\n", "old"]);
  expect(await pds(["build", "--out", out])).toMatchObject({ status: 0, stderr: expect.stringContaining("no items") });
  expect(await pds(["has", out, input, "--invert"])).toEqual(printed("a\n"));
});
