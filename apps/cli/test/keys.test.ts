// These bytes and seeds are in users' saved states. A test here that fails is not to be updated.
import { chmodSync, readFileSync, statSync } from "node:fs";
import { BloomFilter, ScalableBloomFilter } from "@pds/bloom";
import { murmur64a } from "@pds/hash";
import { HyperLogLog } from "@pds/hyperloglog";
import { scratchFiles } from "@pds/testing/scratch";
import { expect, test } from "vitest";
import { lines, printed, spawnPds } from "./pds";

const file = scratchFiles();

test("--ignore-case leaves other encodings alone", () => {
  expect(spawnPds(["dedup", "--ignore-case"], Buffer.from("A\na\n\x81A\n\x81a\n", "latin1"), "latin1")).toMatchObject({
    stdout: "A\n\x81A\n\x81a\n",
    stderr: expect.stringMatching(/^pds: warning: standard input:3: .*--encoding\n$/),
  });
});

test("one column hashes as the libraries hash its text", () => {
  const table = lines("n,id", '1," é, ""x"" "', "2,42", "3,new");
  const state = file(BloomFilter.from(['é, "x"', 42], { capacity: 100 }).toBytes());
  expect(spawnPds(["dedup", "--column", "id", "--state", state], table)).toEqual(printed(lines("n,id", "3,new")));
  const [saved, sketch] = [file(), new HyperLogLog()];
  sketch.addAll(['é, "x"', 42, "new"]);
  spawnPds(["count", "--column", "id", "--by", "n", "--save", saved], table);
  expect(readFileSync(saved).equals(sketch.toBytes())).toBe(true);
});

test("a state's seed records its kind of key, and another kind is refused", () => {
  const [state, table] = [file(), lines("a,b", "X,1")];
  const args = ["dedup", "--state", state, "--column", "a", "--column", "b"];
  expect(spawnPds([...args, "--ignore-case"], table)).toEqual(printed(table));
  chmodSync(state, 0o600);
  expect(spawnPds([...args, "--ignore-case"], table.toLowerCase())).toEqual(printed("a,b\n"));
  expect(statSync(state).mode & 0o777).toBe(0o600);
  const hasher = murmur64a(0x7064736b_00000005n);
  expect(ScalableBloomFilter.fromBytes(readFileSync(state), { hasher }).has("x\t1")).toBe(true);
  expect(spawnPds(args, table)).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringMatching(/made from 2 --column options, with --ignore-case/),
  });
});
