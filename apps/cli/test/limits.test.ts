import { spawnSync } from "node:child_process";
import { scratchFiles } from "@pds/testing/scratch";
import { expect, test } from "vitest";
import { COMMAND, lines, pds, refused } from "./pds";

const file = scratchFiles();

function inHeap(megabytes, ...args) {
  const flags = [`--max-old-space-size=${megabytes}`, COMMAND];
  const { status, stdout, stderr } = spawnSync(process.execPath, [...flags, ...args], { encoding: "utf8" });
  return { status, stdout, stderr };
}

test("a key that is kept may be 64 KiB, and one that is only hashed may be longer", async () => {
  const table = (length) => lines("a,time", `${"x".repeat(length)},2026-10-08`);
  const importing = ["import", "--store", `sqlite:${file()}`, "--column"];
  for (const args of [
    ["top", "--column", "a"],
    ["count", "--by", "a"],
    [...importing, "time", "--by", "a"],
  ]) {
    expect((await pds(args, table(65_536))).status).toBe(0);
    expect(await pds(args, table(65_537))).toEqual(refused(1, /input:2: .*limit of 64 KiB/));
  }
  expect((await pds([...importing, "a"], table(1_000_000))).status).toBe(0);
});

test("items that would fill the heap get one line", () => {
  const items = Array.from({ length: 2500 }, (_, i) => `${i}`.padEnd(60_000, "x"));
  expect(inHeap(64, "top", file(lines(...items)))).toEqual(refused(1, /limit of Node's memory/));
});

test("a long key that is not UTF-8 does not fill it", () => {
  const path = file(Buffer.alloc(10_000_000, 0xff));
  expect(inHeap(128, "top", path)).toEqual(refused(1, /limit of 64 KiB/));
  expect(inHeap(128, "build", path, "--out", file())).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/not UTF-8/),
  });
});
